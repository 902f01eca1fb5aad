// The trace's file while an engine runs: who writes it, and what happens when it is deleted, damaged or cleared.
import { existsSync, rmSync, statSync } from 'node:fs'
import { messageOf } from '#shared/errors.ts'
import { renameFile } from '../replace-file.ts'
import { areSameFiles, isUntouched, type Stamp, stampOf } from './file-stamp.ts'
import { filesOf, isDamage, type StoredRow } from './format.ts'
import { JobThread } from './job-thread.ts'
import { missingPacks } from './packs.ts'
import { isDue } from './retention.ts'
import { SteadyClock } from './steady-clock.ts'
import { Writer } from './writer.ts'

// A call now and then is written on the spot, which takes less than starting a thread would. Anything more goes to one.
const LIGHT_ROWS = 32
const LIGHT_BYTES = 100_000
const LIGHT_MS_A_SECOND = 15
const DAY_MS = 86_400_000

export type FileLoss = 'deleted' | 'replaced' | 'damaged'

export function weightOf(row: StoredRow): number {
  return 300 + (row.arguments?.length ?? 0) + (row.result?.length ?? 0) + (row.message?.length ?? 0)
}

/** Its callers take turns: no write starts while another, or a Clear, is under way. */
export class TraceFile {
  readonly reader: JobThread
  /** Where a damaged file is kept. */
  readonly damagedPath: string
  wasDamagedAtStart = false
  readonly #path: string
  readonly #writer: JobThread
  readonly #onLoss: (loss: FileLoss) => void
  #local: Writer | null = null
  #clock: SteadyClock | undefined
  /** The files as Patchbay last left them. Null while it does not hold them. */
  #stamp: Stamp | null = null
  #lastWrittenId = 0
  #isSuspect = false
  #trims = 0
  #recovered = false
  #spent = { since: 0, ms: 0 }

  constructor(path: string, onLoss: (loss: FileLoss) => void) {
    this.#onLoss = onLoss
    this.#path = path
    this.damagedPath = `${path}.damaged`
    this.reader = new JobThread(path)
    this.#writer = new JobThread(path)
  }

