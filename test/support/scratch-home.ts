// Runs before every test file, so that nothing under test can find the person's own files or keychain.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { flushCompileCache } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'

const KEPT =
  /^(PATH|PATHEXT|SystemRoot|ComSpec|TEMP|TMP|TMPDIR|LANG|CI|NODE_ENV|NODE_COMPILE_CACHE|ELECTRON_RUN_AS_NODE|SEED|RUNS|VITEST.*)$/i

for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name]
const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'pb-home-')))
Object.assign(process.env, { HOME: home, USERPROFILE: home, PATCHBAY_HOME: join(home, 'data') })

afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }))
// The runner ends a worker with a signal, before Node would save what it compiled.
afterAll(() => flushCompileCache())
