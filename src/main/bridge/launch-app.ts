// Starts the desktop app the way it last recorded in its data folder.
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { Socket } from 'node:net'
import { homedir } from 'node:os'
import { entryPath } from '../entries.ts'
import type { Places } from '../places.ts'
import { layered } from '../system/environment.ts'
import { isObject, parseObject } from '../wire/outline.ts'

export const APP_START_MS = 25_000

// The app outlives the agent that started it, so it must not inherit that agent's keys or runtime options.
const INHERITED = new RegExp(
  '^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_.+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_.+|' +
    'DBUS_SESSION_BUS_ADDRESS|PATCHBAY_PASSPHRASE|PATHEXT|ComSpec|SystemRoot|SystemDrive|windir|TEMP|TMP|USERNAME|' +
    'USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|ProgramData|ProgramFiles.*)$',
  'i',
)

function readLaunch(file: string) {
  let text: string
  try {
    text = readFileSync(file, 'utf8')
  } catch {
    return undefined
  }
  // Every version of the file has these fields, so the bridge needs no migration.
  const { command, args, env } = parseObject(text) ?? {}
  if (typeof command !== 'string' || command === '' || !Array.isArray(args)) return undefined
  const variables = Object.entries(isObject(env) ? env : {}).map(([name, value]) => [name, String(value)] as const)
  return { command, args: args.map(String), variables }
}

/** False if the folder is not the app's. `onFailure` hears of an app that could not start. */
export function launchApp(
  places: Places,
  onFailure: (cause: string) => void = () => {},
  { hidden = true } = {},
): boolean {
  const launch = readLaunch(places.desktop)
  if (!launch) return false
  // The caller's display and bus, where it has them, are newer than the recorded ones.
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name))
  const env: NodeJS.ProcessEnv = layered([Object.fromEntries(launch.variables), Object.fromEntries(inherited)])
  env.PATCHBAY_HOME = places.folder
  env.ELECTRON_RUN_AS_NODE = '1'
  const words = [entryPath('app-starter'), 'leave', launch.command, ...launch.args, ...(hidden ? ['--hidden'] : [])]
  const starter = spawn(process.execPath, words, {
    env,
    cwd: homedir(),
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  starter.on('error', (error) => onFailure(error.message)).unref()
  starter.stdout.setEncoding('utf8').once('data', onFailure)
  if (starter.stdout instanceof Socket) starter.stdout.unref()
  return true
}
