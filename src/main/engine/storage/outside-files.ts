// Checks the place that the person chose for an export or a backup.
import { realpathSync } from 'node:fs'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { Failure } from '#shared/errors.ts'

export function checkOutsideDataFolder(path: string, dataFolder: string): void {
  const refuse = (problem: string) => new Failure('invalid', problem, { fields: { path: problem } })
  if (!isAbsolute(path) || path.includes('\0')) throw refuse('Choose a file, or give the full path of a file.')
  let way: string
  try {
    // Only the system's own `realpath` knows a short name on Windows, and a name in another case on a Mac.
    way = relative(realpathSync.native(dataFolder), realpathSync.native(dirname(path)))
  } catch {
    throw refuse(`The folder ${dirname(path)} does not exist.`)
  }
  if (way.split(sep)[0] !== '..' && !isAbsolute(way)) {
    throw refuse("Choose a place outside Patchbay's data folder. This could replace one of its files.")
  }
}
