// Decides whether a key was meant for the prompt. One that was handed the keyboard unasked gets what the person
// is typing elsewhere, and Tab, Enter or Escape would answer it or put it away.

/** A window manager that focuses new windows does so at once. Later, it is the person who turns to the prompt. */
const UNASKED_FOCUS_MS = 2000

export interface Key {
  key: string
  code: string
  control: boolean
  meta: boolean
  shift: boolean
}

export class KeyGuard {
  #shownAt = -Infinity
  #isShut = false

  get isShut(): boolean {
    return this.#isShut
  }

  /** The window came up by itself. With `mayTakeKeyboard`, no focus says anything of the person's wish. */
  appeared(now: number, mayTakeKeyboard: boolean): void {
    this.#shownAt = now
    this.#isShut = mayTakeKeyboard
  }

  focused(now: number): void {
    this.#isShut ||= now - this.#shownAt < UNASKED_FOCUS_MS
  }

  /** The person clicked in the window, or asked for it. */
  turnedTo(): void {
    this.#shownAt = -Infinity
    this.#isShut = false
  }

  /** The shortcut that shows the prompt elsewhere in Patchbay also opens the guard. */
  lets({ key, code, control, meta, shift }: Key): boolean {
    if (!this.#isShut) return true
    // A Cyrillic or Greek layout has no A, so the key in its place counts too.
    if ((control || meta) && shift && (key.toLowerCase() === 'a' || code === 'KeyA')) this.turnedTo()
    return false
  }
}
