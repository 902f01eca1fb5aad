// Writes redacted rows and their search index, on whichever thread holds the trace for writing.
import type { DatabaseSync, StatementSync } from 'node:sqlite'
import { Failure } from '#shared/errors.ts'
import { transaction } from '../database.ts'
import { IS_OPEN, openForWriting, ROW_COLUMNS, searchable, STOPPED, type StoredRow, valuesOf } from './format.ts'
import { lastSettledPack, packNumberOf, storePack } from './packs.ts'

/** In JSON, `\nword` would be indexed as `nword`. */
const ESCAPED_SPACE = /\\[nrt]/g
/** What nearly every result starts with. Indexed, it would cost time and make `text` match every row. */
const RESULT_OPENING = '{"content":[{"type":"text","text":'
/** The parts of a name such as `updateUserProfile`, which the index takes for one word. */
const NAME_PART = /\b[A-Za-z][a-z]{1,30}(?=[A-Z])|\B[A-Z][a-z]{2,30}/g
/** Split, these would make `error` and `content` match most rows. */
const PROTOCOL_KEY = /"(?:isError|structuredContent|mimeType)":/g

function wordsOf(row: Partial<Record<keyof StoredRow, unknown>>): string {
  const { agent, connection, connectionName, project, tool, summary, message, note, result } = row
  const rest =
    typeof result === 'string' && result.startsWith(RESULT_OPENING) ? result.slice(RESULT_OPENING.length) : result
  const parts = [agent, connection, connectionName, project, tool, summary, message, note, row.arguments, rest]
  const text = parts.join(' ').replaceAll(ESCAPED_SPACE, ' ')
  const nameParts = new Set(text.replaceAll(PROTOCOL_KEY, '').match(NAME_PART))
  return `${searchable(text)} ${[...nameParts].join(' ')}`
}

export class Writer {
  readonly database: DatabaseSync
  readonly #newRow: StatementSync
  readonly #row: StatementSync
  readonly #bodies: StatementSync
  readonly #words: StatementSync
  readonly #dropPack: StatementSync
  #packed = -1

  constructor(path: string) {
    this.database = openForWriting(path)
    try {
      const marks = ROW_COLUMNS.map(() => '?').join()
      // Replacing makes SQLite keep a journal for the statement, which doubles its cost. Most rows are written once.
      this.#newRow = this.database.prepare(`INSERT OR IGNORE INTO rows (${ROW_COLUMNS.join()}) VALUES (${marks})`)
      this.#row = this.database.prepare(`INSERT OR REPLACE INTO rows (${ROW_COLUMNS.join()}) VALUES (${marks})`)
      this.#bodies = this.database.prepare('INSERT OR REPLACE INTO bodies VALUES (?, ?, ?)')
      this.#words = this.database.prepare('INSERT INTO words (rowid, text) VALUES (?, ?)')
      this.#dropPack = this.database.prepare('DELETE FROM packs WHERE number = ?')
    } catch (error) {
      this.database.close()
      throw error
    }
  }

  lastId(): number {
    return Number(this.database.prepare(`SELECT seq FROM sqlite_sequence WHERE name = 'rows'`).get()?.seq ?? 0)
  }

  /** Closes the rows that a crash left open. */
  recover(): void {
    const rows = this.database
      .prepare(`SELECT * FROM rows LEFT JOIN bodies USING (id) WHERE ${IS_OPEN} ORDER BY id`)
      .all()
    if (rows.length === 0) return
    transaction(this.database, () => {
      this.database.prepare(`UPDATE rows SET outcome = 'outcome_unknown', message = ? WHERE ${IS_OPEN}`).run(STOPPED)
      for (const row of rows) this.#words.run(row.id ?? null, wordsOf({ ...row, message: STOPPED }))
    })
  }

  /** All or nothing. With `durable` it returns only once the disk has the rows, power cut or not. */
  write(rows: StoredRow[], durable: boolean): void {
    // The index starts a new segment whenever an id is lower than the one before.
    rows.sort((a, b) => a.id - b.id)
    if (durable) this.database.exec('PRAGMA synchronous = FULL')
    try {
      transaction(this.database, () => {
        for (const row of rows) {
          const values = valuesOf(row)
          if (this.#newRow.run(...values).changes === 0) this.#row.run(...values)
          this.#bodies.run(row.id, row.arguments, row.result)
        }
        for (const number of new Set(rows.map(({ id }) => packNumberOf(id)))) this.#dropPack.run(number)
        // A row is indexed once, when it closes. In a loop of their own, since each statement above flushes the index.
        for (const row of rows) if (row.outcome) this.#words.run(row.id, wordsOf(row))
      })
    } finally {
      if (durable) this.database.exec('PRAGMA synchronous = NORMAL')
    }
    if (!durable) this.#packUpTo(lastSettledPack(rows.at(-1)?.id ?? 0))
  }

  /** Throws unless the file is sound and has had rows up to this id. It reads the whole file. */
  verify(lastId: number): void {
    const isSound = this.database.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok'
    if (!isSound || this.lastId() < lastId) throw new Failure('damaged_data', 'The trace is damaged.')
  }

  #packUpTo(number: number): void {
    if (number <= this.#packed) return
    this.#packed = number
    try {
      storePack(this.database, number)
    } catch {
      // The rows are written, and must not be written twice. The next trim stores what packs are missing.
    }
  }

  close(): void {
    if (this.database.isOpen) this.database.close()
  }
}
