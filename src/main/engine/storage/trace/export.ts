// Rows as lines of JSON, or of CSV that a spreadsheet takes as text only.
import { randomUUID } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { rm } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { stringify } from 'csv-stringify/sync'
import { Failure, messageOf } from '#shared/errors.ts'
import { CUT_MARK, type ExportFormat, TraceEntry, type TraceFilter } from '#shared/trace.ts'
import { renameFile } from '../replace-file.ts'
import { readEntries } from './reader.ts'

/** A new column goes last, so that the others keep their places. */
const COLUMNS = ['id', 'time', ...TraceEntry.omit({ id: true, at: true, flow: true }).keyof().options, 'flow'] as const
/** Excel holds 32,767 characters in a cell, and spills the rest into rows of their own. */
const LONGEST_CELL = 32_000
const FORMULA = /^[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n]/u
/** Where a spreadsheet splits on `;` or tabs, it misreads the quotes, and a cell starts after each of these. */
const INNER_FORMULA = /([;\t\r\n][ "]{0,8})(?=[=+\-@])/g
/** JSON leaves these as they are, but terminals and some readers of lines act on them. */
const ACTIVE = /[\u007F-\u009F\u2028\u2029\u202A-\u202E\u2066-\u2069]/g

function cellOf(value: unknown): string | number {
  if (typeof value === 'number') return value
  const whole = typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value)
  const text = whole.replaceAll(/[^\P{Cc}\t\r\n]/gu, '\uFFFD').replaceAll(INNER_FORMULA, "$1'")
  const cell = text.length > LONGEST_CELL ? text.slice(0, LONGEST_CELL) + CUT_MARK : text
  return FORMULA.test(cell) ? `'${cell}` : cell
}

function csvLine(cells: readonly unknown[]): string {
  return stringify([cells.map(cellOf)], { record_delimiter: 'windows', quoted_string: true })
}

export function headerOf(format: ExportFormat): string {
  // Without the byte order mark, Excel reads UTF-8 as the machine's old code page.
  return format === 'csv' ? `\uFEFF${csvLine(COLUMNS)}` : ''
}

export function lineOf({ id, at, ...rest }: TraceEntry, format: ExportFormat): string {
  const row = { id, time: new Date(at).toISOString(), ...rest }
  if (format === 'csv') return csvLine(COLUMNS.map((column) => row[column]))
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return `${JSON.stringify(row).replaceAll(ACTIVE, escape)}\n`
}

export interface Export {
  filter: TraceFilter
  format: ExportFormat
  to: string
}

/**
 * A file that is already at `to` is replaced only by a whole export. Resolves to the number of rows.
 * It does not use `replaceFile`, which needs all of the content in memory: a trace can be gigabytes long.
 */
export async function exportRows(path: string, { filter, format, to }: Export, signal: AbortSignal): Promise<number> {
  const partial = `${to}.${randomUUID().slice(0, 8)}.partial`
  let rows = 0
  function* lines(): Generator<string> {
    yield headerOf(format)
    for (const entry of readEntries(path, filter)) {
      rows++
      yield lineOf(entry, format)
    }
  }
  try {
    await pipeline(lines(), createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }), { signal })
    renameFile(partial, to)
    return rows
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined)
    throw new Failure('failed', `The trace could not be exported to ${to}: ${messageOf(error).replaceAll(partial, to)}`)
  }
}
