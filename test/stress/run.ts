// `npm run stress -- [PATTERN]`: plays each load against a new engine, and prints what it cost a bystander.
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { whole } from '../../bench/gateway/report.ts'
import { ensureBuilt } from '../../scripts/setup/index.js'
import { CASES, FULL_BYTES, play } from './cases.ts'
import { DESKTOP_CASES, playOnDesktop } from './desktop.ts'
import { openStage } from './scene.ts'

const CLI = join(import.meta.dirname, '../../out/main/cli.js')
const CASE_MS = 120_000

/** `STRESS_NODE_FLAGS` goes to the engine, to profile it. */
export async function stress(pattern = '') {
  const stage = await openStage(CLI, process.env.STRESS_NODE_FLAGS?.split(' '))
  const played = []
  console.log('| Load | Outcome | Longest hold-up, CPU ms | Peak memory above idle, MB |\n|---|---|---|---|')
  async function playHeadless(one) {
    const scene = await stage.serve()
    const giveUp = setTimeout(() => void scene.close(), CASE_MS)
    return play(scene, one).finally(() => (clearTimeout(giveUp), scene.close()))
  }
  for (const one of [...DESKTOP_CASES, ...CASES].filter(({ name }) => new RegExp(pattern, 'i').test(name))) {
    const figures = await ('run' in one ? playOnDesktop(one) : playHeadless(one)).catch((error) => ({
      outcomes: [error.message],
      holdUpMs: NaN,
      peakMegabytes: NaN,
    }))
    const isRight = isDeepStrictEqual(figures.outcomes, one.expected)
    played.push({ ...one, ...figures, isRight })
    const outcome = `${isRight ? '' : '**wrong:** '}${figures.outcomes.join(', ').slice(0, 200)}`
    console.log(`| ${one.name} | ${outcome} | ${whole(figures.holdUpMs)} | ${whole(figures.peakMegabytes)} |`)
  }
  await stage.close()
  const messages = played.filter(({ isOneMessage }) => isOneMessage)
  return {
    isRight: played.every(({ isRight }) => isRight),
    holdUpMs: Math.max(...played.map(({ holdUpMs }) => holdUpMs)),
    memoryRatio: (Math.max(...messages.map(({ peakMegabytes }) => peakMegabytes)) * 2 ** 20) / FULL_BYTES,
  }
}

if (import.meta.main) {
  await ensureBuilt()
  process.exitCode = (await stress(process.argv[2])).isRight ? 0 : 1
}
