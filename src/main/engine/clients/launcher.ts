// The script that agents' entries point to. Its path never changes, and each start aims it at the running Patchbay.
import { mkdirSync } from 'node:fs'
import { dirname, posix, win32 } from 'node:path'
import { Failure } from '#shared/errors.ts'
import { entryPath } from '../../entries.ts'
import { unfitForCall } from '../../system/cmd-words.ts'
import type { Host } from '../host.ts'
import { removeDrafts } from '../storage/drafts.ts'
import { replaceFile } from '../storage/replace-file.ts'

interface Install {
  platform: NodeJS.Platform
  runtime: string
  cli: string
  dataFolder: string
  env: NodeJS.ProcessEnv
}

const NOTICE = 'Patchbay writes this file again at each start. Agents run it to reach Patchbay.'
const MOVED = 'Patchbay has moved or was removed. Open it once, and this launcher will find it again.'

function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

function commandOf({ runtime, cli, env }: Install): [string, ...string[]] {
  // A terminal that is an AppImage itself hands these two down, so they count only if they describe this runtime.
  if (!env.APPIMAGE || !env.APPDIR || !runtime.startsWith(posix.join(env.APPDIR, '/'))) return [runtime, cli]
  // An AppImage is mounted somewhere new each time, so the command line is found from inside it.
  const inside = JSON.stringify(posix.relative(posix.dirname(runtime), cli))
  const start = [
    `process.argv.splice(1, 1, require("path").join(process.execPath, "..", ${inside}))`,
    'process.execArgv = []',
    'import(require("url").pathToFileURL(process.argv[1]))',
  ]
  // Where user namespaces are restricted, as on Ubuntu, the image puts this flag first unless it is there already, and
  // Node refuses it in that place. Here it does nothing, and the command line's path replaces it.
  return [env.APPIMAGE, '-e', start.join('; '), '--', '--no-sandbox']
}

function shellScript(install: Install): string[] {
  const command = commandOf(install)
  return [
    '#!/bin/sh',
    `# ${NOTICE}`,
    `[ -x ${shellWord(command[0])} ] || { echo ${shellWord(MOVED)} >&2; exit 1; }`,
    'unset NODE_OPTIONS',
    // A packaged app unsets Node's variable before any of its code runs.
    'export PATCHBAY_CA_CERTS="${PATCHBAY_CA_CERTS:-$NODE_EXTRA_CA_CERTS}"',
    `export ELECTRON_RUN_AS_NODE=1 PATCHBAY_HOME=${shellWord(install.dataFolder)}`,
    `exec ${command.map(shellWord).join(' ')} "$@"`,
  ]
}

const isAscii = (text: string) => /^[ -~]*$/.test(text)

/** cmd.exe reads a script in the console's code page. So a profile's name with an accent is left for `%~dp0` to spell. */
function batchPath(path: string, dataFolder: string): string {
  const way = win32.relative(win32.join(dataFolder, 'bin'), path)
  const [start, rest] = isAscii(path) || !isAscii(way) ? ['', path] : ['%~dp0', way]
  return start + rest.replaceAll('%', '%%')
}

function batchScript(install: Install): string[] {
  const paths = [install.runtime, install.cli, install.dataFolder].map((path) => batchPath(path, install.dataFolder))
  const [runtime, cli, folder] = paths
  return [
    '@echo off',
    `rem ${NOTICE}`,
    'setlocal DisableDelayedExpansion',
    // The last resort, since it needs a console and changes the agent's. Without `<nul`, it swallows the first message.
    ...(paths.every(isAscii) ? [] : ['"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul 2>nul']),
    `if not exist "${runtime}" (echo ${MOVED} 1>&2 & exit /b 1)`,
    'set "NODE_OPTIONS="',
    'if not defined PATCHBAY_CA_CERTS set "PATCHBAY_CA_CERTS=%NODE_EXTRA_CA_CERTS%"',
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "PATCHBAY_HOME=${folder}"`,
    `"${runtime}" "${cli}" %*`,
  ]
}

export function launcherScript(install: Install): string {
  return install.platform === 'win32'
    ? `${batchScript(install).join('\r\n')}\r\n`
    : `${shellScript(install).join('\n')}\n`
}

export function writeLauncher({ places, env }: Pick<Host, 'places' | 'env'>): void {
  const { platform, execPath: runtime } = process
  const script = launcherScript({ platform, runtime, cli: entryPath('cli'), dataFolder: places.folder, env })
  mkdirSync(dirname(places.launcher), { recursive: true, mode: 0o700 })
  removeDrafts(dirname(places.launcher))
  replaceFile(places.launcher, script, { mode: 0o700 })
}

/** Throws if no entry could start this launcher. */
export function checkLauncher(launcher: string): void {
  const character = launcher.endsWith('.cmd') && unfitForCall(launcher)
  if (!character) return
  const advice = 'Set PATCHBAY_HOME to a folder without it, or connect the agent over HTTP.'
  throw new Failure('invalid', `An agent cannot start ${launcher}: cmd.exe misreads its "${character}". ${advice}`)
}

/** What an agent's entry runs. Most agents start programs without a shell, which on Windows cannot run a `.cmd`. */
export function bridgeCommand(
  launcher: string,
  agent: string,
  connection?: string,
): { command: string; args: string[] } {
  const args = ['mcp', '--agent', agent, ...(connection === undefined ? [] : ['--connection', connection])]
  return launcher.endsWith('.cmd')
    ? { command: 'cmd', args: ['/d', '/c', 'call', launcher, ...args] }
    : { command: launcher, args }
}
