// The desktop app's entry: wires, starts and stops.
import { mkdirSync } from 'node:fs'
import { app, dialog } from 'electron'
import { z } from 'zod'
import { messageOf } from '#shared/errors.ts'
import { desktopHost } from './desktop/desktop-host.ts'
import { joinDesktop } from './desktop/desktop.ts'
import { leaveOutUnusedParts, shrinkWithoutWindows } from './desktop/footprint.ts'
import { hardenChromium, hardenSession } from './desktop/hardening.ts'
import { recordLaunch } from './desktop/launch-record.ts'
import { wasOpenedAtLogin } from './desktop/login-item.ts'
import type { MainWindow } from './desktop/main-window.ts'
import { openOrExplain } from './desktop/open-or-explain.ts'
import { filesAmong } from './desktop/opened-files.ts'
import { declarePageScheme, servePage } from './desktop/page.ts'
import { cleanUpOnQuit } from './desktop/quit.ts'
import { surviveUncaught } from './engine/uncaught.ts'
import { startGateway } from './gateway/gateway.ts'
import { findDataFolder, placesIn } from './places.ts'
import { hideSqliteWarning } from './warnings.ts'

/** What a second launch tells the first. */
const Launch = z.object({ hidden: z.boolean(), files: z.array(z.string()).default([]) })

hideSqliteWarning()

const places = placesIn(findDataFolder(process.env))
let hidden = process.argv.includes('--hidden')
let mainWindow: MainWindow | undefined
/** What is to be opened once there is a window. Where Electron is not packaged, its first argument is the app. */
const files = filesAmong(process.argv.slice(1)).slice(process.defaultApp ? 1 : 0)

function show(opened: string[]): void {
  hidden = false
  if (mainWindow) mainWindow.open(opened)
  else files.push(...opened)
}

async function start(): Promise<void> {
  mkdirSync(places.browser, { recursive: true, mode: 0o700 })
  // Electron keeps its single-instance lock in here, which makes that one instance for each data folder.
  app.setPath('userData', places.browser)
  if (!app.requestSingleInstanceLock({ hidden, files })) return app.exit()
  app.on('second-instance', (_event, _argv, _folder, launch) => {
    const second = Launch.safeParse(launch).data
    if (!second?.hidden) show(second?.files ?? [])
  })
  // macOS names a file in this way, even before the app is ready.
  app.on('open-file', (event, path) => {
    event.preventDefault()
    show([path])
  })
  // The gateway stays up with no window.
  app.on('window-all-closed', () => {})
  leaveOutUnusedParts()
  if (process.platform === 'win32') app.setAppUserModelId('app.patchbay.desktop')
  hardenChromium()
  declarePageScheme()

  await app.whenReady()
  hidden ||= wasOpenedAtLogin()
  await hardenSession()
  servePage()
  const engine = await openOrExplain(desktopHost(places), () => hidden)
  if (!engine) return app.exit(1)
  surviveUncaught(engine)
  try {
    recordLaunch(places)
  } catch (error) {
    engine.log.error('The bridge may not be able to start the app', error)
  }
  // Before the gateway, so that no prompt comes while nothing can show it.
  mainWindow = joinDesktop(engine)
  cleanUpOnQuit(engine, await startGateway(engine, {}))
  if (!hidden) mainWindow.open(files)
  engine.pool.pinMissing()
  shrinkWithoutWindows()
}

start().catch((error: unknown) => {
  console.error(`Patchbay cannot start. ${messageOf(error)}`)
  void app.whenReady().then(() => {
    if (!hidden) dialog.showErrorBox('Patchbay cannot start', messageOf(error))
    app.exit(1)
  })
})
