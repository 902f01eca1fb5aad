// Replaces a file so that a kill, a power cut or a full disk leaves the old one or the new one, whole.
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { writeFileSync as writeAtomically } from 'atomically'
import { draftPathOf } from './drafts.ts'

// The library ends the process on the signal that comes with a file-size limit. Ignored, it is a failed write like any other.
if (process.platform !== 'win32') process.removeAllListeners('SIGXFSZ').on('SIGXFSZ', () => {})

const RENAME_PAUSES_MS = [10, 20, 40, 80, 150, 300, 400]

/** Windows refuses to rename what a virus scanner or the search index has open, which they do after each write. */
export function isBriefRefusal(error: unknown, platform = process.platform): boolean {
  return (
    platform === 'win32' && error instanceof Error && 'code' in error && /^E(PERM|ACCES|BUSY)$/.test(String(error.code))
  )
}

/** For every rename of a file or a folder. It tries again for a second, as the library does in `replaceFile`. */
export function renameFile(from: string, to: string): void {
  for (const pause of RENAME_PAUSES_MS) {
    try {
      return renameSync(from, to)
    } catch (error) {
      if (!isBriefRefusal(error)) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause)
    }
  }
  renameSync(from, to)
}

function flushFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, 'r')
    try {
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
  } catch {
    // Windows and some network disks cannot flush a folder. The file is in place either way.
  }
}

/**
 * The old file stays until a draft beside it has been written, flushed and read back. Links are followed, missing
 * folders are made, and the owner is kept. The file gets `mode`, which is private by default.
 */
export function replaceFile(path: string, data: string | Uint8Array, { mode = 0o600 }: { mode?: number } = {}): void {
  const bytes = Buffer.from(data)
  writeAtomically(path, undefined, {
    mode,
    tmpCreate: draftPathOf,
    // The library does not notice when a disk takes only part of a write, so the draft is filled here.
    tmpCreated(draft) {
      writeFileSync(draft, bytes, { flush: true })
      if (!readFileSync(draft).equals(bytes)) throw new Error('the disk did not keep what was written')
    },
  })
  flushFolder(dirname(path))
}
