// Finds every place that a path in an argument may lead to, and decides whether all of them lie inside a folder.
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { DiskWalk } from '../../system/disk-walk.ts'
import { isAmbiguous, lacksDrive } from '../../system/windows-paths.ts'

const LONGEST_PATH = 4096
const IS_WINDOWS = process.platform === 'win32'

/** Where a local server is. */
export interface ServerPlace {
  home: string
  /** Its working folder. */
  folder: string
  /** Where else it may start a relative path from. A function, because it looks at the disk. */
  otherFolders: () => string[]
}

/** Null when the walk fails. */
export function realLocation(path: string): string | null {
  return new DiskWalk().locate(path)
}

export function withHome(path: string, home: string): string {
  return /^~($|[/\\])/.test(path) ? home + path.slice(1) : path
}

export function contains(folder: string, location: string | null): boolean {
  if (location === null) return false
  if (location.startsWith(folder + sep)) return true
  const way = relative(folder, location)
  // On Windows `relative` ignores case by other rules than the disk's. Both are spelt as the disk has them.
  if (IS_WINDOWS && !resolve(location).startsWith(resolve(folder))) return false
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

function pathOfUrl(url: string): string[] {
  try {
    return [fileURLToPath(url)]
  } catch {
    return []
  }
}

/** The absolute paths that a text may mean. None where that cannot be known. */
function absolutePaths(text: string, place: ServerPlace | null): string[] {
  // Some servers trim spaces and quotes before they look.
  if (text === '' || text.length > LONGEST_PATH || /\0|^[\s'"]|[\s'"]$/.test(text)) return []
  if (IS_WINDOWS && place && lacksDrive(text)) return [resolve(place.folder, text)]
  if (isAbsolute(text)) return [text]
  if (!place) return []
  if (/^file:\/\//i.test(text)) return pathOfUrl(text)
  const expanded = withHome(text, place.home)
  if (expanded !== text) return [expanded]
  // Another user's home, a variable, a drive or a scheme: each server has its own idea of those.
  if (/^[~\\]|[$%]|^[a-z][a-z\d+.-]*:/i.test(text)) return []
  return [...new Set([place.folder, ...place.otherFolders()])].map((folder) => folder + sep + text)
}

/** Every real location that a text may lead to. Null where one of them cannot be found. */
export function locationsOf(text: string, place: ServerPlace | null, disk: DiskWalk): string[] | null {
  const paths = absolutePaths(text, place)
  if (IS_WINDOWS && paths.some(isAmbiguous)) return null
  // Servers differ on whether `..` or a link comes first, on what a backslash is, and on how an accent is composed.
  const readings = paths.flatMap((path) => [path, resolve(path), resolve(path.replaceAll('\\', '/'))])
  const locations = [...new Set(readings)].flatMap((path) => disk.locateWithTwins(path))
  return locations.length > 0 && locations.every((location) => location !== null) ? [...new Set(locations)] : null
}

/** `folder` is a real location already. `value` is a path or a list of them, and every reading of each must stay inside. */
export function liesInside(folder: string, value: unknown, place: ServerPlace | null = null): boolean {
  const paths: unknown[] = Array.isArray(value) ? value : [value]
  const disk = new DiskWalk()
  const isInside = (path: unknown) =>
    typeof path === 'string' && locationsOf(path, place, disk)?.every((location) => contains(folder, location))
  return paths.length > 0 && paths.every(isInside)
}

/** The folder to offer for an argument: the run's project if the path is inside it, else the path's own folder. */
export function folderToOffer(value: unknown, project: string | null, place: ServerPlace | null = null): string | null {
  const first: unknown = Array.isArray(value) ? value[0] : value
  const [path] = typeof first === 'string' ? absolutePaths(first, place) : []
  if (path === undefined) return null
  const folders = [project, dirname(join(path))].map((folder) => folder && realLocation(folder))
  return folders.find((folder) => folder && folder !== parse(folder).root && liesInside(folder, value, place)) ?? null
}
