// Finds the file that a command names.
import { lstatSync } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { posix, win32 } from 'node:path'
import which from 'which'

interface Search {
  PATH?: string | undefined
  PATHEXT?: string | undefined
}

/** Windows opens the other kinds that PATHEXT lists, such as `.js`, with whatever program is set for them. */
const STARTS_BY_ITSELF = /\.(com|exe|bat|cmd)$/i

/** A relative entry would let a project's folder put a program of its own in the place of the one that was meant. */
function foldersIn(path: string, system: typeof posix): string[] {
  return path.split(system.delimiter).filter((folder) => system.isAbsolute(folder))
}

/** The files that a command may mean on Windows, best first. `command` is a bare name or a whole path. */
export function windowsCandidates(command: string, { PATH = '', PATHEXT }: Search): string[] {
  const endings = (PATHEXT || '.COM;.EXE;.BAT;.CMD').split(';').filter((ending) => STARTS_BY_ITSELF.test(ending))
  const isPath = win32.isAbsolute(command)
  const names = [
    ...(STARTS_BY_ITSELF.test(command) ? [command] : []),
    ...endings.map((ending) => command + ending.toLowerCase()),
  ]
  // A script that is named in full is started by its `#!` line.
  if (isPath) return [...new Set([...names, command])]
  return foldersIn(PATH.replaceAll('"', ''), win32).flatMap((folder) => names.map((name) => win32.join(folder, name)))
}

/**
 * On Windows `which` would look in Patchbay's own working folder first. It would also miss the aliases of the Microsoft
 * Store, such as `python.exe`: they can be started but not opened, so `stat` fails on them and `lstat` does not.
 */
export async function findProgram(command: string, search: Search): Promise<string | null> {
  if (process.platform !== 'win32')
    return which(command, { path: foldersIn(search.PATH ?? '', posix).join(posix.delimiter), nothrow: true })
  for (const path of windowsCandidates(command, search)) {
    const stats = await lstat(path).catch(() => null)
    if (stats && !stats.isDirectory()) return path
  }
  return null
}

/** The same for a whole path, without waiting. */
export function isProgram(path: string): boolean {
  if (process.platform !== 'win32') return which.sync(path, { nothrow: true }) !== null
  return windowsCandidates(path, {}).some((each) => {
    try {
      return !lstatSync(each).isDirectory()
    } catch {
      return false
    }
  })
}
