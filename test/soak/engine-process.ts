// What the soaks share: the engine's process, seeded chance, and a look for processes that were left behind.
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { COMPILE_CACHE } from '../support/compile-cache.js'
import { completeSignIn } from '../support/provider-pages.ts'

/** Everything of one soak lies under `root`, whose path also marks its processes. */
export async function startEngineProcess(root: string, limits = {}) {
  const [home, dataFolder] = [join(root, 'home'), join(root, 'data')]
  mkdirSync(home, { recursive: true })
  const env = { PATH: process.env.PATH, HOME: home, ELECTRON_RUN_AS_NODE: '1', NODE_COMPILE_CACHE: COMPILE_CACHE }
  const child = fork(new URL('engine-child.ts', import.meta.url), [JSON.stringify({ root, limits })], {
    env,
    execArgv: ['--expose-gc', '--no-warnings'],
  })
  const waiting = new Map()
  const exited = once(child, 'exit')
  const gone = exited.then(([status, signal]) => Promise.reject(new Error(`The engine ended (${signal ?? status}).`)))
  void gone.catch((error) => waiting.forEach(({ reject }) => reject(error)))
  const [{ url }] = await Promise.race([once(child, 'message'), gone])
  child.on('message', ({ id, result, error, opened }) => {
    if (opened) void completeSignIn(opened)
    else if (error) waiting.get(id).reject(new Error(error))
    else waiting.get(id).resolve(result)
  })

  function request(name: string, input?): Promise<any> {
    const id = waiting.size
    const answer = Promise.withResolvers()
    waiting.set(id, answer)
    child.send({ id, name, input }, (error) => error && answer.reject(error))
    return answer.promise
  }

  return {
    url,
    home,
    dataFolder,
    request,
    save: (draft) => request('connections.save', ConnectionDraft.parse(draft)),
    /** Saves and pins a connection, and confirms its reads. */
    async connect(draft, reads: string[], { signIn = false } = {}) {
      const { id } = await this.save(draft)
      if (signIn) await request('connections.test', { id }).then(() => request('signIn.start', { id }))
      const { status, message } = await request('connections.test', { id })
      if (status !== 'ready') throw new Error(`${draft.name} is ${status}: ${message}`)
      await request('tools.confirmReads', { connectionId: id, tools: reads })
      return id
    },
    async kill() {
      child.kill('SIGKILL')
      await exited
    },
    /** False when it did not end cleanly and by itself. */
    async quit() {
      if (child.connected) child.disconnect()
      const timer = setTimeout(() => child.kill('SIGKILL'), 30_000)
      const [status] = await exited
      clearTimeout(timer)
      return status === 0
    },
  }
}

/** Gives whole numbers below a bound. */
export function chanceFrom(seed: number) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 100_003 })
  let next = 0
  return (bound: number) => numbers[next++ % numbers.length] % bound
}

export function processesUnder(root: string) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n')
  return lines.filter((line) => line.includes(root)).map((line) => Number.parseInt(line))
}

/** Waits for them to go, and then ends those that stayed. */
export async function countLeftovers(root: string) {
  for (let tries = 0; tries < 200 && processesUnder(root).length > 0; tries++) await delay(100)
  const left = processesUnder(root)
  for (const pid of left) process.kill(pid, 'SIGKILL')
  return left.length
}

export function printReport(rows: Record<string, unknown>, faults: string[]) {
  console.log('| Measure | Result |\n|---|---|')
  for (const [name, value] of Object.entries(rows)) console.log(`| ${name} | ${String(value)} |`)
  console.log(faults.length === 0 ? '\nNo faults.' : `\n${faults.length} faults:\n${faults.slice(0, 20).join('\n')}`)
  process.exitCode = faults.length === 0 ? 0 : 1
}
