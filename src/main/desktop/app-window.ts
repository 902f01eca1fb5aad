// Makes a sandboxed window that shows the app's page at a route.
import { join } from 'node:path'
import { app, BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme } from 'electron'
import { pageUrl } from './page.ts'
import { resourcePath } from './resources.ts'
import { SHOWING, type Showing, windowSystemOf } from './window-system.ts'

export function showingHere(): Showing {
  return SHOWING[windowSystemOf(process.platform, app.commandLine.getSwitchValue('ozone-platform'), process.env)]
}

export function createAppWindow(route: string, options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    show: false,
    icon: resourcePath('icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#131418' : '#fcfcfd',
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      webgl: false,
      devTools: !app.isPackaged,
    },
  })
  // A window whose page has crashed is blank for good. Closed, it is made anew the next time that it is asked for.
  window.webContents.on('render-process-gone', () => window.destroy())
  // Loading fails only when the window is closed meanwhile.
  window.loadURL(pageUrl(route)).catch(() => {})
  return window
}

export function whenReadyToShow(window: BrowserWindow, show: () => void): void {
  if (showingHere().paintsHidden) window.once('ready-to-show', show)
  else window.webContents.once('did-finish-load', show)
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
  window.focus()
}
