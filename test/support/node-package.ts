// Runs an installed package's command line on this runtime, with a scratch home and a clean environment.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { COMPILE_CACHE } from './compile-cache.js'
import { scratchFolder } from './scratch.ts'

// On Electron, commander takes the script's path for the first argument unless this is set.
const AS_SCRIPT = '--import=data:text/javascript,process.defaultApp=true'

export function packageFile(path: string) {
  return join(import.meta.dirname, '../../node_modules', path)
}

export async function runPackage(path: string, args: string[]) {
  const home = scratchFolder()
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ELECTRON_RUN_AS_NODE: '1',
    NODE_COMPILE_CACHE: COMPILE_CACHE,
    NO_COLOR: '1',
  }
  const child = spawn(process.execPath, [AS_SCRIPT, packageFile(path), ...args], { cwd: home, env })
  onTestFinished(() => void child.kill())
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  return { status, stdout, output: stdout + stderr }
}
