// Updates as the person meets them: the window's requests, the item in the menu and the tray, and a notification.
import { BrowserWindow, Notification } from 'electron'
import type { Handlers } from '#shared/contract/request.ts'
import type { updateRequests } from '#shared/contract/updates.ts'
import type { Controls } from '../controls.ts'
import { send } from '../ipc.ts'
import { menuLabel } from './decisions.ts'
import { Updates } from './updates.ts'

/** Once for each version. It is kept here, since garbage collection would lose its click handler. */
let announced: { version: string; notification: Notification } | undefined

function announce(version: string, { mainWindow }: Controls): void {
  if (announced?.version === version || !Notification.isSupported()) return
  const notification = new Notification({ title: `Patchbay ${version} is ready`, body: 'Click to update.' })
  announced = { version, notification }
  if (!BrowserWindow.getFocusedWindow()) notification.on('click', () => mainWindow.show('settings')).show()
}

export function startUpdates(controls: Controls): Updates {
  const updates = new Updates(controls.engine)
  updates.changed.on(() => {
    send(BrowserWindow.getAllWindows(), 'stale', 'updates')
    if (updates.state?.kind === 'ready') announce(updates.state.version, controls)
  })
  return updates
}

export function updateActions(updates: Updates): Handlers<typeof updateRequests> {
  return {
    'updates.status': () => updates.status,
    'updates.check': () => updates.check(),
    'updates.install': (when) => updates.install(when),
    'updates.cancel': () => updates.cancel(),
  }
}

export function updateItem({ mainWindow }: Controls, updates: Updates) {
  function click() {
    if (updates.state?.kind !== 'ready') updates.check()
    mainWindow.show('settings')
  }
  return { label: menuLabel(updates.state), click }
}
