// The tray icon: how many prompts wait, Pause, updates, and an item that opens the window.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { app, Menu, nativeImage, Tray } from 'electron'
import { type Controls, followStatus, pauseItem } from './controls.ts'
import { askToQuit } from './quit.ts'
import { resourcePath } from './resources.ts'
import { updateItem } from './updates/update-controls.ts'
import type { Updates } from './updates/updates.ts'

function iconOf(look: 'idle' | 'waiting' | 'paused') {
  // macOS colours an image whose name ends in `Template` to match the menu bar.
  return nativeImage.createFromPath(resourcePath(`tray/${look}${process.platform === 'darwin' ? 'Template' : ''}.png`))
}

export function showTray(controls: Controls, updates: Updates): void {
  const { engine, mainWindow, promptWindow } = controls
  const tray = new Tray(iconOf('idle'))
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') {
    tray.on('click', () => (engine.prompts.list().length > 0 ? promptWindow.focus() : mainWindow.show()))
  }
  let update = updateItem(controls, updates)
  function draw() {
    const waiting = engine.prompts.list().length
    const { paused } = engine.settings.current.preferences
    const status = `${waiting === 0 ? 'Nothing' : waiting} waiting for you`
    tray.setImage(iconOf(waiting > 0 ? 'waiting' : paused ? 'paused' : 'idle'))
    tray.setToolTip(`Patchbay: ${status.toLowerCase()}${paused ? ', agents paused' : ''}`)
    if (process.platform === 'darwin') tray.setTitle(waiting > 0 ? String(waiting) : '')
    app.setBadgeCount(waiting)
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: status, enabled: waiting > 0, click: () => promptWindow.focus() },
        { label: 'Open Patchbay', click: () => mainWindow.show() },
        { type: 'separator' },
        pauseItem(controls),
        { type: 'separator' },
        update,
        { label: 'Quit Patchbay', click: () => void askToQuit(controls) },
      ]),
    )
  }
  followStatus(controls, draw)
  updates.changed.on(() => {
    const drawn = update.label
    update = updateItem(controls, updates)
    if (update.label !== drawn) draw()
  })
}

/** Some Linux desktops, plain GNOME among them, show no tray, and Electron is not told. */
export async function hasTray(): Promise<boolean> {
  if (process.platform !== 'linux') return true
  const question = '--print-reply --dest=org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus.NameHasOwner'
  const words = [...question.split(' '), 'string:org.kde.StatusNotifierWatcher']
  const answer = await promisify(execFile)('dbus-send', words, { timeout: 2000 }).catch(() => null)
  return answer?.stdout.includes('true') ?? false
}
