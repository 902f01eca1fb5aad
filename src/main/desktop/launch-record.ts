// How this app is started again without the person: by a bridge, by a command that must ask, or at login.
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app } from 'electron'
import { DESKTOP } from '../engine/storage/formats.ts'
import { currentVersion } from '../engine/storage/migration.ts'
import { replaceFile } from '../engine/storage/replace-file.ts'
import type { Places } from '../places.ts'

/** What the app needs of the person's desktop, and an agent's environment may lack. */
const DESKTOP_VARIABLE =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_\w+_BUS_ADDRESS|XDG_\w+_(DIRS?|HOME|DESKTOP|TYPE)|LANG|LANGUAGE|LC_\w+|BROWSER|SHELL|SSL_CERT_(FILE|DIR)|(NODE_EXTRA|PATCHBAY)_CA_CERTS|(HTTPS?|ALL|NO)_PROXY)$/i

export function ownCommand(): { command: string; args: string[] } {
  const { APPIMAGE, APPDIR } = process.env
  // An AppImage is mounted somewhere new each time.
  const isAppImage = APPIMAGE && APPDIR && process.execPath.startsWith(join(APPDIR, '/'))
  return {
    command: isAppImage ? APPIMAGE : process.execPath,
    args: [...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...(app.isPackaged ? [] : [app.getAppPath()])],
  }
}

/** This file also marks the data folder as the desktop app's. */
export function recordLaunch(places: Places): void {
  const variables = Object.entries(process.env).filter(
    // A proxy's URL may carry a password.
    ([name, value]) => DESKTOP_VARIABLE.test(name) && !(/proxy/i.test(name) && value?.includes('@')),
  )
  const record = { version: currentVersion(DESKTOP), ...ownCommand(), env: Object.fromEntries(variables) }
  replaceFile(places.desktop, `${JSON.stringify(record, null, 2)}\n`)
  writeFileSync(places.running, '', { mode: 0o600 })
}

/** A crash or a kill leaves the file, and a bridge then starts the app again. */
export function recordQuit(places: Places): void {
  rmSync(places.running, { force: true })
}
