// Times a small call to one server, confined and not, through the built `serve`, and what a sandbox adds to a start.
// Usage: npm run bench:sandbox -- [ROUNDS]
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { codeOf } from '#test/support/agents.ts'
import { openScratchEngine } from '#test/support/scratch-engine.ts'
import { ensureBuilt } from '../scripts/setup/index.js'
import { MACHINE, median, mediansOf } from './figures.ts'
import { byBridge, PASSPHRASE, SERVER, serve } from './gateway/patchbay.ts'
import { commandLineOf, familyOf, memoryOf, stopAll } from './gateway/processes.ts'

const ROUNDS = Number(process.argv[2] ?? 31)
const CALLS = 200
const MOST_RATIO = 1.1
const NAMES = ['plain', 'confined']

async function msOf(work: () => Promise<unknown>) {
  const began = performance.now()
  await work()
  return performance.now() - began
}

/** Each round takes the two in the other order than the last. */
async function interleaved(measure: (index: number) => Promise<number>) {
  const rounds: number[][] = []
  for (let round = 0; round < ROUNDS; round++) {
    const times: number[] = []
    for (const index of round % 2 ? [1, 0] : [0, 1]) times[index] = await measure(index)
    rounds.push(times)
  }
  return { ...mediansOf(rounds), added: median(rounds.map(([plain, confined]) => confined - plain)) }
}

async function prepare(scratch: string) {
  const [folder, home] = [join(scratch, 'data'), join(scratch, 'home')]
  const engine = await openScratchEngine({ folder, home, host: { passphrase: PASSPHRASE } })
  const env = [{ name: 'ELECTRON_RUN_AS_NODE', value: '1' }]
  const ids: string[] = []
  for (const name of NAMES) {
    const transport = { kind: 'stdio', command: process.execPath, args: [SERVER, name], env }
    const draft = ConnectionDraft.parse({ name, transport, sandbox: name === 'confined' ? {} : undefined })
    const { id } = await engine.connections.save(draft)
    const { status, message } = await engine.pool.test(id)
    if (status === 'error') throw new Error(`${name}: ${message}`)
    engine.actions['tools.confirmReads']({ connectionId: id, tools: ['read'] })
    ids.push(id)
  }
  const starts = await interleaved(async (index) => {
    await engine.pool.stop(ids[index])
    return msOf(() => engine.pool.test(ids[index]))
  })
  const agents = [engine.agents.add({ name: 'agent', tools: 'direct' })]
  await engine.close()
  return { folder, home, agents, starts }
}

/** In MB of PSS: the engine alone, and the processes that exist only for the sandbox. */
function weigh(engine: number) {
  const alone = (pid: number) => {
    const children = familyOf(pid).slice(1)
    const below = new Set(children.flatMap((child) => familyOf(child).slice(1)))
    return children.reduce((left, child) => left - (below.has(child) ? 0 : memoryOf(child).pss), memoryOf(pid).pss)
  }
  const extra = familyOf(engine).filter((pid) => /^\S*\/(bwrap|bash|socat)\0/.test(commandLineOf(pid)))
  return { engine: alone(engine), count: extra.length, sandbox: extra.reduce((sum, pid) => sum + alone(pid), 0) }
}

await ensureBuilt()
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'pb-bench-')))
try {
  const prepared = await prepare(scratch)
  const { child } = await serve(prepared)
  const agent = await byBridge(prepared)
  async function call(index: number) {
    const refusal = codeOf(await agent.call(`${NAMES[index]}__read`, { bytes: 100 }))
    if (refusal) throw new Error(`The call to ${NAMES[index]} was refused: ${refusal}`)
  }
  const firstPlain = await msOf(() => call(0))
  const before = weigh(child.pid!)
  const firstConfined = await msOf(() => call(1))
  const after = weigh(child.pid!)
  for (let count = 0; count < 10 * CALLS; count++) await call(count % 2)
  const calls = await interleaved(async (index) => {
    const times: number[] = []
    while (times.length < CALLS) times.push(await msOf(() => call(index)))
    return median(times)
  })
  await agent.close()

  const row = (name: string, [plain, confined]: number[], difference: string) =>
    console.log(`| ${name} | ${Number(plain.toPrecision(3))} | ${Number(confined.toPrecision(3))} | ${difference} |`)
  console.log(`${MACHINE}. Medians of ${ROUNDS} interleaved rounds, in ms.\n`)
  console.log('| | Not confined | Confined | Difference |\n|---|--:|--:|--:|')
  row(`A call for 100 bytes, by the bridge (${CALLS} a round)`, calls.times, `${calls.ratios[0].toFixed(2)}×`)
  row('A start, to its list of tools', prepared.starts.times, `+${prepared.starts.added.toFixed(0)} ms`)
  row('The first call of a new engine (one sample)', [firstPlain, firstConfined], '')
  console.log(`\nEach sandbox adds ${after.count} processes with ${after.sandbox.toFixed(1)} MB (PSS).`)
  console.log(`The first one also adds ${(after.engine - before.engine).toFixed(1)} MB to the engine.`)
  console.log(`A call at most ${MOST_RATIO}× as long: ${calls.ratios[0] <= MOST_RATIO ? 'met' : 'MISSED'}.`)
} finally {
  await stopAll()
  rmSync(scratch, { recursive: true, force: true })
}
