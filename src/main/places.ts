// Where Patchbay keeps things. Node built-ins only, because the bridge needs it too.
import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'

/** Ignores `XDG_*` on purpose: some agents start the bridge with only PATH and HOME, and it must find the same folder. */
export function findDataFolder(env: NodeJS.ProcessEnv): string {
  // No shell expands a `~` that stands in an agent's config file.
  return resolve((env.PATCHBAY_HOME || '~/.patchbay').replace(/^~(?=$|[\\/])/, () => homedir()))
}

// macOS keeps 104 bytes for a socket's path, and Linux 108.
const LONGEST_SOCKET_PATH = 100

function socketIn(dataFolder: string): string {
  const inside = join(dataFolder, 'engine.sock')
  if (Buffer.byteLength(inside) <= LONGEST_SOCKET_PATH) return inside
  const name = `patchbay-${createHash('sha256').update(dataFolder).digest('hex').slice(0, 24)}`
  return join('/tmp', name, 'engine.sock')
}

export function placesIn(dataFolder: string) {
  return {
    folder: dataFolder,
    settings: join(dataFolder, 'settings.json'),
    /** Written with each change, and read only once the settings have gone missing. */
    settingsCopy: join(dataFolder, 'settings.copy.json'),
    /** That copy, from then until the person has put it back or dismissed it. */
    lostSettings: join(dataFolder, 'settings.lost.json'),
    vault: join(dataFolder, 'vault.json'),
    pins: join(dataFolder, 'definitions.db'),
    trace: join(dataFolder, 'trace.db'),
    log: join(dataFolder, 'patchbay.log'),
    lock: join(dataFolder, 'engine.lock'),
    socket: socketIn(dataFolder),
    /** Windows has a named pipe in place of the socket. This file holds its name and its key. */
    pipe: process.platform === 'win32' ? join(dataFolder, 'engine.pipe') : null,
    /** For agents that run elsewhere. It is alone in its folder, which a container mounts. */
    remoteSocket: join(dirname(socketIn(dataFolder)), 'remote', 'sock'),
    /** The person saves their company's certificate authorities here. */
    authorities: join(dataFolder, 'authorities.pem'),
    /** Those with the public ones, for local servers. */
    authorityBundle: join(dataFolder, 'authorities.all.pem'),
    /** Sealed copies of agents' config files. */
    backups: join(dataFolder, 'backups'),
    /** The private home of each sandboxed connection. */
    sandboxes: join(dataFolder, 'sandboxes'),
    /** The unpacked files of bundles, a folder for each. */
    bundles: join(dataFolder, 'bundles'),
    /** What agents' entries point to. It is rewritten at each start, so the app can move. */
    launcher: join(dataFolder, 'bin', process.platform === 'win32' ? 'patchbay.cmd' : 'patchbay'),
    /** Exists once the desktop app has opened this folder, and says how to start that app. */
    desktop: join(dataFolder, 'desktop.json'),
    /** Exists from the app's start until it is quit, so that a bridge can tell a crash from the person's wish. */
    running: join(dataFolder, 'desktop.running'),
    /** Chromium's own profile. */
    browser: join(dataFolder, 'browser'),
  }
}

export type Places = ReturnType<typeof placesIn>
