// Joins a running engine to the desktop: windows, IPC, tray, menus, notifications, theme and sleep.
import { app, nativeTheme, powerMonitor } from 'electron'
import type { Engine } from '../engine/engine.ts'
import { desktopActions } from './desktop-actions.ts'
import { answerRequests, pushChanges } from './ipc.ts'
import { followStartAtLogin } from './login-item.ts'
import { MainWindow } from './main-window.ts'
import { showMenus } from './menus.ts'
import { showNotifications } from './notifications.ts'
import { PromptWindow } from './prompt-window.ts'
import { showTray } from './tray.ts'
import { startUpdates, updateActions } from './updates/update-controls.ts'

function followTheme({ settings }: Engine): void {
  const apply = () => void (nativeTheme.themeSource = settings.current.preferences.theme)
  apply()
  settings.changed.on(apply)
}

function followPrompts({ prompts }: Engine, promptWindow: PromptWindow): void {
  prompts.added.on(() => promptWindow.appear())
  prompts.changed.on(() => {
    if (prompts.list().length === 0) promptWindow.release()
  })
}

export function joinDesktop(engine: Engine): MainWindow {
  const controls = { engine, mainWindow: new MainWindow(), promptWindow: new PromptWindow() }
  const updates = startUpdates(controls)
  answerRequests(engine, {
    ...engine.actions,
    ...updateActions(updates),
    ...desktopActions(controls, pushChanges(engine)),
  })
  followTheme(engine)
  followPrompts(engine, controls.promptWindow)
  followStartAtLogin(engine)
  showMenus(controls, updates)
  showTray(controls, updates)
  showNotifications(controls)
  powerMonitor.on('resume', () => engine.pool.wake())
  // A click on the Dock icon.
  app.on('activate', () => controls.mainWindow.show())
  return controls.mainWindow
}
