// On X11, a small window that says over a full-screen editor that a prompt waits behind it.
// A window that cannot be focused bypasses the window manager, which is the one way to get there without the keyboard.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { type BrowserWindow, screen } from 'electron'
import { createAppWindow } from './app-window.ts'

const SIZE = { width: 440, height: 84 }
const MARGIN = 24

async function xprop(...words: string[]): Promise<string> {
  return (await promisify(execFile)('xprop', words, { timeout: 2000 })).stdout
}

/** Electron knows only its own windows. True also where it cannot be told: a needless banner is the lesser harm. */
async function mayBeCovered(): Promise<boolean> {
  try {
    const [active] = /0x0*[1-9a-f][\da-f]*/.exec(await xprop('-root', '_NET_ACTIVE_WINDOW')) ?? []
    if (!active) return false
    // A window manager may go on naming a window that has closed.
    const state = await xprop('-id', active, '_NET_WM_STATE').catch(() => '')
    return /_NET_WM_STATE_FULLSCREEN/.test(state)
  } catch {
    return true
  }
}

export class PromptBanner {
  #window: BrowserWindow | undefined
  #isWanted = false
  #isLooking = false

  async showIfCovered(): Promise<void> {
    this.#isWanted = true
    if (this.#window || this.#isLooking) return
    this.#isLooking = true
    const isCovered = await mayBeCovered()
    this.#isLooking = false
    if (isCovered && this.#isWanted) this.#open()
  }

  hide(): void {
    this.#isWanted = false
    this.#window?.destroy()
  }

  #open(): void {
    const { x, y, width } = screen.getDisplayNearestPoint(screen.getCursorScreenPoint()).workArea
    const place = { ...SIZE, x: x + width - SIZE.width - MARGIN, y: y + MARGIN }
    const window = createAppWindow('prompt-banner', { ...place, frame: false, focusable: false, alwaysOnTop: true })
    window.removeMenu()
    window.once('ready-to-show', () => window.showInactive())
    window.once('closed', () => (this.#window = undefined))
    this.#window = window
  }
}
