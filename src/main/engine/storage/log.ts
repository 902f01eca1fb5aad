// The app's own log: redacted before it is written, bounded in size, and never the cause of a failure.
import { appendFileSync, readFileSync, renameSync, statSync } from 'node:fs'
import type { Host } from '../host.ts'
import type { Redactor } from '../safety/redactor.ts'

const MOST_BYTES = 1024 * 1024
const LONGEST_ENTRY = 8192
const MOST_CAUSES = 4

function describe(error: unknown, causes = 0): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : (JSON.stringify(error) ?? '')
  const own = error.stack?.includes(error.message) ? error.stack : `${error.name}: ${error.message}`
  return error.cause === undefined || causes >= MOST_CAUSES
    ? own
    : `${own}\ncaused by ${describe(error.cause, causes + 1)}`
}

export class Log {
  readonly #path: string
  readonly #redactor: Redactor
  #closed = false

  constructor({ host, redactor }: { host: Pick<Host, 'places'>; redactor: Redactor }) {
    this.#path = host.places.log
    this.#redactor = redactor
  }

  info(message: string): void {
    this.#write('info', () => message)
  }

  error(message: string, error?: unknown): void {
    this.#write('error', () => (error === undefined ? message : `${message}: ${describe(error)}`))
  }

  /** The last lines, oldest first. */
  tail(lines: number): string {
    try {
      return readFileSync(this.#path, 'utf8').trimEnd().split('\n').slice(-lines).join('\n')
    } catch {
      return ''
    }
  }

  close(): void {
    this.#closed = true
  }

  #write(level: string, compose: () => string): void {
    if (this.#closed) return
    try {
      // Only an entry's first line starts at the margin, so a server's text can pose as no entry and steer no terminal.
      const entry = this.#redactor
        .text(compose(), LONGEST_ENTRY)
        .replaceAll(/\r\n?|\n/g, '\n  ')
        .replaceAll(/[^\P{Cc}\n\t]/gu, '\uFFFD')
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0
      if (size > MOST_BYTES) this.#rotate()
      appendFileSync(this.#path, `${new Date().toISOString()} ${level} ${entry}\n`, { mode: 0o600 })
    } catch {
      // A full disk is reported where it loses something. The log has nowhere left to say so.
    }
  }

  #rotate(): void {
    try {
      renameSync(this.#path, `${this.#path}.1`)
    } catch {
      // Windows refuses while the person has the log open. No call should wait for that, so the next entry tries again.
    }
  }
}
