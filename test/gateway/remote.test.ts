// Agents that run elsewhere, connected with the very commands and configs that Patchbay gives.
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync } from 'node:fs'
import { request } from 'node:http'
import { connect } from 'node:net'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { remoteWays } from '#main/engine/clients/wiring/remote-ways.ts'
import { linesOf, stdioFixture } from '#test/servers/fixture.ts'
import { attachAgent, codeOf, textOf } from '#test/support/agents.ts'
import { commandLine } from '#test/support/cli.ts'
import { startScene } from '#test/support/gateway.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { freePort, startSshd } from '#test/support/sshd.ts'

const entryOf = (config, token = '') => JSON.parse(config.replace('<token>', token)).mcpServers.patchbay

async function attachBy({ url, headers, command, args, env }, how = {}, before = []) {
  // The words that `attachAgent` adds for a bridge become the unused arguments of `sh -c`.
  const agent = await attachAgent(
    url
      ? { url, token: headers.Authorization.split(' ')[1], ...how }
      : { agent: '', dataFolder: scratchFolder(), command: [...before, command, ...args], env, ...how },
  )
  onTestFinished(() => agent.close().catch(() => {}))
  return agent
}

/** Its data folder's name needs quoting for the shell, for ssh and for Docker. */
async function startRemoteScene() {
  const folder = join(scratchFolder(), `it's 5%d: a,"b"`)
  const writes = join(scratchFolder(), 'writes')
  const scene = await startScene({ folder })
  await scene.connect('notes', stdioFixture({ writes }))
  const { engine, gateway } = scene
  async function asked() {
    await expect.poll(() => engine.prompts.list()).toHaveLength(1)
    return engine.prompts.list()[0]
  }
  function add(remote) {
    const { id, token } = engine.actions['agents.add']({ name: 'Far', tools: 'direct', remote })
    return { id, token, ways: engine.actions['agents.remoteWays']({ id, url: gateway.url }) }
  }
  async function approveWrite(agent, words) {
    const call = agent.call('notes__write', { text: words })
    await engine.prompts.answer({ id: (await asked()).id, answer: 'once' })
    expect(codeOf(await call)).toBeUndefined()
    expect(linesOf(writes).at(-1)).toBe(words)
  }
  return { ...scene, asked, add, approveWrite, written: () => linesOf(writes) }
}

/** Each listening TCP socket, from the kernel's own tables. */
function listeners() {
  const rows = ['tcp', 'tcp6'].flatMap((name) => linesOf(`/proc/net/${name}`).map((line) => line.trim().split(/\s+/)))
  return rows
    .filter((row) => row[3] === '0A')
    .map((row) => ({ address: row[1].split(':')[0], port: Number.parseInt(row[1].split(':')[1], 16), inode: row[9] }))
}

function listenersOf(pid) {
  const files = readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)
  const open = files.filter((file) => existsSync(file)).map((file) => readlinkSync(file))
  return listeners().filter(({ inode }) => open.includes(`socket:[${inode}]`))
}

const LOOPBACK = '0100007F'

