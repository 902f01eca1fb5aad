// The small window that asks the person. It comes up above other apps, and takes the keyboard only when asked to.
import { app, autoUpdater, BrowserWindow, screen, shell } from 'electron'
import { Notifier } from '../engine/notifier.ts'
import { bringForward, createAppWindow, showingHere, whenReadyToShow } from './app-window.ts'
import { send } from './ipc.ts'
import { KeyGuard } from './key-guard.ts'
import { PromptBanner } from './prompt-banner.ts'
import { placePrompt, resizeWithin } from './prompt-place.ts'

/** An agent's next change often follows at once, and finds the window still loaded. */
const LINGER_MS = 5000

/** A compositor that focuses a new window has done so by then. */
const FOCUS_MS = 2000
/** A page that crashes on one prompt may do so every time. */
const MOST_REOPENINGS = 3

const WIDTH = 660
/** The least leaves room for a menu above the answers. */
const HEIGHT = { least: 280, most: 760 }

export class PromptWindow {
  /** A new prompt has brought it up, for the first time or after the person put it away. */
  readonly cameUp = new Notifier()
  readonly #showing = showingHere()
  readonly #banner = new PromptBanner()
  readonly #keys = new KeyGuard()
  #window: BrowserWindow | null = null
  #reopenings = 0
  #isUnannounced = false
  #awaitingFocus: NodeJS.Timeout | undefined
  #painted = false
  #wanted: 'away' | 'behind-the-keyboard' | 'focused' = 'away'
  #lingering: NodeJS.Timeout | undefined

  constructor() {
    // It refuses to close, which would hold up quitting.
    const destroy = () => {
      this.putAway()
      this.#window?.destroy()
    }
    app.on('before-quit', destroy)
    // An update on macOS closes the windows first, and quits only when all are gone.
    autoUpdater.on('before-quit-for-update', destroy)
  }

  /** For a new prompt. Whatever the person is typing into keeps the keyboard. */
  appear(): void {
    if (this.#wanted === 'away') {
      this.#wanted = 'behind-the-keyboard'
      this.cameUp.notify()
    }
    this.#open('prompt')
  }

