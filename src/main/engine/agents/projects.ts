// Which project a folder belongs to.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { Failure } from '#shared/errors.ts'
import { DiskWalk, mayLookAt } from '../../system/disk-walk.ts'
import { isOffDisk, isWindowsFolder, withoutLongPrefix } from '../../system/windows-paths.ts'

/** One spelling for a folder, however it was reached. One that does not exist is taken at its word. */
export function realFolder(folder: string): string {
  try {
    if (!mayLookAt(folder, [folder])) return resolve(folder)
    const real = realpathSync.native(folder)
    // A share that the person has mapped keeps its drive letter, since cmd.exe cannot start in the other spelling.
    return (isOffDisk(real) && new DiskWalk().locate(folder)) || real
  } catch {
    return resolve(folder)
  }
}

/** Null for a folder that an agent may not lead Patchbay to: on Windows, a device or a share with no known project. */
export function statedFolder(folder: string | null, known: readonly string[], home: string): string | null {
  if (folder === null || isWindowsFolder(folder)) return null
  return mayLookAt(folder, [home, ...known]) ? withoutLongPrefix(folder) : null
}

/** The folder and those above it, nearest first, without the root. */
function upFrom(folder: string): string[] {
  const folders = []
  for (let at = folder; dirname(at) !== at; at = dirname(at)) folders.push(at)
  return folders
}

/** The real folder and those above it that could be a project, nearest first. */
export function foldersAround(folder: string, home: string): string[] {
  const around = upFrom(realFolder(folder))
  // People keep their dotfiles in git, and that must not make one project of everything at home.
  const atHome = around.indexOf(realFolder(home))
  return atHome < 0 ? around : around.slice(0, atHome)
}

function hasGit(folder: string): boolean {
  const git = join(folder, '.git')
  return !mayLookAt(git, [folder]) || existsSync(git)
}

/** The nearest known project or git root that contains the folder, else the folder. Never a home or a root. */
export function projectOf(folder: string | null, known: readonly string[], home: string): string | null {
  if (!folder || !isAbsolute(folder) || folder.includes('\0')) return null
  const candidates = foldersAround(folder, home)
  const spellings = new Map(known.map((path) => [realFolder(path), path]))
  const nearest = candidates.find((each) => spellings.has(each) || hasGit(each)) ?? candidates[0]
  return nearest === undefined ? null : (spellings.get(nearest) ?? nearest)
}

/** The path under which a folder that the person names is, or would be, a known project. */
export function projectPath(stated: string, known: readonly { path: string }[], home: string): string {
  const refuse = (problem: string) => new Failure('invalid', problem, { fields: { path: problem } })
  // A known project's switches stay within reach after its folder has gone.
  if (known.some(({ path }) => path === stated)) return stated
  if (stated.includes('\0') || !isAbsolute(stated)) throw refuse('Give the full path of the project’s folder.')
  if (!statSync(stated, { throwIfNoEntry: false })?.isDirectory()) throw refuse(`There is no folder ${stated}.`)
  const path = realFolder(stated)
  if (projectOf(path, [path], home) !== path) throw refuse('A home or root folder cannot be a project.')
  return known.find((project) => realFolder(project.path) === path)?.path ?? path
}
