// Keeps each connection's pins, and the protocol era of its server, in SQLite.
import { existsSync, rmSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import { Failure } from '#shared/errors.ts'
import { renameFile } from '../storage/replace-file.ts'
import { openDatabase, sqliteCodeOf, transaction } from '../storage/database.ts'
import { DEFINITIONS } from '../storage/formats.ts'
import { keepUnreadable, type Unreadable } from '../storage/unreadable.ts'

type Table = 'pins' | 'eras'

/** SQLite's result codes for a file that no longer holds our tables: ERROR, CORRUPT, NOTADB, and a moved or short file. */
const LOST_FILE = new Set([1, 11, 26, 1032, 522])

function open(path: string): DatabaseSync {
  // Pins seldom change, and a WAL could not even be read while the disk is full.
  return openDatabase(path, DEFINITIONS, '', 'DELETE')
}

export class PinStore {
  /** There was no file, or an empty one, at the start. */
  readonly isNew: boolean
  readonly #path: string
  readonly #folder: string
  readonly #rescue: () => Iterable<[string, string]>
  #database: DatabaseSync
  #isClosed = false
  /** By connection. Such a row is not replaced or removed until it has its copy. */
  readonly #unreadable = new Map<string, Unreadable>()

  /** If the file is deleted or damaged while it is open, a new one is filled with the pins that `rescue` gives. */
  constructor(path: string, rescue: () => Iterable<[string, string]>) {
    this.#path = path
    this.#folder = dirname(path)
    this.#rescue = rescue
    this.isNew = !statSync(path, { throwIfNoEntry: false })?.size
    try {
      this.#database = open(path)
    } catch (error) {
      if (!(error instanceof Failure) || error.code !== 'damaged_data') throw error
      const remedy = 'Restore it, or move it aside: each server’s tools then wait for your review.'
      throw new Failure(error.code, `${error.message} ${remedy}`, { cause: error })
    }
  }

  read(table: Table, connectionId: string): unknown {
    const json = this.#textOf(table, connectionId)
    return json === undefined ? undefined : JSON.parse(json)
  }

  /** Keeps a copy of a connection's pins, which do not parse. */
  keepUnreadable(connectionId: string, label: string): void {
    const content = this.#textOf('pins', connectionId)
    if (content !== undefined) this.#unreadable.set(connectionId, { section: 'pins', label, content })
    this.#saveCopy(connectionId)
  }

  write(table: Table, connectionId: string, json: string): void {
    this.#saveCopy(connectionId)
    this.#use(() => this.#insert(table, connectionId, json))
  }

  remove(connectionId: string): void {
    this.#saveCopy(connectionId)
    for (const table of ['pins', 'eras']) {
      this.#use(() => this.#database.prepare(`DELETE FROM ${table} WHERE connection = ?`).run(connectionId))
    }
  }

  /** The last chance to write anew a file that was lost. */
  check(): void {
    this.#use(() => this.#database.prepare('SELECT sum(length(json)) FROM pins').get())
  }

  close(): void {
    this.#isClosed = true
    if (this.#database.isOpen) this.#database.close()
  }

  #insert(table: Table, connectionId: string, json: string): void {
    const statement = this.#database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (?, ?)`)
    statement.run(connectionId, json)
  }

  #use<Result>(work: () => Result): Result {
    if (this.#isClosed) throw new Error('The pins are closed.')
    try {
      // An open file that was deleted can still be read.
      if (existsSync(this.#path)) return work()
    } catch (error) {
      if (!LOST_FILE.has(sqliteCodeOf(error))) throw error
    }
    this.#startAnew()
    return work()
  }

  #startAnew(): void {
    if (this.#database.isOpen) this.#database.close()
    if (statSync(this.#path, { throwIfNoEntry: false })?.size) renameFile(this.#path, `${this.#path}.damaged`)
    rmSync(`${this.#path}-journal`, { force: true })
    this.#database = open(this.#path)
    transaction(this.#database, () => {
      for (const [connectionId, json] of this.#rescue()) this.#insert('pins', connectionId, json)
    })
  }

  #textOf(table: Table, connectionId: string): string | undefined {
    const query = `SELECT json FROM ${table} WHERE connection = ?`
    const row = this.#use(() => this.#database.prepare(query).get(connectionId))
    return row && String(row.json)
  }

  #saveCopy(connectionId: string): void {
    const record = this.#unreadable.get(connectionId)
    if (record) keepUnreadable(this.#folder, record)
    this.#unreadable.delete(connectionId)
  }
}