describe.runIf(process.platform === 'linux')('with real programs', () => {
  test('over SSH, by port and by socket: a call is approved, a dropped tunnel withdraws its prompt, and all is on loopback', async () => {
    const [{ engine, asked, approveWrite, written }, sshd, port] = await Promise.all([
      startRemoteScene(),
      startSshd(),
      freePort(),
    ])
    const cli = commandLine({ PATCHBAY_HOME: engine.folder })
    const adding = cli.ok('agent', 'add', 'far', '--ssh', 'devbox', '--remote-port', String(port), '--tools', 'direct')
    const consent = await asked()
    expect(consent.details).toContainEqual({ label: 'Runs', value: 'On devbox, over SSH' })
    await engine.prompts.answer({ id: consent.id, answer: 'accept' })
    const printed = await adding
    const [byPort, bySocket] = printed.match(/^ssh .*/gm)
    const [http, relay] = printed.match(/^\{$[^]*?^\}$/gm).map((config) => entryOf(config))
    const farSocket = join(sshd.farHome, '.patchbay-far.sock')
    const isOpen = (where) => once(connect(where).end(), 'connect').then(() => true, String)

    // The socket comes twice, since the second tunnel finds the one that the first left.
    for (const [line, entry, era] of [
      [byPort, http, '2025'],
      [byPort, http, '2026'],
      [bySocket, relay, '2025'],
      [bySocket, relay, '2026'],
    ]) {
      const where = entry.url ? { host: '127.0.0.1', port } : { path: farSocket }
      const tunnel = sshd.run(line)
      await expect.poll(async () => tunnel.stderr || (await isOpen(where))).toBe(true)
      const agent = await attachBy(entry, { era, home: sshd.farHome })
      await approveWrite(agent, `${line} ${era}`)

      const onFarPort = listeners().filter((each) => each.port === port)
      expect(onFarPort.map(({ address }) => address)).toEqual(entry.url ? [LOOPBACK] : [])
      expect(listenersOf(process.pid).map(({ address }) => address)).toEqual([LOOPBACK])
      expect(listenersOf(tunnel.pid)).toEqual([])
      if (!entry.url) expect(statSync(farSocket).mode & 0o777).toBe(0o600)

      void agent.call('notes__write', { text: 'dropped' }).catch(() => {})
      await asked()
      await tunnel.stop()
      await expect.poll(() => engine.prompts.list()).toEqual([])
      await expect.poll(() => isOpen(where)).toContain('ECONNREFUSED')
    }
    expect(written()).not.toContain('dropped')
  })

  test('with a long data folder, the mounted folder is private and outlasts a restart', async () => {
    const folder = join(scratchFolder(), 'long'.repeat(30))
    const first = await startScene({ folder })
    const { remoteSocket } = first.engine.host.places
    const around = dirname(dirname(remoteSocket))
    onTestFinished(() => rmSync(around, { recursive: true, force: true }))
    first.engine.agents.add({ name: 'Far', remote: { kind: 'container' } })
    await expect.poll(() => existsSync(remoteSocket)).toBe(true)
    expect(statSync(around).mode & 0o777).toBe(0o700)
    await first.stop()
    expect(readdirSync(dirname(remoteSocket))).toEqual([])
    const second = await startScene({ folder })
    expect(readdirSync(dirname(remoteSocket))).toEqual(['sock'])
    await second.stop()
  })

  test('a container with no network reaches the mounted socket, until its token is replaced', async () => {
    const { engine, add, approveWrite, asked, token: localToken } = await startRemoteScene()
    const { remoteSocket } = engine.host.places
    expect(existsSync(remoteSocket)).toBe(false)
    const { id, token, ways } = add({ kind: 'container' })
    const [settings, , config] = ways[0].steps
    const mount = /^type=bind,"source=(.*)",target=(.*),readonly$/.exec(JSON.parse(settings.text).mounts[0])
    const system = ['/usr', '/bin', '/lib', '/lib64'].flatMap((path) => ['--ro-bind-try', path, path])
    const box = ['bwrap', '--unshare-all', ...system, '--ro-bind', mount[1].replaceAll('""', '"'), mount[2]]
    const attach = (using) => attachBy(entryOf(config.text, using), { home: '/' }, box)
    await expect.poll(() => existsSync(remoteSocket)).toBe(true)
    expect(readdirSync(dirname(remoteSocket))).toEqual(['sock'])

    const agent = await attach(token)
    await approveWrite(agent, 'from inside')
    const waiting = agent.call('notes__write', { text: 'late' }).catch(String)
    await asked()
    const fresh = engine.actions['agents.newToken']({ id })
    expect(await waiting).toContain('closed')
    expect(engine.prompts.list()).toEqual([])
    for (const refused of [token, localToken, ''])
      await expect(attach(refused)).rejects.toThrow('not the token of a remote agent')

    const raw = connect(remoteSocket)
    raw.write(`${fresh.token}\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n`)
    expect(JSON.parse(String((await once(raw, 'data'))[0]))).toMatchObject({ jsonrpc: '2.0', id: 1 })
    raw.destroy()

    const command = connect(remoteSocket)
    command.write('{"kind":"command"}\n{"name":"agent.list","input":{}}\n')
    expect(JSON.parse(await text(command)).error.message).toContain('not the token')
    engine.actions['agents.remove']({ id })
    await expect.poll(() => existsSync(remoteSocket)).toBe(false)
  })
})

