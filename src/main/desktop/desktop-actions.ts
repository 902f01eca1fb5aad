// Answers the requests that only a desktop can: native dialogs, the clipboard, the browser and the prompt window.
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { app, BrowserWindow, clipboard, dialog, type OpenDialogOptions, type SaveDialogOptions, shell } from 'electron'
import { BUNDLE_EXTENSIONS } from '#shared/bundle.ts'
import type { desktopRequests } from '#shared/contract/desktop.ts'
import type { Handlers } from '#shared/contract/request.ts'
import type { Controls } from './controls.ts'
import { hasTray } from './tray.ts'

const PICKERS = {
  directory: { properties: ['openDirectory', 'createDirectory'] },
  // Agents keep their config files in hidden folders.
  file: { properties: ['openFile', 'showHiddenFiles'] },
  bundle: { properties: ['openFile'], filters: [{ name: 'MCP bundles', extensions: BUNDLE_EXTENSIONS }] },
} satisfies Record<string, OpenDialogOptions>

async function pick(kind: keyof typeof PICKERS, multiple = false): Promise<string[]> {
  const parent = BrowserWindow.getFocusedWindow()
  const options: OpenDialogOptions = { ...PICKERS[kind] }
  if (multiple) options.properties = [...PICKERS[kind].properties, 'multiSelections']
  const picked = await (parent ? dialog.showOpenDialog(parent, options) : dialog.showOpenDialog(options))
  return picked.filePaths
}

async function pickSaveFile(suggestedName: string) {
  const parent = BrowserWindow.getFocusedWindow()
  const options: SaveDialogOptions = {
    defaultPath: join(app.getPath('downloads'), basename(suggestedName)),
    // macOS and Windows always ask before a file is replaced. Linux must be told to.
    properties: ['showOverwriteConfirmation'],
  }
  const picked = await (parent ? dialog.showSaveDialog(parent, options) : dialog.showSaveDialog(options))
  return { path: picked.canceled ? null : picked.filePath }
}

export function desktopActions(
  { engine, mainWindow, promptWindow }: Controls,
  sendWholeState: () => void,
): Handlers<typeof desktopRequests> {
  const { host } = engine
  return {
    'app.state': () => engine.state(),
    'app.watchState': sendWholeState,
    'app.about': async () => ({ version: host.version, platform: process.platform, hasTray: await hasTray() }),
    'app.pickFolder': async () => ({ path: (await pick('directory'))[0] ?? null }),
    'app.pickFile': async () => ({ path: (await pick('file'))[0] ?? null }),
    'app.pickPaths': async ({ kind, multiple }) => ({ paths: await pick(kind, multiple) }),
    'app.takeOpenedFiles': () => ({ paths: mainWindow.takeOpened() }),
    'app.pickSaveFile': ({ suggestedName }) => pickSaveFile(suggestedName),
    'app.copy': ({ text }) => clipboard.writeText(text),
    'app.openLink': ({ url }) => host.openUrl(url),
    'app.showDataFolder': () =>
      shell.showItemInFolder(existsSync(host.places.settings) ? host.places.settings : host.places.log),
    'app.showPrompts': ({ id }) => promptWindow.focus(id),
    'app.putOffPrompts': () => promptWindow.putAway(),
    'app.fitPrompts': ({ height, edge }) => promptWindow.fit(height, edge),
  }
}
