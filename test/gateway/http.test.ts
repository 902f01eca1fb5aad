// The HTTP side on the wire: its guard, its sessions and its port.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { type AddressInfo, createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '../support/agents.ts'
import { startScene } from '../support/gateway.ts'

const clientInfo = { name: 'raw', version: '1' }
const INITIALIZE = { method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } }
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
}
const MODERN = { 'MCP-Protocol-Version': '2026-07-28', 'Mcp-Method': 'tools/call', 'Mcp-Name': 'shelf__echo' }

async function send({ gateway, token }, message: object | string, headers = {}, { method = 'POST', path = '' } = {}) {
  const usual = {
    Authorization: `Bearer ${token}`,
    'Content-Type': 'application/json',
    Accept: 'application/json, text/event-stream',
  }
  const all = Object.fromEntries(Object.entries({ ...usual, ...headers }).filter(([, value]) => value !== undefined))
  const body = typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', id: 1, ...message })
  const [response] = await once(
    request(gateway.url + path, { method, headers: all }).end(Buffer.from(body)),
    'response',
  )
  const answer = /^(?:data: )?(\{.*)$/m.exec(await text(response))?.[1]
  const session = { 'Mcp-Session-Id': response.headers['mcp-session-id'] }
  return { status: response.statusCode, answer: answer && JSON.parse(answer), session }
}

test.each([
  [401, 'token is missing', { Authorization: undefined }],
  [401, 'no agent', { Authorization: 'Bearer pbt_wrong' }],
  [403, 'Host', { Host: 'rebound.example' }],
  [403, 'Host', { Host: 'localhost.rebound.example' }],
  [403, 'Origin', { Origin: 'https://page.example' }],
  [403, 'Origin', { Origin: 'http://localhost:3000' }],
  [403, 'Origin', { Origin: 'null' }],
  [415, 'Content-Type', { 'Content-Type': 'text/plain' }],
  [400, 'X-Patchbay-Project', { 'X-Patchbay-Project': 'relative/folder' }],
  [404, 'Session not found', { 'Mcp-Session-Id': 'made-up' }],
])('answers %i and names the cause (%s) for %j, and starts no run', async (status, cause, headers) => {
  const scene = await startScene()
  const refused = await send(scene, INITIALIZE, headers)
  expect(refused).toMatchObject({ status, answer: { error: { message: expect.stringContaining(cause) } } })
  expect(scene.engine.runs.list()).toEqual([])
})

test('refuses what is not a request, and keeps serving', async () => {
  const scene = await startScene({ limits: { messageBytes: 1000 } })
  expect(await send(scene, '{"jsonrpc":')).toMatchObject({ status: 400, answer: { error: { code: -32_700 } } })
  for (const body of ['null', '[]', '7', '{}']) expect((await send(scene, body)).status).toBe(400)
  expect((await send(scene, { method: 'tools/list' })).status).toBe(400)
  expect((await send(scene, INITIALIZE, {}, { path: '/a/b' })).status).toBe(404)
  expect((await send(scene, INITIALIZE, {}, { path: '/typo' })).answer.error.message).toContain('no connection "typo"')
  expect((await send(scene, '', {}, { method: 'GET' })).status).toBe(405)
  expect((await send(scene, '', { 'Content-Length': 10 ** 9 })).status).toBe(413)
  expect(await send(scene, { method: 'prompts/get', params: { name: 'x'.repeat(2000) } })).toMatchObject({
    status: 413,
    answer: { id: 1, error: { data: { 'patchbay/code': 'too_large' } } },
  })
  expect((await send(scene, INITIALIZE, { Accept: 'text/html' })).status).toBe(406)
  expect(scene.engine.runs.list()).toEqual([])
  expect((await send(scene, INITIALIZE)).status).toBe(200)
})

test('reads a project with other letters as UTF-8 or percent-encoded', async () => {
  const scene = await startScene()
  for (const spelling of [Buffer.from(resolve('/书/é')).toString('latin1'), encodeURIComponent(resolve('/书/é'))]) {
    await send(scene, INITIALIZE, { 'X-Patchbay-Project': spelling })
  }
  expect(scene.engine.runs.list().map(({ project }) => project)).toEqual([resolve('/书/é'), resolve('/书/é')])
})

test('a session serves only its own token and endpoint, and a new token ends it', async () => {
  const scene = await startScene()
  const { agents, runs, host } = scene.engine
  await scene.addLibrary('shelf')
  const { session } = await send(scene, INITIALIZE)
  const ping = async (token: string, path = '') =>
    (await send({ ...scene, token }, { method: 'ping' }, session, { path })).status

  expect(await ping(agents.add({ name: 'Other' }).token)).toBe(404)
  expect(await ping(scene.token, '/shelf')).toBe(404)
  expect(await ping(scene.token)).toBe(200)
  expect(readFileSync(host.places.settings, 'utf8')).not.toContain(scene.token)
  const { token } = agents.replaceToken('tester')
  expect([await ping(scene.token), await ping(token)]).toEqual([401, 404])
  expect(runs.list()).toEqual([])
})

test.each(['2025', '2026'] as const)(
  'a %s call that is streaming gets an answer when its run is cut off',
  async (era) => {
    const scene = await startScene()
    await scene.addLibrary('shelf')
    async function cutOff(token: string, cut: () => unknown) {
      const agent = await scene.attach({ via: 'http', era, token })
      return textOf(await agent.call('shelf__wait', {}, { onprogress: cut }))
    }
    expect(await cutOff(scene.token, () => scene.engine.agents.remove('tester'))).toContain('removed this agent')
    const { token } = scene.engine.agents.add({ name: 'Other' })
    expect(await cutOff(token, () => scene.gateway.close())).toContain('shutting down')
  },
)

test('past the limit a new session is refused, until one is closed', async () => {
  const scene = await startScene({ limits: { sessionsPerAgent: 2 } })
  const [first] = [await send(scene, INITIALIZE), await send(scene, INITIALIZE)]
  expect((await send(scene, INITIALIZE)).status).toBe(429)
  expect((await send(scene, { method: 'ping' }, first.session)).status).toBe(200)
  expect((await send({ ...scene, ...scene.engine.agents.add({ name: 'Other' }) }, INITIALIZE)).status).toBe(200)
  await send(scene, '', first.session, { method: 'DELETE' })
  expect((await send(scene, INITIALIZE)).status).toBe(200)
})

test('abandoned runs expire, but not one with a call open, nor a session that the person ended', async () => {
  const scene = await startScene({ limits: { idleSessionMs: 1000 } })
  const { runs } = scene.engine
  const library = await scene.addLibrary('shelf')
  const release = Promise.withResolvers<void>()
  library.held.set('wait', release.promise)
  const waiting = (await scene.attach({ via: 'http', project: resolve('/busy') })).call('shelf__wait')
  runs.started.on((run) => run.project === resolve('/ended') && setImmediate(() => runs.end(run.id)))
  const ended = await send(scene, INITIALIZE, { 'X-Patchbay-Project': resolve('/ended') })
  const abandoned = await send(scene, INITIALIZE)
  await send(scene, { method: 'tools/call', params: { name: 'shelf__echo', _meta: ENVELOPE } }, MODERN)

  await expect.poll(() => runs.list().map(({ project }) => project)).toEqual([resolve('/busy')])
  expect((await send(scene, { method: 'ping' }, abandoned.session)).status).toBe(404)
  const { answer } = await send(scene, { method: 'tools/call', params: { name: 'shelf__echo' } }, ended.session)
  expect(answer.result._meta).toEqual({ 'patchbay/code': 'run_ended' })
  release.resolve()
  expect(textOf(await waiting)).toBe('waited')
})

test('the short path for calls answers as the SDK does, and lets through nothing that the SDK refuses', async () => {
  const scene = await startScene()
  const library = await scene.addLibrary('shelf')
  const { session } = await send(scene, INITIALIZE)
  const call = (params: object, headers: object) =>
    send(scene, { method: 'tools/call', params: { name: 'shelf__echo', ...params } }, headers)

  for (const name of ['shelf__echo', 'shelf__numbers', 'shelf__fail', 'shelf__missing']) {
    for (const [params, headers] of [
      [{ name }, session],
      [
        { name, _meta: ENVELOPE },
        { ...MODERN, 'Mcp-Name': name },
      ],
    ]) {
      // A field that the short path does not know sends a call to the SDK.
      expect((await call(params, headers)).answer).toEqual((await call({ ...params, unusual: 1 }, headers)).answer)
    }
  }

  library.seen.length = 0
  const _meta = ENVELOPE
  for (const [params, headers] of [
    [{ _meta }, { ...MODERN, 'Mcp-Name': 'shelf__write' }],
    [{ _meta }, { ...MODERN, 'Mcp-Name': undefined }],
    [{ _meta }, { ...MODERN, 'Mcp-Method': 'tools/list' }],
    [{ _meta }, { ...MODERN, 'MCP-Protocol-Version': '2025-11-25' }],
    [{ _meta: { ..._meta, 'io.modelcontextprotocol/clientCapabilities': 7 } }, MODERN],
    [{ _meta: { ..._meta, 'io.modelcontextprotocol/clientInfo': null } }, MODERN],
    [{ _meta, arguments: [] }, MODERN],
    [{}, { ...session, ...MODERN }],
    [{}, { ...session, 'MCP-Protocol-Version': '1999-01-01' }],
    [{}, { ...session, Accept: 'text/html' }],
    [{ name: 7 }, session],
    [{ arguments: 'text' }, session],
  ]) {
    expect((await call(params, headers)).answer, JSON.stringify([params, headers])).toHaveProperty('error')
  }
  expect(library.seen).toEqual([])
})

test('a taken port is shown, the bridge works anyway, and HTTP follows the preference', async () => {
  const scene = await startScene()
  const { engine, gateway } = scene
  await scene.addLibrary('shelf')
  const other = createServer().listen(0, '127.0.0.1')
  onTestFinished(() => void other.close())
  await once(other, 'listening')
  const { port } = other.address() as AddressInfo

  engine.actions['preferences.set']({ gatewayPort: port })
  await expect.poll(() => engine.state().gateway.problem).toContain(`Port ${port} is taken`)
  expect(gateway.url).toBeNull()
  expect(textOf(await (await scene.attach({ via: 'bridge' })).call('shelf__echo'))).toBe('{}')

  engine.actions['preferences.set']({ gatewayPort: 0 })
  await expect.poll(() => engine.state().gateway.problem).toBeNull()
  expect((await send(scene, INITIALIZE)).status).toBe(200)
})

test('null stands for what is left out, and an agent that accepts anything is served', async () => {
  const scene = await startScene()
  await scene.addLibrary('shelf')
  const { session, status } = await send(scene, INITIALIZE, { Accept: '*/*' })
  expect(status).toBe(200)
  const ask = async (method: string, params) =>
    (await send(scene, { method, params }, { ...session, Accept: undefined })).answer.result
  expect((await ask('tools/list', null)).tools).not.toEqual([])
  expect(textOf(await ask('tools/call', { name: 'shelf__echo', arguments: null, _meta: null }))).toBe('{}')
  expect(textOf(await ask('tools/call', { name: 'shelf__echo', arguments: { due: null } }))).toBe('{"due":null}')
})
