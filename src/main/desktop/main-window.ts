// The main window. It exists only while it is open, so that closing it frees its renderer.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, type BrowserWindow, screen } from 'electron'
import { Notifier } from '../engine/notifier.ts'
import { bringForward, createAppWindow, whenReadyToShow } from './app-window.ts'
import { send } from './ipc.ts'
import { fitInto, WindowPlace } from './window-place.ts'

const SIZE = { width: 1080, height: 720, minWidth: 760, minHeight: 520 }

function placeFile(): string {
  return join(app.getPath('userData'), 'window.json')
}

function recallPlace(): WindowPlace | undefined {
  try {
    return WindowPlace.parse(JSON.parse(readFileSync(placeFile(), 'utf8')))
  } catch {
    return undefined
  }
}

function rememberPlace(window: BrowserWindow): void {
  const place: WindowPlace = { version: 1, bounds: window.getNormalBounds(), maximized: window.isMaximized() }
  try {
    writeFileSync(placeFile(), JSON.stringify(place))
  } catch {
    // On a full disk the window still closes, and next opens in the middle.
  }
}

export class MainWindow {
  readonly closed = new Notifier()
  #window: BrowserWindow | null = null
  readonly #opened: string[] = []

  /** Shows the window, whose page then takes the files. An event alone would be lost on a page that is still loading. */
  open(files: string[]): void {
    this.#opened.push(...files)
    if (this.#window && files.length > 0) send([this.#window], 'filesOpened', undefined)
    this.show()
  }

  takeOpened(): string[] {
    return this.#opened.splice(0)
  }

  show(route?: string): void {
    if (this.#window) {
      if (route !== undefined) send([this.#window], 'navigate', route)
      return bringForward(this.#window)
    }
    const place = recallPlace()
    const workAreas = screen.getAllDisplays().map(({ workArea }) => workArea)
    const bounds = place && fitInto(place.bounds, workAreas)
    const window = createAppWindow(route ?? '', { title: 'Patchbay', ...SIZE, ...bounds })
    whenReadyToShow(window, () => {
      if (place?.maximized) window.maximize()
      window.show()
    })
    window.on('close', () => rememberPlace(window))
    window.once('closed', () => {
      this.#window = null
      this.closed.notify()
    })
    this.#window = window
  }
}
