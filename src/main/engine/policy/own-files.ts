// Keeps the Folder connection out of Patchbay's own data folder, where an agent could read the trace or edit its switches.
import { join, resolve } from 'node:path'
import type { JsonObject } from '#shared/tool.ts'
import type { Host } from '../host.ts'
import { DiskWalk } from '../../system/disk-walk.ts'
import { plainPath } from '../../system/windows-paths.ts'
import { contains } from './paths.ts'

const IS_WINDOWS = process.platform === 'win32'

/** Many disks ignore case, and the filesystem server ignores how an accent is composed. */
const comparable = (location: string) => location.normalize('NFC').toLowerCase()

const ownFolder = ({ places }: Pick<Host, 'places'>) =>
  comparable(new DiskWalk([places.folder]).locate(places.folder) ?? places.folder)

export function isOwnFile(host: Pick<Host, 'places'>, location: string): boolean {
  return contains(ownFolder(host), comparable(location))
}

/** The names are those of the filesystem server's arguments, and paths are read as it reads them. */
export function reachesOwnFiles(host: Host, served: string, args: JsonObject): boolean {
  const own = ownFolder(host)
  const disk = new DiskWalk([served, host.places.folder])
  const leadsTo = (value: unknown, isClosed: (location: string) => boolean) =>
    [value].flat().some((path) => {
      if (typeof path !== 'string') return false
      const full = resolve(served, path === '~' || path.startsWith('~/') ? join(host.home, path.slice(1)) : path)
      const spellings = new Set(IS_WINDOWS ? [full, plainPath(full)] : [full])
      const locations = [...spellings].flatMap((each) => disk.locateWithTwins(each))
      // What is too costly to check is refused. So is a share or a device, which may be this disk by another name.
      if (disk.isExhausted || (IS_WINDOWS && !disk.staysOnDisk(full))) return true
      return locations.some((location) => isClosed(comparable(location ?? full)))
    })
  return (
    [args.path, args.paths, args.source, args.destination].some((value) =>
      leadsTo(value, (each) => contains(own, each)),
    ) ||
    // Moving a folder above it would carry it off to where it could be read.
    leadsTo(args.source, (location) => contains(location, own))
  )
}
