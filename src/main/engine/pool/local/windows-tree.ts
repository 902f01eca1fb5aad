// Starts a child on Windows, which has no process groups to signal. The reaper ends what the child leaves behind.
import { type ChildProcess, spawn } from 'node:child_process'
import spawnScript from 'cross-spawn'
import { entryPath } from '../../../entries.ts'
import { ServerError } from '../server-error.ts'
import type { Launch, StartedTree } from './started-tree.ts'

/** Why cmd.exe cannot start this script as it was given, if so. */
export function scriptProblem({ program, args, cwd }: Omit<Launch, 'env'>): string | null {
  if (args.some((word) => /[\r\n]/.test(word)))
    return `Windows cannot give ${program} an argument with a line break in it. Remove the line break.`
  // It would carry on in C:\Windows.
  if (/^[\\/]{2}/.test(cwd)) return `Windows cannot start ${program} in ${cwd}. Map that share to a drive letter.`
  return null
}

function start({ program, args, cwd, env }: Launch): ChildProcess {
  // cross-spawn cannot open an alias of the Microsoft Store, and would take it for a missing script.
  if (/\.(exe|com)$/i.test(program)) return spawn(program, args, { cwd, env, windowsHide: true })
  const problem = /\.(cmd|bat)$/i.test(program) && scriptProblem({ program, args, cwd })
  if (problem) throw new ServerError(problem, { remedy: 'edit' })
  // It runs a .cmd file through cmd.exe, with the quoting that this needs.
  return spawnScript(program, args, { cwd, env, windowsHide: true })
}

export function startOnWindows(launch: Launch): StartedTree {
  const startedAt = Date.now()
  const child = start(launch)
  if (child.pid === undefined) return { child, signal: () => {}, gone: Promise.resolve() }
  // Detached, or Windows would end it together with Patchbay. It acts when its input ends, however that comes about.
  const reaper = spawn(process.execPath, [entryPath('reaper'), String(child.pid), String(startedAt)], {
    env: { SystemRoot: process.env.SystemRoot, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  reaper.stdin.on('error', () => {})
  return {
    child,
    signal: (force) => (force ? void child.kill() : void reaper.stdin.end()),
    gone: new Promise((resolve) => reaper.on('error', () => resolve()).once('exit', () => resolve())),
  }
}
