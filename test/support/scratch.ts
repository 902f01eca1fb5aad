// Folders that last for one test.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

export function scratchFolder() {
  // The system's folder for these lies behind a link on macOS, and may have a short name on Windows.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'pb-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}
