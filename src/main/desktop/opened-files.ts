// The files that a launch asks the app to open, as a file manager or a shell names them.
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Whole paths, since the app that is already running has another working folder. */
export function filesAmong(args: string[]): string[] {
  return args.filter((arg) => arg !== '' && !arg.startsWith('-')).map(wholePath)
}

function wholePath(arg: string): string {
  if (!/^file:/i.test(arg)) return resolve(arg)
  try {
    return fileURLToPath(arg)
  } catch {
    // It names no file on this computer, which the window then says.
    return arg
  }
}
