// Redacted rows that wait for the disk. It is bounded: when the disk stays full, the oldest reads go first.
import { BusyMap } from '../../../wire/busy-map.ts'
import type { StoredRow } from './format.ts'
import { weightOf } from './trace-file.ts'

const MOST_BYTES = 24 * 1024 * 1024
/** One batch is one transaction, and a change may have to wait for it. */
const BATCH_BYTES = 1024 * 1024

export class Backlog {
  /** Rows that were dropped for good. */
  lost = 0
  readonly #rows = new BusyMap<number, StoredRow>()
  #bytes = 0

  get size(): number {
    return this.#rows.size
  }

  /** Replaces an earlier state of the same row. */
  put(row: StoredRow): void {
    this.#remove(row.id)
    this.#rows.set(row.id, row)
    this.#bytes += weightOf(row)
    if (this.#bytes > MOST_BYTES) this.#shed()
  }

  /** The next rows to write. They stay here until `written` is told of them. */
  batch(): StoredRow[] {
    const rows: StoredRow[] = []
    let bytes = 0
    for (const row of this.#rows.values()) {
      rows.push(row)
      if ((bytes += weightOf(row)) >= BATCH_BYTES) break
    }
    return rows
  }

  written(rows: StoredRow[]): void {
    for (const row of rows) if (this.#rows.get(row.id) === row) this.#remove(row.id)
  }

  clear(): void {
    this.#rows.clear()
    this.#bytes = 0
    this.lost = 0
  }

  #remove(id: number): void {
    const row = this.#rows.get(id)
    if (row) this.#bytes -= weightOf(row)
    this.#rows.delete(id)
  }

  #shed(): void {
    for (const changesToo of [false, true]) {
      for (const row of this.#rows.values()) {
        if (this.#bytes <= MOST_BYTES * 0.9) return
        if (row.change && !changesToo) continue
        this.#remove(row.id)
        // An open row comes again when it closes.
        if (row.outcome) this.lost++
      }
    }
  }
}
