// The trace as the engine writes it: rows are gathered, redacted and written in batches, and a change's row at once.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Failure, messageOf, reportOf } from '#shared/errors.ts'
import type { Outcome, TraceStatus } from '#shared/trace.ts'
import { BusyMap } from '../../../wire/busy-map.ts'
import type { Host } from '../../host.ts'
import { Notifier } from '../../notifier.ts'
import type { Redactor } from '../../safety/redactor.ts'
import type { Log } from '../log.ts'
import type { Connection } from '../records.ts'
import type { Settings } from '../settings.ts'
import { Backlog } from './backlog.ts'
import type { StoredRow } from './format.ts'
import { Row, type RowQueue, type RowStart, type TraceRow } from './row.ts'
import { type FileLoss, TraceFile } from './trace-file.ts'
import type { JobInput, JobOutput } from './trace-worker.ts'

export type { TraceRow }

const BATCH_MS = 50
/** Past this many, rows are redacted without waiting for the batch, so that the work comes in short pieces. */
const MOST_UNREDACTED = 200
const REDACTING_MS = 5
const RETRY_MS = 2000
const TRIM_EVERY_MS = 600_000
const TRIM_CHECK_MS = 1000

const LOSSES: Record<FileLoss, string> = {
  deleted:
    'trace.db was deleted while Patchbay ran, and the earlier rows with it. A new one is started if the data folder is still there.',
  replaced:
    'trace.db was replaced while Patchbay ran. That file is kept as trace.db.damaged, and new rows go to a new one.',
  damaged: 'trace.db was damaged. It is kept as trace.db.damaged, and new rows go to a new file.',
}

interface CallStart extends RowStart {
  kind: 'call' | 'script' | 'request'
  agent: string
  run: string
  position: number
  project: string | null
  connection: Connection | null
  tool: string
}

interface TraceEvent {
  kind: 'sign-in' | 'settings' | 'tool-change'
  summary: string
  connection?: Connection
  agent?: string
  detail?: unknown
  outcome?: Outcome
}

export class Trace {
  /** Rows were written or removed, or `status` differs. */
  readonly changed = new Notifier()
  /** The file was deleted, replaced or damaged, and a new one was started. The event says so to the person. */
  readonly restarted = new Notifier<string>()
  readonly #redactor: Redactor
  readonly #settings: Settings
  readonly #log: Log
  readonly #file: TraceFile
  readonly #open = new BusyMap<number, Row>()
  readonly #unredacted = new BusyMap<number, Row>()
  readonly #backlog = new Backlog()
  readonly #stopWatching: () => void
  readonly #trimTimer = setInterval(() => void this.trim(), TRIM_EVERY_MS).unref()
  /** Changes that wait to be written together. */
  #durable: { rows: Row[]; written: Promise<void> } | null = null
  #turn: Promise<unknown> = Promise.resolve()
  #timer: NodeJS.Timeout | undefined
  #trimming: Promise<void> = Promise.resolve()
  #isRedactionDue = false
  #trimmedAt = 0
  #lastId = 0
  #fault: string | null = null
  #closed = false

