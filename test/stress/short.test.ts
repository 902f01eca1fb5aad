// The short form of `npm run stress`: one engine, and one load of each kind. It checks outcomes, and times nothing.
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { BUILT_CLI } from '../support/built-cli.ts'
import { CASES, play } from './cases.ts'
import { openStage } from './scene.ts'

const CHOSEN =
  /result with (text full of secrets|30 MiB of \{\})|call with 30 MiB of small|paths|until one|unread, by bridge|stray lines/

describe.runIf(process.platform === 'linux')('under a 1 GB heap, a bystander is answered throughout', () => {
  let stage, scene
  beforeAll(async () => {
    stage = await openStage(BUILT_CLI)
    scene = await stage.serve()
  })
  afterAll(async () => {
    await scene?.close()
    await stage?.close()
  })

  test.for(CASES.filter(({ name }) => CHOSEN.test(name)))('$name', { timeout: 180_000 }, async (one) => {
    const { outcomes, calls } = await play(scene, one)
    expect(outcomes).toEqual(one.expected)
    expect(calls).toBeGreaterThan(0)
  })
})
