// Reads another program's config file, and replaces it without harming it or racing its owner.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, resolve } from 'node:path'
import { lock } from 'proper-lockfile'
import { Failure, messageOf } from '#shared/errors.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import { replaceFile } from '../../storage/replace-file.ts'

const MEGABYTE = 1024 * 1024
/** This large, because Claude Code keeps its history in the file that holds its servers. */
export const CONFIG_BYTES = 64 * MEGABYTE

const CAUSES: Record<string, string> = {
  EACCES: 'permission was denied',
  EPERM: 'permission was denied',
  EROFS: 'it is on a read-only disk',
  ENOSPC: 'the disk is full',
  ELOOP: 'it is a link that leads back to itself',
  ELOCKED: 'its program has held its lock for too long, so try again',
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}

export function causeOf(error: unknown): string {
  if (error instanceof RangeError) return 'it is nested too deeply'
  return CAUSES[codeOf(error)] ?? messageOf(error)
}

/** Null if there is no such file. */
export function readBytes(path: string, limit = CONFIG_BYTES): Buffer | null {
  if (!mayLookAt(path, [path])) throw new Failure('invalid', 'it leads to a network share or a device')
  let file: number
  try {
    // Opening a named pipe would otherwise wait for ever.
    file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error))) return null
    throw error
  }
  try {
    const stats = fs.fstatSync(file)
    if (!stats.isFile())
      throw new Failure('invalid', stats.isDirectory() ? 'it is a folder' : 'it is not a regular file')
    if (stats.size > limit) throw new Failure('invalid', `it is too large: the limit is ${limit / MEGABYTE} MB`)
    return fs.readFileSync(file)
  } finally {
    fs.closeSync(file)
  }
}

export function hashOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex')
}

/** Where a link leads, even if nothing is there yet. */
function targetOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path)
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
  return isLink ? targetOf(resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path))) : path
}

/** Throws if the file is read-only, which the rename that replaces it would get past. */
export function checkWritable(path: string): void {
  const stats = fs.statSync(path, { throwIfNoEntry: false })
  if (stats && (stats.mode & 0o200) === 0) throw new Failure('invalid', 'it is read-only')
}

function write(path: string, bytes: Buffer | null): void {
  const target = targetOf(path)
  if (!bytes) return fs.rmSync(target, { force: true })
  checkWritable(target)
  const stats = fs.statSync(target, { throwIfNoEntry: false })
  // A rename would leave the file's hard links with the old content.
  if (stats && stats.nlink > 1) return fs.writeFileSync(target, bytes)
  replaceFile(target, bytes, { mode: stats ? stats.mode & 0o7777 : 0o600 })
}

// Claude Code and Cline both treat a lock as abandoned after ten seconds.
const LOCK = {
  realpath: false,
  stale: 10_000,
  retries: { retries: 150, factor: 1, minTimeout: 100 },
  onCompromised() {},
}
const ATTEMPTS = 5

/** Runs `work`, and says in any error that the file was left as it is, and why. */
export async function withFileInErrors<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    const code = error instanceof Failure ? error.code : 'failed'
    throw new Failure(code, `${path} was left as it is: ${causeOf(error).replace(/\.$/, '')}.`, { cause: error })
  }
}

/** `edit` gives the new bytes, or null to delete the file. It runs again if the file changed while it was at work. */
export function changeFile(path: string, locks: boolean, edit: (bytes: Buffer | null) => Buffer | null): Promise<void> {
  const isSame = (one: Buffer | null, other: Buffer | null) => (one && other ? one.equals(other) : one === other)
  return withFileInErrors(path, async () => {
    const release = locks && fs.existsSync(dirname(path)) ? await lock(path, LOCK) : undefined
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const bytes = readBytes(path)
        const edited = edit(bytes)
        if (isSame(bytes, edited)) return
        if (isSame(bytes, readBytes(path))) return write(path, edited)
      }
      throw new Failure('conflict', 'another program keeps writing it, so close that program and try again')
    } finally {
      await release?.().catch(() => {})
    }
  })
}