  /** For the person's own click or shortcut. */
  focus(id?: string): void {
    const route = id === undefined ? 'prompt' : `prompt/${encodeURIComponent(id)}`
    if (this.#window && id !== undefined) send([this.#window], 'navigate', route)
    if (this.#window && ![null, this.#window].includes(BrowserWindow.getFocusedWindow())) {
      const { x, y } = this.#place(this.#window.getBounds().height)
      this.#window.setPosition(x, y)
    }
    this.#wanted = 'focused'
    this.#open(route)
  }

  /** Answers nothing: the prompts keep waiting, and the page keeps what was typed in them. */
  putAway(): void {
    this.#wanted = 'away'
    this.#banner.hide()
    this.#isUnannounced = false
    clearTimeout(this.#awaitingFocus)
    if (this.#window?.isFullScreen()) this.#window.setFullScreen(false)
    this.#window?.flashFrame(false)
    this.#window?.hide()
  }

  /** For when the system showed no notification. */
  callAttention(): void {
    if (this.#wanted === 'away' || this.#window?.isFocused()) return
    this.#isUnannounced = true
    shell.beep()
    this.#window?.flashFrame(true)
  }

  /** For when nothing waits any more. */
  release(): void {
    this.putAway()
    this.#reopenings = 0
    this.#lingering ??= setTimeout(() => this.#window?.destroy(), LINGER_MS)
  }

  /** Gives the page the height that it asks for, and leaves that edge of the window where it is. */
  fit(height: number, edge: 'top' | 'bottom'): void {
    if (!this.#window || this.#window.isMaximized() || this.#window.isFullScreen()) return
    const bounds = this.#window.getBounds()
    const frame = bounds.height - this.#window.getContentBounds().height
    const wanted = Math.min(Math.max(height, HEIGHT.least), HEIGHT.most) + frame
    this.#window.setBounds(resizeWithin(bounds, wanted, edge, screen.getDisplayMatching(bounds).workArea))
  }

  /** The main window lists what waits, so while the person is in it the prompt keeps clear of it. */
  #place(height: number) {
    const { workArea } = screen.getDisplayNearestPoint(screen.getCursorScreenPoint())
    const focused = BrowserWindow.getFocusedWindow()
    return placePrompt({ width: WIDTH, height }, workArea, focused === this.#window ? undefined : focused?.getBounds())
  }

  #open(route: string): void {
    clearTimeout(this.#lingering)
    this.#lingering = undefined
    if (this.#window) return this.#present()
    const window = createAppWindow(route, {
      ...this.#showing.options,
      title: 'Patchbay is asking',
      ...this.#place(HEIGHT.least),
      minWidth: 520,
      minHeight: HEIGHT.least,
      useContentSize: true,
      alwaysOnTop: true,
      // macOS would otherwise spend the person's first click on focusing the window.
      acceptFirstMouse: true,
      minimizable: false,
      fullscreenable: !this.#showing.showsInactive,
    })
    window.removeMenu()
    // Without the last option, macOS would take the app's Dock icon and menus away.
    window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true, skipTransformProcessType: true })
    whenReadyToShow(window, () => {
      this.#painted = true
      this.#present()
    })
    this.#guardKeys(window)
    window.on('close', (event) => {
      event.preventDefault()
      this.putAway()
    })
    window.once('closed', () => {
      this.#window = null
      this.#painted = false
      const hasCrashed = this.#wanted !== 'away'
      if (hasCrashed && this.#reopenings++ < MOST_REOPENINGS) this.#open('prompt')
      else this.#wanted = 'away'
    })
    this.#window = window
  }

  #guardKeys(window: BrowserWindow): void {
    window.on('focus', () => {
      this.#keys.focused(performance.now())
      this.#tellOfKeys(window)
      clearTimeout(this.#awaitingFocus)
      this.#banner.hide()
      window.flashFrame(false)
    })
    window.webContents.on('before-mouse-event', (_event, { type }) => {
      if (type !== 'mouseDown') return
      this.#keys.turnedTo()
      this.#tellOfKeys(window)
    })
    window.webContents.on('before-input-event', (event, input) => {
      if (!this.#keys.lets(input)) event.preventDefault()
      this.#tellOfKeys(window)
    })
  }

  /** The page says it, since a tiled or full-screen window may have no title bar. */
  #tellOfKeys(window: BrowserWindow): void {
    send([window], 'keysIgnored', this.#keys.isShut)
  }

  #present(): void {
    if (!this.#window || !this.#painted || this.#wanted === 'away') return
    if (this.#wanted === 'focused') {
      this.#keys.turnedTo()
      this.#tellOfKeys(this.#window)
      bringForward(this.#window)
    } else if (!this.#window.isVisible() || !this.#window.isFocused()) this.#raise(this.#window)
    this.#wanted = 'behind-the-keyboard'
  }

  /** Also for one that is shown already, since another window may have come over it. */
  #raise(window: BrowserWindow): void {
    const { showsInactive, level, needsBanner } = this.#showing
    if (!showsInactive) return this.#showOnWayland(window)
    if (!window.isVisible()) {
      this.#keys.appeared(performance.now(), false)
      window.showInactive()
    }
    window.setAlwaysOnTop(true, level)
    window.moveTop()
    if (needsBanner) void this.#banner.showIfCovered()
  }

  /**
   * A new window that gets no focus lies behind a full-screen one, and no window can ask to be on top. If no
   * notification says so either, the one way left is to fill the screen in its place.
   */
  #showOnWayland(window: BrowserWindow): void {
    this.#keys.appeared(performance.now(), true)
    if (!window.isVisible()) {
      clearTimeout(this.#awaitingFocus)
      this.#awaitingFocus = setTimeout(() => this.#isUnannounced && this.#window?.setFullScreen(true), FOCUS_MS)
    }
    window.show()
  }
}
