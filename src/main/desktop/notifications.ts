// System notifications: a prompt waits, a service needs a sign-in, or the app runs on with no window and no tray.
import { app, BrowserWindow, Notification, type NotificationConstructorOptions } from 'electron'
import type { ListedPrompt, Prompt } from '#shared/prompt.ts'
import { noticeOf } from '#shared/prompt-notice.ts'
import { type Loss, LOSS_TITLES } from '#shared/state.ts'
import { showingHere } from './app-window.ts'
import type { Controls } from './controls.ts'
import { resourcePath } from './resources.ts'
import { hasTray } from './tray.ts'

/** One notification per subject. The map also prevents garbage collection, which would lose the click handler. */
const shown = new Map<string, Notification | undefined>()

function withdraw(subject: string): void {
  shown.get(subject)?.close()
  shown.delete(subject)
}

/**
 * Names go in the title, because Linux reads the body as markup. `instead` is for when the system says that it shows
 * none, as macOS does for an app that is not signed. Nobody is told of one that is only silenced.
 */
function announce(
  subject: string,
  options: NotificationConstructorOptions,
  act: () => void,
  instead?: () => void,
): void {
  if (shown.has(subject)) return
  if (!Notification.isSupported()) {
    shown.set(subject, undefined)
    return instead?.()
  }
  const icon = process.platform === 'darwin' ? undefined : resourcePath('icon.png')
  const notification = new Notification({ ...options, icon })
  shown.set(subject, notification.on('click', act).on('action', act))
  notification.once('failed', () => instead?.())
  notification.show()
}

function announcePrompts({ engine: { prompts }, promptWindow }: Controls): void {
  let announced: string | undefined
  function forget() {
    announced = undefined
    withdraw('prompt')
  }
  function tell(prompt: Prompt | ListedPrompt) {
    announced ??= prompt.id
    const { urgency } = showingHere()
    const options = { title: noticeOf(prompt), body: 'Click to review it in Patchbay.', urgency }
    announce(
      'prompt',
      options,
      () => promptWindow.focus(),
      () => promptWindow.callAttention(),
    )
  }
  // A burst of prompts is one notification, which goes when its own prompt does. Putting them off ends a burst.
  promptWindow.cameUp.on(forget)
  prompts.added.on(tell)
  prompts.changed.on(() => {
    const waiting = prompts.list()
    if (announced === undefined || waiting.some(({ id }) => id === announced)) return
    forget()
    // That one lapsed while the person was elsewhere, so the others may still be unseen.
    const newest = waiting.at(-1)
    if (newest && !BrowserWindow.getFocusedWindow()) tell(newest)
  })
}

function announceSignIns({ engine, mainWindow }: Controls): void {
  const find = (id: string) => engine.settings.current.connections.find((connection) => connection.id === id)

  async function signIn(id: string) {
    try {
      await engine.actions['signIn.start']({ id })
    } catch {
      // The connection's screen shows what went wrong, and offers the sign-in again.
      if (!engine.closing.aborted) mainWindow.show(`connections/${encodeURIComponent(id)}`)
    }
  }

  engine.signInNeeded.on((id) => {
    const options = {
      title: `Sign in to ${find(id)?.name}`,
      body: 'An agent tried to use it. Click to sign in.',
      actions: [{ type: 'button' as const, text: 'Sign in' }],
    }
    announce(`sign-in ${id}`, options, () => void signIn(id))
  })
  engine.signIns.changed.on((id) => {
    const connection = find(id)
    if (!connection || engine.signIns.view(connection).state === 'signed_in') withdraw(`sign-in ${id}`)
  })
}

function announceRunningOn({ engine, mainWindow }: Controls): void {
  const options = {
    title: 'Patchbay is still running',
    body: 'Your agents keep their connections. Open Patchbay again to change anything, or to quit.',
    silent: true,
  }
  const stop = mainWindow.closed.on(() => {
    void hasTray().then((isThere) => {
      if (!isThere && !engine.closing.aborted) announce('running', options, () => mainWindow.show())
    })
  })
  // Quitting closes the window too.
  app.once('before-quit', stop)
}

/** The message may quote an error, so it stays in the window. */
function announceLosses({ engine, mainWindow }: Controls): void {
  const tell = ({ subject }: Pick<Loss, 'subject'>) => {
    const options = { title: LOSS_TITLES[subject], body: 'Click to see what happened in Patchbay.' }
    announce(`loss ${subject}`, options, () => mainWindow.show())
  }
  engine.losses.list().forEach(tell)
  engine.losses.reported.on(tell)
  engine.losses.dismissed.on((subject) => withdraw(`loss ${subject}`))
}

export function showNotifications(controls: Controls): void {
  announcePrompts(controls)
  announceSignIns(controls)
  announceRunningOn(controls)
  announceLosses(controls)
  controls.engine.closing.addEventListener('abort', () => shown.keys().forEach(withdraw))
}