  get bytes(): number {
    return filesOf(this.#path).reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0)
  }

  get hasDamagedCopy(): boolean {
    return existsSync(this.damagedPath)
  }

  /** Closes the rows that a crash left open, and returns the last id that was used. */
  open(): number {
    try {
      return this.#recover()
    } catch (error) {
      if (!isDamage(error)) throw error
      this.#setAside()
      this.wasDamagedAtStart = true
      return this.#recover()
    }
  }

  /** Resolves only if the rows are in the file that has the trace's name now. */
  async write(rows: StoredRow[], durable: boolean, closing: boolean): Promise<void> {
    try {
      if (this.needsCheck) await this.check()
      // The disk may have been full at the start. No row of this run is in the file before this has worked.
      if (!this.#recovered) this.#recover()
      const here = !this.#writer.isRunning && (closing || this.#isLight(rows))
      if (!here || !this.#tryHere(rows, durable)) await this.#writer.run('write', { rows, durable })
      if (!this.#restamp()) {
        await this.check()
        // A row that is written twice only takes its own place.
        this.#here().write(rows, durable)
      }
    } catch (error) {
      if (!isDamage(error)) throw error
      await this.#startAnew('damaged')
      this.#here().write(rows, durable)
    } finally {
      this.#restamp()
    }
    this.#lastWrittenId = rows.reduce((last, { id }) => Math.max(last, id), this.#lastWrittenId)
  }

  /** Somebody else has touched the files, or a read has met damage. */
  get needsCheck(): boolean {
    if (!this.#stamp) return false
    // A trim changes the files at any moment.
    return this.#isSuspect || !(this.#trims > 0 ? areSameFiles : isUntouched)(this.#stamp, stampOf(this.#path))
  }

  suspect(): void {
    this.#isSuspect = true
  }

  /** Opens the file anew, and starts another if it is not the sound one that was being written. */
  async check(): Promise<void> {
    const before = this.#stamp?.at(-1)?.file
    const now = stampOf(this.#path).at(-1)?.file
    if (before !== now) return this.#startAnew(now === undefined ? 'deleted' : 'replaced')
    this.#isSuspect = true
    // Closing the last handle moves what the log holds into the file, even if the log was deleted.
    await this.#stopThreads()
    this.#closeHere()
    try {
      await this.#writer.run('verify', this.#lastWrittenId)
      this.#here()
    } catch (error) {
      if (!isDamage(error)) throw error
      return this.#startAnew('damaged')
    }
    this.#isSuspect = false
    this.#stamp = stampOf(this.#path)
  }

  /** Resolves to whether there was anything to remove. Rows may be written meanwhile. */
  async trim(days: number, mostBytes: number): Promise<boolean> {
    if (!this.#local) return false
    const { database } = this.#local
    const now = (this.#clock ??= new SteadyClock(database)).now()
    const retention = { before: now - days * DAY_MS, now, mostBytes }
    const removes = isDue(database, retention)
    if (!removes && missingPacks(database).length === 0) return false
    this.#trims++
    try {
      if (removes) await this.#writer.run('trim', retention)
      if (this.#local) await this.#writer.run('pack', missingPacks(this.#local.database))
    } finally {
      this.#trims--
      this.#restamp()
    }
    return removes
  }

  /** Deleting the files leaves no byte behind in a free page, the log or the index, and needs no room on the disk. */
  async clear(): Promise<void> {
    await this.close()
    for (const file of [...filesOf(this.#path), ...filesOf(this.damagedPath)]) {
      rmSync(file, { force: true, maxRetries: 5 })
    }
    this.#forgetFile()
  }

  async close(): Promise<void> {
    await this.#stopThreads()
    this.#closeHere()
    this.#stamp = null
  }

  /** False if the names no longer lead to the same files. */
  #restamp(): boolean {
    if (!this.#stamp) return true
    const now = stampOf(this.#path)
    if (areSameFiles(this.#stamp, now)) this.#stamp = now
    return this.#stamp === now
  }

  #forgetFile(): void {
    this.#stamp = null
    this.#recovered = false
    this.#isSuspect = false
    this.#lastWrittenId = 0
  }

  async #startAnew(loss: FileLoss): Promise<void> {
    await this.#stopThreads()
    this.#closeHere()
    // The log of a file that is gone would be replayed into the next one.
    if (loss !== 'damaged') for (const file of filesOf(this.#path).slice(0, -1)) rmSync(file, { force: true })
    if (loss !== 'deleted') this.#setAside()
    this.#forgetFile()
    this.#onLoss(loss)
    this.#recover()
  }

  #here(): Writer {
    return this.#local ?? this.#adopt(new Writer(this.#path))
  }

  #adopt(writer: Writer): Writer {
    writer.database.exec('PRAGMA busy_timeout = 0')
    this.#local = writer
    return writer
  }

  #closeHere(): void {
    this.#local?.close()
    this.#local = null
  }

  #recover(): number {
    this.#closeHere()
    const writer = new Writer(this.#path)
    try {
      writer.recover()
      this.#recovered = true
      return (this.#lastWrittenId = writer.lastId())
    } finally {
      this.#adopt(writer)
      this.#stamp = stampOf(this.#path)
    }
  }

  #isLight(rows: StoredRow[]): boolean {
    if (performance.now() - this.#spent.since > 1000) this.#spent = { since: performance.now(), ms: 0 }
    if (rows.length > LIGHT_ROWS || this.#spent.ms > LIGHT_MS_A_SECOND) return false
    return rows.reduce((sum, row) => sum + weightOf(row), 0) <= LIGHT_BYTES
  }

  /** False while another program holds the file. Waiting for that is the thread's job. */
  #tryHere(rows: StoredRow[], durable: boolean): boolean {
    const started = performance.now()
    try {
      this.#here().write(rows, durable)
      return true
    } catch (error) {
      if (/database is locked/.test(messageOf(error))) return false
      throw error
    } finally {
      this.#spent.ms += performance.now() - started
    }
  }

  async #stopThreads(): Promise<void> {
    // A read may start its thread again while the other one is stopping.
    do await Promise.all([this.#writer.stop(), this.reader.stop()])
    while (this.reader.isRunning || this.#writer.isRunning)
  }

  #setAside(): void {
    this.#closeHere()
    for (const file of filesOf(this.damagedPath)) rmSync(file, { force: true })
    for (const file of filesOf(this.#path)) {
      if (existsSync(file)) renameFile(file, this.damagedPath + file.slice(this.#path.length))
    }
  }
}
