// Starts the fixture from compiled code. Tests assert on a server's environment, so that cannot name the cache.
import { enableCompileCache, flushCompileCache } from 'node:module'
import { COMPILE_CACHE } from '../support/compile-cache.js'

enableCompileCache(COMPILE_CACHE)
await import('./fixture-stdio.ts')
flushCompileCache()