  constructor(parts: { host: Pick<Host, 'places'>; redactor: Redactor; settings: Settings; log: Log }) {
    this.#redactor = parts.redactor
    this.#settings = parts.settings
    this.#log = parts.log
    this.#file = new TraceFile(parts.host.places.trace, (loss) => {
      for (const row of this.#open.values()) this.#queue.add(row)
      this.restarted.notify(LOSSES[loss])
    })
    try {
      this.#lastId = this.#file.open()
    } catch (error) {
      if (error instanceof Failure && error.code === 'newer_data') {
        clearInterval(this.#trimTimer)
        throw error
      }
      // The ids in the file cannot be read now. These are past any that it holds, so no row is overwritten later.
      this.#lastId = Date.now() * 1000
      this.#noteFault(error)
    }
    this.#stopWatching = parts.settings.changed.on(({ before: { preferences: was }, after: { preferences: now } }) => {
      if (now.retentionDays < was.retentionDays || now.retentionMegabytes < was.retentionMegabytes) void this.trim()
    })
    this.#schedule(BATCH_MS)
  }

  /** What `restarted` would have said at the start, when nobody listened yet. */
  get lossAtStart(): string | null {
    return this.#file.wasDamagedAtStart ? LOSSES.damaged : null
  }

  begin(start: CallStart): TraceRow {
    return this.#begin(start)
  }

  note({ detail, outcome = 'ok', ...event }: TraceEvent): void {
    this.#begin({ ...event, arguments: detail }).close({ outcome, change: false })
  }

  /** Resolves once all rows so far are written, or cannot be. */
  async flush(): Promise<void> {
    for (const ids = [...this.#unredacted.keys()].values(); !this.#redactSome(ids);) await nextTurn()
    // Rows that arrive meanwhile are left to the next batch, or this would never end under load.
    for (let left = this.#backlog.size, written = 1; left > 0 && written > 0; left -= written) {
      written = await this.#inTurn(() => this.#writeBatch())
    }
  }

  /** Runs a read on its own thread, with all rows so far in sight. */
  async read<Name extends 'page' | 'entry' | 'overview' | 'export'>(
    name: Name,
    input: JobInput<Name>,
  ): Promise<JobOutput<Name>> {
    await this.flush()
    await this.#check()
    if (this.#closed) throw new Failure('cancelled', 'Patchbay is stopping.')
    return this.#file.reader.run(name, input).catch((error: unknown) => {
      if (reportOf(error).code === 'damaged_data') this.#file.suspect()
      throw error
    })
  }

  status(): TraceStatus {
    const damagedCopy = this.#file.hasDamagedCopy ? this.#file.damagedPath : null
    return { bytes: this.#file.bytes, fault: this.#fault, damagedCopy }
  }

  /** Applies the retention settings now. It also happens by itself. */
  trim(): Promise<void> {
    this.#trimmedAt = Infinity
    this.#trimming = this.#trimming.then(async () => {
      const { retentionDays, retentionMegabytes } = this.#settings.current.preferences
      await this.#check()
      try {
        if (!this.#closed && (await this.#file.trim(retentionDays, retentionMegabytes * 1024 * 1024)))
          this.changed.notify()
      } catch (error) {
        if (reportOf(error).code !== 'cancelled' && !this.#fault)
          this.#log.error('Old rows could not be removed from the trace', error)
      }
      this.#trimmedAt = performance.now()
    })
    return this.#trimming
  }

  /** Calls that are under way keep their rows. */
  async clear(): Promise<void> {
    this.#unredacted.clear()
    this.#backlog.clear()
    await this.#inTurn(() => this.#file.clear())
    for (const row of this.#open.values()) this.#queue.add(row)
    this.note({ kind: 'settings', summary: 'Cleared the trace' })
    await this.flush()
  }

  async close(): Promise<void> {
    if (this.#closed) return
    for (const row of this.#open.values()) row.abandon()
    this.#closed = true
    this.#stopWatching()
    clearInterval(this.#trimTimer)
    clearTimeout(this.#timer)
    await this.flush()
    await this.#inTurn(() => this.#file.close())
  }

  readonly #queue: RowQueue = {
    add: (row) => {
      if (this.#closed) return
      if (row.isClosed) this.#open.delete(row.id)
      this.#unredacted.set(row.id, row)
      if (this.#unredacted.size >= MOST_UNREDACTED) this.#redactSoon()
      this.#schedule(BATCH_MS)
    },
    persist: (row) => {
      if (this.#closed) return Promise.reject(new Failure('cancelled', 'Patchbay is stopping.'))
      this.#durable ??= { rows: [], written: this.#inTurn(() => this.#writeDurable()) }
      this.#durable.rows.push(row)
      return this.#durable.written
    },
  }

  #begin(start: RowStart): Row {
    const row = new Row(++this.#lastId, start, this.#queue)
    this.#open.set(row.id, row)
    this.#queue.add(row)
    return row
  }

  #schedule(delayMs: number): void {
    this.#timer ??= setTimeout(() => void this.#tick(), delayMs)
  }

  async #tick(): Promise<void> {
    // While a slow disk takes its time, new rows still let go of their whole bodies.
    const redacting = setInterval(() => this.#redactSoon(), BATCH_MS)
    await this.flush()
    clearInterval(redacting)
    this.#timer = undefined
    if (this.#closed) return
    if (performance.now() - this.#trimmedAt > TRIM_CHECK_MS || this.#trimmedAt === 0) void this.trim()
    if (this.#backlog.size + this.#unredacted.size > 0) this.#schedule(this.#fault ? RETRY_MS : BATCH_MS)
  }

  /** For a few milliseconds, so that calls are served in between. True once none of these is left. */
  #redactSome(ids: Iterable<number>): boolean {
    // When rows come faster than this, holding on to their whole bodies would cost more than a longer turn does.
    const until = performance.now() + REDACTING_MS * Math.min(1 + this.#unredacted.size / MOST_UNREDACTED, 10)
    for (const id of ids) {
      const row = this.#unredacted.get(id)
      this.#unredacted.delete(id)
      if (row) this.#backlog.put(row.redacted(this.#redactor))
      if (performance.now() > until) return false
    }
    return true
  }

  #redactSoon(): void {
    if (this.#isRedactionDue) return
    this.#isRedactionDue = true
    setImmediate(() => {
      this.#isRedactionDue = false
      if (!this.#redactSome(this.#unredacted.keys())) this.#redactSoon()
    })
  }

  /** A write looks for itself. */
  async #check(): Promise<void> {
    await this.#inTurn(async () => !this.#closed && this.#file.needsCheck && this.#file.check()).catch(
      (error: unknown) => this.#noteFault(error),
    )
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work)
    this.#turn = result.catch(() => undefined)
    return result
  }

  async #writeBatch(): Promise<number> {
    const rows = this.#backlog.batch()
    if (rows.length === 0) return 0
    return this.#write(rows, false).then(
      () => rows.length,
      () => 0,
    )
  }

  /** Ahead of the backlog, so that a change never waits for a queue of reads. */
  async #writeDurable(): Promise<void> {
    const waiting = (this.#durable?.rows ?? []).filter((row) => !row.isClosed)
    this.#durable = null
    const rows = waiting.map((row) => row.redacted(this.#redactor))
    for (const row of waiting) this.#unredacted.delete(row.id)
    for (const row of rows) this.#backlog.put(row)
    await this.#write(rows, true)
  }

  async #write(rows: StoredRow[], durable: boolean): Promise<void> {
    try {
      await this.#file.write(rows, durable, this.#closed)
    } catch (error) {
      throw new Failure('failed', this.#noteFault(error), { cause: error })
    }
    this.#backlog.written(rows)
    this.#fault = null
    const { lost } = this.#backlog
    this.#backlog.lost = 0
    if (lost > 0)
      this.note({ kind: 'settings', summary: `${lost} rows could not be written, and were lost`, outcome: 'error' })
    this.changed.notify()
  }

  #noteFault(error: unknown): string {
    const fault = `The trace cannot be written: ${this.#redactor.text(messageOf(error))}`
    if (fault === this.#fault) return fault
    this.#fault = fault
    this.#log.error(fault)
    this.changed.notify()
    return fault
  }
}
