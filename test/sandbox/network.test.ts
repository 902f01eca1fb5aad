import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { plant, sandboxScene, site } from './scene.ts'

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
      connectionName: 'Prying 1',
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

    expect(await text('fetch', { url: `http://localhost:${refused.port}/` })).toMatch(FAILED)
    expect(asked).toBe(2)

    change(({ sandbox }) => sandbox.hosts.push(refused.host))
    expect(blocked()).toMatchObject([{ target: ignored.host }])
    expect(await text('fetch', { url: `http://localhost:${refused.port}/` })).toBe('hello')
  })

  test('the system’s Node reaches an accepted host whatever its age, and so does a program that knows no proxy', async () => {
    const { add } = await sandboxScene()
    const [{ url, host, port }, other] = [await site(), await site()]
    const { text } = await add({ hosts: [host] }, { command: 'node' })
    expect([await text('fetch', { url }), await text('get', { url })]).toEqual(['hello', 'hello'])
    expect(await text('connect', { host: '127.0.0.1', port })).toContain('200 OK')
    expect(await text('connect', { host: '127.0.0.1', port: other.port })).toMatch(FAILED)
  })

  test('an accepted host is reached through the person’s own proxy, which the server is not told of', async () => {
    const upstream = await site()
    const { add } = await sandboxScene({ env: { HTTP_PROXY: `http://me:secret@${upstream.host}` } })
    const { text, about } = await add({ hosts: ['site.invalid'] })
    expect(await text('get', { url: 'http://site.invalid/page' })).toBe('hello')
    expect(upstream.requests).toEqual(['http://site.invalid/page'])
    expect(JSON.stringify(await about())).not.toContain('secret')
  })

  test('npx downloads from the person’s registry without a prompt, and nothing can be sent there', async () => {
    const { engine, home, script, add } = await sandboxScene()
    const manifest = { name: 'prying', version: '1.0.0', bin: 'server.mjs' }
    plant(join(home, 'package/package.json'), JSON.stringify(manifest))
    plant(join(home, 'package/server.mjs'), `#!/usr/bin/env node\n${readFileSync(script, 'utf8')}`, 0o755)
    const tarball = execFileSync('tar', ['-cz', '-C', home, 'package'])
    const seen = []
    const registry = await site(({ url, method, headers }, response) => {
      seen.push([method, headers.authorization])
      const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}prying/-/prying-1.0.0.tgz` } } }
      response.end(
        url.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'prying', 'dist-tags': { latest: '1.0.0' }, versions }),
      )
    })
    plant(join(home, '.npmrc'), `registry=${registry.url}\n//${registry.host}/:_authToken=secret`)

    const { id, text, about, change } = await add({}, { command: 'npx', whole: ['-y', 'prying'] })
    const { env } = await about()
    expect(await text('proxied', { url: `${env.npm_config_registry}prying`, method: 'PUT' })).toBe('403')
    expect(new Set(seen.map(String))).toEqual(new Set(['GET,']))
    expect(engine.prompts.list()).toEqual([])

    seen.length = 0
    change(({ sandbox }) => (sandbox.network = 'none'))
    await engine.pool.stop(id)
    expect(await text('proxied', { url: `${env.npm_config_registry}prying`, method: 'GET' })).toBe('403')
    expect(seen).toEqual([])
  })
})
