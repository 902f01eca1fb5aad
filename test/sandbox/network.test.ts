import { describe, expect, test } from 'vitest'
import { sandboxScene, site } from './scene.ts'

const FAILED = /^failed/

describe.runIf(process.platform === 'linux')('the network of a sandboxed server', () => {
  test('a new host asks once, a yes lets the waiting requests through, and taking it back holds at once', async () => {
    const { engine, add, nextPrompt, answer } = await sandboxScene()
    const { url, host, requests } = await site()
    const { id, text, change, acquire } = await add()
    const link = await acquire()
    const waiting = Promise.all([text('fetch', { url }), text('fetch', { url }), text('get', { url })])
    expect(await nextPrompt()).toMatchObject({
      kind: 'settings',
      details: [{ value: 'Prying 1' }, { value: host }],
    })
    await text('about')
    expect(engine.prompts.list()).toHaveLength(1)
    expect(requests).toEqual([])
    await answer('accept')
    expect(await waiting).toEqual(['hello', 'hello', 'hello'])
    expect(engine.connections.find(id).sandbox.hosts).toEqual([host])

    change(({ sandbox }) => (sandbox.network = 'none'))
    expect(await text('fetch', { url })).toMatch(FAILED)
    expect(engine.prompts.list()).toEqual([])
    expect(await acquire()).toBe(link)
  })

  test('after a no or no answer it is blocked, listed and traced, and not asked about again', async () => {
    const { engine, add, answer } = await sandboxScene({ limits: { hostPromptMs: 700 } })
    const [refused, ignored] = [await site(), await site()]
    const { text, change, blocked } = await add()
    let asked = 0
    engine.prompts.added.on(() => asked++)
    const waiting = text('fetch', { url: refused.url })
    await answer('deny')
    expect(await waiting).toMatch(FAILED)
    for (const { url } of [ignored, ignored, refused]) expect(await text('fetch', { url })).toMatch(FAILED)

    expect([asked, engine.prompts.list(), refused.requests, ignored.requests]).toEqual([2, [], [], []])
    expect(blocked()).toMatchObject([refused, ignored].map(({ host }) => ({ target: host, count: 2, canAllow: true })))
    const rows = JSON.stringify(await engine.trace.read('page', { selection: {}, limit: 50 }))
    expect(rows.split(`blocked a connection to ${refused.host}`)).toHaveLength(2)

    change(({ sandbox }) => sandbox.hosts.push(refused.host))
    expect(blocked()).toMatchObject([{ target: ignored.host }])
    expect(await text('fetch', { url: `http://localhost:${refused.port}/` })).toBe('hello')
  })
})
