// Makes small calls all through a load, and takes what the load cost them and the engine. It needs Linux's /proc.
import { readFileSync, writeFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'

export const statusMegabytes = (pid: number, field: string) =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024

/** Throws if a call of the bystander's fails. The hold-up is the main thread's CPU time during the worst one. */
export async function watchBeside<Result>(pid: number, call: () => Promise<string>, load: () => Promise<Result>) {
  const cpuMs = () => Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6
  const idle = statusMegabytes(pid, 'VmRSS')
  writeFileSync(`/proc/${pid}/clear_refs`, '5')
  let [holdUpMs, calls, until] = [0, 0, Infinity]
  async function keepCalling() {
    for (; performance.now() < until; calls++) {
      const before = cpuMs()
      const outcome = await call()
      if (outcome !== 'ok') throw new Error(`The bystander's call failed: ${outcome}`)
      holdUpMs = Math.max(holdUpMs, cpuMs() - before)
      await delay(1)
    }
  }
  // The trace's rows are written a moment after their calls.
  const [result] = await Promise.all([load().finally(() => (until = performance.now() + 300)), keepCalling()])
  return { result, holdUpMs, calls, peakMegabytes: statusMegabytes(pid, 'VmHWM') - idle }
}
