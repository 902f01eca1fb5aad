// The menu bar with its shortcuts, and the right-click menu of text.
import { app, Menu, type MenuItemConstructorOptions as Item, shell } from 'electron'
import { type Controls, followStatus, pauseItem } from './controls.ts'
import { askToQuit } from './quit.ts'
import { resourcePath } from './resources.ts'
import { updateItem } from './updates/update-controls.ts'
import type { Updates } from './updates/updates.ts'

const IS_MAC = process.platform === 'darwin'
const SEPARATOR: Item = { type: 'separator' }
const SCREENS = ['Connections', 'Agents', 'Approvals', 'Activity']

function menuBar(controls: Controls, updates: Updates): Item[] {
  const { engine, mainWindow, promptWindow } = controls
  const go = (label: string, key: string, route: string): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    click: () => mainWindow.show(route),
  })
  const settings = go('Settings…', ',', 'settings')
  const quit: Item = { label: 'Quit Patchbay', accelerator: 'CmdOrCtrl+Q', click: () => void askToQuit(controls) }
  const review: Item = {
    label: 'Review Next Request',
    accelerator: 'CmdOrCtrl+Shift+A',
    click: () => (engine.prompts.list().length > 0 ? promptWindow.focus() : mainWindow.show('approvals')),
  }
  // Its label stays as it is, since the menu bar is never replaced.
  const update: Item = { ...updateItem(controls, updates), label: 'Check for Updates…' }
  const appMenu: Item[] = [
    { role: 'about' },
    update,
    SEPARATOR,
    settings,
    SEPARATOR,
    { role: 'services' },
    SEPARATOR,
    { role: 'hide' },
    { role: 'hideOthers' },
    { role: 'unhide' },
    SEPARATOR,
    quit,
  ]
  const onMac = (...items: Item[]) => (IS_MAC ? items : [])
  const elsewhere = (...items: Item[]) => (IS_MAC ? [] : items)
  return [
    ...onMac({ label: 'Patchbay', submenu: appMenu }),
    {
      label: '&File',
      submenu: [
        go('Add Connection…', 'N', 'add-connection'),
        review,
        { ...pauseItem(controls), accelerator: 'CmdOrCtrl+Shift+P' },
        SEPARATOR,
        ...elsewhere(settings, SEPARATOR),
        { role: 'close' },
        ...elsewhere(quit),
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        ...SCREENS.map((screen, index) => go(screen, String(index + 1), screen.toLowerCase())),
        SEPARATOR,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        SEPARATOR,
        { role: 'togglefullscreen' },
        { role: 'toggleDevTools', visible: !app.isPackaged, enabled: !app.isPackaged },
      ],
    },
    ...onMac({ role: 'windowMenu' }),
    {
      role: 'help',
      submenu: [
        { label: 'Show Log File', click: () => shell.showItemInFolder(engine.host.places.log) },
        ...elsewhere(update, { role: 'about' }),
      ],
    },
  ]
}

export function showMenus(controls: Controls, updates: Updates): void {
  app.setAboutPanelOptions({
    applicationName: 'Patchbay',
    applicationVersion: app.getVersion(),
    iconPath: resourcePath('icon.png'),
  })
  Menu.setApplicationMenu(Menu.buildFromTemplate(menuBar(controls, updates)))
  // Replacing the menu would close it if it is open, and would add it to the prompt window too.
  followStatus(controls, ({ paused }) => {
    const item = Menu.getApplicationMenu()?.getMenuItemById('pause')
    if (item) item.checked = paused
  })
  app.on('web-contents-created', (_, contents) => {
    contents.on('context-menu', (_event, { isEditable, selectionText }) => {
      const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const)
      if (isEditable || selectionText) Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup()
    })
  })
}
