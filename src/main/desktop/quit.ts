// Quitting: the warning about live runs, and the wait for servers to stop and the trace to reach the disk.
import { setTimeout } from 'node:timers/promises'
import { app, BaseWindow, dialog, powerMonitor } from 'electron'
import type { Engine } from '../engine/engine.ts'
import type { Controls } from './controls.ts'
import { recordQuit } from './launch-record.ts'

/** After this long the app exits anyway, and the reaper process ends any server that is left. */
const LONGEST_CLEAN_UP_MS = 15_000

let isAsking = false

/** The person's own Quit. A log-out or a signal asks nothing. */
export async function askToQuit({ engine: { runs, agents }, promptWindow }: Controls): Promise<void> {
  if (isAsking) return
  const names = new Set(runs.list().flatMap((run) => agents.get(run.agent)?.name ?? []))
  if (names.size === 0) return app.quit()
  isAsking = true
  // The prompt window stays above every other window, and would hide this question.
  promptWindow.putAway()
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'Quit Patchbay?',
    message: `${new Intl.ListFormat('en').format(names)} ${names.size === 1 ? 'is' : 'are'} using Patchbay.`,
    detail: 'If you quit, calls under way fail, and agents lose their connections until you open Patchbay again.',
    buttons: ['Cancel', 'Quit'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  })
  isAsking = false
  if (response === 1) app.quit()
}

/** Makes a shutdown or a log-off a quit, or as much of one as the system leaves time for. */
function quitWithSession(engine: Engine): void {
  if (process.platform !== 'win32') {
    // Electron's types leave out the event, with which the system is asked to wait.
    powerMonitor.on('shutdown', (event?: Electron.Event) => {
      event?.preventDefault()
      app.quit()
    })
    return
  }
  // Windows emits no `will-quit` then. It tells only windows, and most of the day Patchbay has none open.
  const listener = new BaseWindow({ show: false, skipTaskbar: true, title: 'Patchbay' })
  // Another program may still call the shutdown off, so nothing is stopped yet.
  listener.on('query-session-end', () => void engine.trace.flush())
  // The process may end as soon as this returns. Windows ends the servers, and the stores are safe against a kill.
  listener.on('session-end', () => {
    recordQuit(engine.host.places)
    app.quit()
  })
}

export function cleanUpOnQuit(engine: Engine, gateway: { close(): Promise<void> }): void {
  let isQuitting = false

  async function cleanUp() {
    try {
      recordQuit(engine.host.places)
      await gateway.close()
    } finally {
      await engine.close()
    }
  }

  // Electron's own handlers last for one signal, and Ctrl+C arrives twice: from the terminal, and from its launcher.
  // Node replaces Electron's handler only when a signal gets its first listener, so a library's is removed first.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal).on(signal, () => app.quit())
  quitWithSession(engine)
  // By now the windows are closed.
  app.on('will-quit', (event) => {
    event.preventDefault()
    if (isQuitting) return
    isQuitting = true
    Promise.race([cleanUp(), setTimeout(LONGEST_CLEAN_UP_MS)]).then(
      () => app.exit(),
      (error: unknown) => {
        engine.log.error('Clean-up failed', error)
        app.exit(1)
      },
    )
  })
}
