// Polls a few files for changes. Unlike the system's file events, polling also works for missing files and for links.
import { statSync } from 'node:fs'
import { lookCheck } from '../../../system/disk-walk.ts'

const POLL_MS = 500

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : 'missing'
  } catch {
    return 'unreadable'
  }
}

/**
 * Call it before reading the files, so that no edit is missed. `fs.watchFile` would not do, as it takes its first
 * reading some time after the call. Returns the function that stops it.
 */
export function watchFiles(paths: readonly string[], onChange: () => void): () => void {
  const stamps = () => paths.filter(lookCheck(paths)).map(stampOf).join(' ')
  let seen = stamps()
  const timer = setInterval(() => {
    const before = seen
    seen = stamps()
    if (seen !== before) onChange()
  }, POLL_MS).unref()
  return () => clearInterval(timer)
}
