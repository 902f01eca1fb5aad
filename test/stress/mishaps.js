// Loaded into the engine before Patchbay is. A signal then brings about what a test cannot cause from outside.
const JUMP_MS = 60 * 86_400_000
const realNow = Date.now

process.on('SIGUSR2', () => {
  Date.now = () => realNow() + JUMP_MS
  setTimeout(() => (Date.now = realNow), 3000).unref()
})

process.on('SIGURG', () => {
  throw new Error('Nothing catches this.')
})
