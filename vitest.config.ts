import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import { PORTABLE } from './test/portable.ts'
import { COMPILE_CACHE } from './test/support/compile-cache.js'

process.env.NODE_COMPILE_CACHE = COMPILE_CACHE

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'portable' ? PORTABLE : ['src/**/*.test.ts', 'test/**/*.test.ts'],
    setupFiles: ['test/support/scratch-home.ts'],
    execArgv: ['--disable-warning=ExperimentalWarning'],
    // Node loads these itself, as it does in the product, and from its compile cache. So `vi.mock` cannot reach them.
    server: { deps: { external: [/\/(src\/(main|shared)|test\/(servers|model))\/.*(?<!\.test)\.ts$/] } },
    // The default on two cores is one, and tests wait for disks, timers and other processes.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 20 } },
  },
}))
