// Keeps the app small while it only serves agents. The screens are plain, and most of the day there is none.
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { app, BrowserWindow } from 'electron'

/** Long enough for a closed window's objects to be let go, and for the next prompt of a series to come. */
const REST_MS = 3000

/** Chromium and GTK read these before the app is ready. */
export function leaveOutUnusedParts(): void {
  // A GPU's drivers would hold memory all day.
  app.disableHardwareAcceleration()
  if (process.platform !== 'linux') return
  // GTK loads them too, 30 MB of Mesa, only to see what they can do. Programs that Patchbay starts keep their own choice.
  if (process.env.GDK_GL === undefined) {
    process.env.GDK_GL = 'disable'
    app.once('ready', () => delete process.env.GDK_GL)
  }
  // The pages have no network, and on Linux Chromium's process for it has no sandbox that would be lost.
  const features = [app.commandLine.getSwitchValue('enable-features'), 'NetworkServiceInProcess2']
  app.commandLine.appendSwitch('enable-features', features.filter(Boolean).join())
}

/** V8 gives the memory that the start and the windows needed back only after a collection that is asked to. */
export function shrinkWithoutWindows(): void {
  setFlagsFromString('--expose-gc')
  const collect: (options: object) => void = runInNewContext('gc')
  const rest = setTimeout(() => {
    if (BrowserWindow.getAllWindows().length === 0) collect({ type: 'major', execution: 'sync', flavor: 'last-resort' })
  }, REST_MS).unref()
  // On Windows a hidden window stays open to hear of a shutdown, so 'window-all-closed' never comes.
  const restAfter = (window: BrowserWindow) => window.once('closed', () => rest.refresh())
  BrowserWindow.getAllWindows().forEach(restAfter)
  app.on('browser-window-created', (_event, window) => restAfter(window))
}