test('Docker Desktop’s name is taken only with the token of an agent in a container, and never from a page', async () => {
  const { engine, gateway, token: local } = await startScene()
  const add = (remote) => engine.agents.add({ name: 'Far', remote }).token
  const [inside, overSsh] = [add({ kind: 'container' }), add({ kind: 'ssh', host: 'devbox' })]
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'raw', version: '1' } }
  async function status(token, Host, more = {}) {
    const headers = { Host, Authorization: `Bearer ${token}`, 'Content-Type': 'application/json', ...more }
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })
    const [response] = await once(request(gateway.url, { method: 'POST', headers }).end(body), 'response')
    return response.resume().statusCode
  }
  const name = 'host.docker.internal:47824'
  expect(await status(inside, name)).toBe(200)
  expect(await status(inside, name, { Origin: `http://${name}` })).toBe(403)
  for (const token of [local, overSsh, 'pbt_wrong']) expect(await status(token, name)).toBe(403)
  expect(await status(inside, 'host.docker.internal.rebound.example')).toBe(403)
})

test('a remote agent’s paths and roots never name a folder here, and its project is the one that the person chose', async () => {
  const { engine, connect: addServer, attach } = await startScene()
  const [shop, other] = ['shop', 'other'].map((name) => join(scratchFolder(), name))
  for (const folder of [shop, other]) mkdirSync(folder)
  const id = await addServer('db', stdioFixture(), 'run')
  engine.settings.change(({ connections }) => void (connections[0].followsAgent = true))
  const { token } = engine.agents.add({ id: 'far', name: 'Far', remote: { kind: 'container', project: shop } })
  const asked = []
  const agents = []
  for (const way of [
    { via: 'http', era: '2025', token },
    { via: 'http', era: '2026', token },
    { via: 'bridge', agent: 'far', env: { PATCHBAY_TOKEN: token } },
  ]) {
    const agent = await attach({ ...way, project: other, onRoots: () => asked.push(way) })
    expect(JSON.parse(textOf(await agent.call('db__about'))).cwd).toBe(shop)
    agents.push(agent)
  }
  expect(asked).toEqual([])
  engine.actions['access.set']({ connectionId: id, to: 'off', project: shop })
  for (const agent of agents) expect(codeOf(await agent.call('db__about'))).toBe('not_allowed')
  await expect(attach({ via: 'bridge', agent: 'far' })).rejects.toThrow('does not hold its token')
})

test('what could not be connected is refused, with the cause', async () => {
  const { engine } = await startScene()
  const add = (id, remote) => () => engine.agents.add({ id, name: id, remote })
  for (const host of ['-oProxyCommand=x', 'a b', 'a;b', '$(a)', ''])
    expect(add('far', { kind: 'ssh', host })).toThrow('as you would to ssh')
  expect(add('codex', { kind: 'container' })).toThrow('codex-remote')
  expect(add('far', { kind: 'container', project: join(engine.home, 'gone') })).toThrow('There is no folder')
  expect(engine.agents.add({ name: 'Codex', remote: { kind: 'container' } }).id).toBe('codex-2')
})

test('each system is offered the ways that it has', () => {
  const launcher = String.raw`C:\Users\Café (work)\.patchbay\bin\patchbay.cmd`
  const ways = (platform, remote, port = 47_824) =>
    remoteWays('far', remote, { platform, port, launcher, remoteSocket: '/data/remote/sock' })
  const ids = (...given) => ways(...given).map(({ id }) => id)
  const ssh = { kind: 'ssh', host: 'me@devbox', port: 20_001 }
  expect(ids('darwin', ssh)).toEqual(['ssh-port', 'ssh-socket'])
  expect(ids('win32', ssh)).toEqual(['ssh-port'])
  expect(ids('darwin', { kind: 'container' })).toEqual(['docker-desktop'])
  expect(ways('linux', ssh, null).map(({ steps }) => steps.length)).toEqual([0, 2])
  const [interop, mirrored] = ways('win32', { kind: 'wsl' }).map(({ steps }) => entryOf(steps[0].text, 'pbt_1'))
  expect(interop).toEqual({
    command: 'cmd.exe',
    args: ['/d', '/c', 'call', launcher, 'mcp', '--agent', 'far'],
    env: { PATCHBAY_TOKEN: 'pbt_1', WSLENV: 'PATCHBAY_TOKEN' },
  })
  expect(mirrored).toMatchObject({ url: 'http://127.0.0.1:47824/mcp', headers: { Authorization: 'Bearer pbt_1' } })
})
