import childProcess from 'node:child_process'
import { EventEmitter } from 'node:events'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { linesOf, stdioFixture } from '#test/servers/fixture.ts'
import { scriptedServer } from '#test/servers/scripted.ts'
import { startEngine } from '#test/support/engine.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { isAlive, saveServer } from '#test/support/servers.ts'

function script(path, text) {
  mkdirSync(join(path, '..'), { recursive: true })
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 })
  return path
}

describe.skipIf(process.platform === 'win32')('finding the program', () => {
  const RUNTIME = `exec '${process.execPath}' "$@"`

  test("a program that only the login shell's PATH has is found, whatever the profile prints", async () => {
    const home = scratchFolder()
    script(join(home, 'my tools', 'runner'), RUNTIME)
    writeFileSync(join(home, '.profile'), 'printf "Welcome! PATH=/nowhere"; PATH="$HOME/my tools:$PATH"; export PATH\n')
    const engine = await startEngine({ home, host: { env: { PATH: '/usr/bin:/bin', SHELL: '/bin/sh' } } })
    const server = await saveServer(engine, { ...scriptedServer(), command: 'runner' })
    expect(await engine.pool.test(server.id)).toMatchObject({ status: 'ready', running: true })
  })

  test('a profile that hangs is given up and ended, and the inherited PATH serves', async () => {
    const home = scratchFolder()
    script(join(home, 'bin', 'runner'), RUNTIME)
    const SHELL = script(join(home, 'shell'), 'echo $$ > "$HOME/pid"; exec /bin/sleep 600')
    const limits = { loginShellMs: 500, stopMs: 100 }
    const engine = await startEngine({ home, limits, host: { env: { PATH: join(home, 'bin'), SHELL } } })
    const server = await saveServer(engine, { ...scriptedServer(), command: 'runner' })
    expect(await engine.pool.test(server.id)).toMatchObject({ status: 'ready' })
    await expect.poll(() => linesOf(join(home, 'pid')).some(isAlive)).toBe(false)
  })

  test('a missing program is named with how to get it, and is found once it is installed', async () => {
    const home = scratchFolder()
    const env = { PATH: join(home, 'bin'), SHELL: script(join(home, 'shell'), 'exit 1') }
    const engine = await startEngine({ home, host: { env } })
    const server = await saveServer(engine, { ...scriptedServer(), command: 'uvx' })
    expect(await engine.pool.test(server.id)).toMatchObject({
      status: 'error',
      message: '"uvx" was not found. Install uv from docs.astral.sh/uv, then try again.',
      remedy: 'retry',
    })
    await expect(server.call('count')).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('"uvx" was not found'),
    })
    script(join(home, 'bin', 'uvx'), RUNTIME)
    expect(await engine.pool.test(server.id)).toMatchObject({ status: 'ready' })
  })

  test('a whole command line, a file that may not run and a folder that has gone each say so', async () => {
    const engine = await startEngine()
    const cwd = scratchFolder()
    writeFileSync(join(cwd, 'server.sh'), '')
    const healthOf = async (name, transport) => engine.pool.test((await saveServer(engine, transport, { name })).id)
    expect((await healthOf('a', { kind: 'stdio', command: 'npx -y thing' })).message).toMatch(/rest as arguments/)
    expect((await healthOf('b', { kind: 'stdio', command: './server.sh', cwd })).message).toMatch(/permissions/)
    rmSync(cwd, { recursive: true })
    expect(await engine.pool.test('b')).toMatchObject({ message: expect.stringContaining(cwd), remedy: 'edit' })
  })
})

test('on a simulated Windows, npx is a .cmd in a folder with a space, run by cmd.exe with no window', async () => {
  const program = script(join(scratchFolder(), 'Program Files', 'npx.cmd'), '')
  writeFileSync(program, '@echo off')
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  const child = Object.assign(new EventEmitter(), { stdin: new PassThrough() })
  const spawn = vi.spyOn(childProcess, 'spawn').mockReturnValue(child)
  onTestFinished(() => vi.restoreAllMocks())
  // The libraries read the platform as they load, and the engine has loaded them already.
  for (const loaded of Object.keys(require.cache))
    if (/cross-spawn|which|isexe/.test(loaded)) delete require.cache[loaded]
  vi.doMock('cross-spawn', () => ({ default: require('cross-spawn') }))
  // With a query, the runner loads a fresh copy itself.
  const { startOnWindows } = await import('#main/engine/pool/local/windows-tree.ts?simulated')

  startOnWindows({ program, args: ['-y', 'a b & calc'], cwd: process.cwd(), env: { PATH: '' } })
  const [shell, args, options] = spawn.mock.calls[0]
  expect(shell).toBe('cmd.exe')
  expect(args.at(-1)).toContain(`"${program}" "-y" "a b & calc"`)
  expect(options).toMatchObject({ windowsHide: true, windowsVerbatimArguments: true })
})

test("a child gets a small environment and its own values, and never Patchbay's", async () => {
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', https_proxy: 'http://127.0.0.1:1', AWS_SECRET_ACCESS_KEY: 'a' }
  const engine = await startEngine({ host: { env: { ...env, PATCHBAY_PASSPHRASE: 'b', ELECTRON_RUN_AS_NODE: '1' } } })
  const file = join(scratchFolder(), 'env')
  const own = [{ name: 'API_KEY', value: 'a "secret" $HOME' }]
  await saveServer(engine, { kind: 'stdio', command: 'sh', args: ['-c', 'env > "$0"', file], env: own })
  await engine.pool.test('fixture')
  const seen = readFileSync(file, 'utf8')
  for (const line of ['API_KEY=a "secret" $HOME', `HOME=${engine.home}`, 'LANG=C.UTF-8', 'https_proxy='])
    expect(seen).toContain(line)
  expect(seen).not.toMatch(/AWS_SECRET|PATCHBAY|ELECTRON/)
})

test('a banner on stdout and 5 MB on stderr are harmless, and only the end is kept', async () => {
  const engine = await startEngine()
  const banner = 'Welcome!\r\n{"level":"info"}\n42\nnull\nno line end: '
  const server = await saveServer(engine, scriptedServer({ banner, stderrBytes: 5e6 }))
  expect(await server.call('count')).toMatchObject({ lists: 1 })
  await expect.poll(() => engine.pool.output(server.id)).toContain('the end')
  expect(engine.pool.output(server.id).length).toBeLessThanOrEqual(32 * 1024)
})

test('a slow first start shows its progress, holds up no other server, and can be cancelled', async () => {
  const engine = await startEngine({ limits: { stopMs: 100 } })
  const [waitFor, starts] = ['go', 'starts'].map((name) => join(scratchFolder(), name))
  const { id } = await engine.actions['connections.save']({
    name: 'Slow',
    transport: stdioFixture({ waitFor, starts }),
  })
  await expect
    .poll(() => engine.pool.health(engine.connections.find(id)))
    .toMatchObject({ status: 'starting', message: 'Downloading the fixture', remedy: 'cancel' })
  expect(await (await saveServer(engine, scriptedServer())).call('count')).toMatchObject({ lists: 1 })

  await engine.actions['connections.stop']({ id })
  expect(linesOf(starts).map(isAlive)).toEqual([false])
  expect(engine.pool.health(engine.connections.find(id))).toMatchObject({ status: 'error', remedy: 'retry' })
})

test('a server that never gets ready is ended at the time limit, and a caller may leave sooner', async () => {
  const engine = await startEngine({ limits: { startMs: 500, stopMs: 50 } })
  const server = await saveServer(engine, { kind: 'stdio', command: 'sleep', args: ['600'] })
  const cancel = new AbortController()
  const [leaving, staying] = [server.acquire(server.run, cancel.signal), server.acquire()]
  cancel.abort('bored')
  await expect(leaving).rejects.toBe('bored')
  await expect(staying).rejects.toMatchObject({ code: 'unavailable' })
  expect(server.health()).toMatchObject({ status: 'error', message: 'The server was not ready within 1 s.' })
})

test('nulls, empty lists and stray keys in a handshake are harmless', async () => {
  const engine = await startEngine()
  const capabilities = { tools: { listChanged: null }, prompts: [], resources: null, experimental: [] }
  const handshake = { capabilities, instructions: null, serverInfo: { name: 'sloppy' } }
  const server = await saveServer(engine, scriptedServer({ envelope: { error: null, took: 3 }, handshake }))
  expect(await server.call('count')).toMatchObject({ lists: 1 })
  expect(engine.pins.serverOf(server.id)).toEqual({ instructions: '', capabilities: { tools: {}, prompts: {} } })
})

describe('finding the era', () => {
  async function startsNeeded(transportWith, { remembered, probeMs = 60_000 } = {}) {
    const engine = await startEngine({ limits: { probeMs } })
    const starts = join(scratchFolder(), 'starts')
    const { id } = await saveServer(engine, transportWith(starts))
    if (remembered) engine.pins.rememberEra(id, remembered)
    const counts = []
    for (let time = 0; time < 2; time++) {
      expect(await engine.pool.test(id)).toMatchObject({ status: 'ready' })
      await engine.pool.stop(id)
      counts.push(linesOf(starts).length)
    }
    return { era: engine.pins.eraOf(id), counts }
  }

  test('a server that refuses or ignores the probe is asked again as the same child', async () => {
    const once = { era: 'legacy', counts: [1, 2] }
    expect(await startsNeeded((starts) => scriptedServer({ starts }))).toEqual(once)
    expect(
      await startsNeeded((starts) => scriptedServer({ starts, unknownMethod: 'ignore' }), { probeMs: 50 }),
    ).toEqual(once)
  })

  test('a server that dies of the probe is started again, and never probed after that', async () => {
    const fragile = (starts) => scriptedServer({ starts, unknownMethod: 'exit' })
    expect(await startsNeeded(fragile)).toEqual({ era: 'legacy', counts: [2, 3] })
  })

  test('a server that goes deaf over the probe is replaced: at once if it says so, and else at the next attempt', async () => {
    const choking = (starts) => scriptedServer({ starts, unknownMethod: 'choke' })
    expect(await startsNeeded(choking, { probeMs: 50 })).toEqual({ era: 'legacy', counts: [2, 3] })

    const engine = await startEngine({ limits: { startMs: 500 } })
    const { id } = await saveServer(engine, scriptedServer({ unknownMethod: 'choke silently' }))
    // The first start may spend all its time on the login shell, and then has not probed.
    await expect.poll(() => engine.pool.test(id).then(() => engine.pins.eraOf(id))).toBe('legacy')
    engine.limits.startMs = 60_000
    expect(await engine.pool.test(id)).toMatchObject({ status: 'ready' })
  })

  test('a wrong memory is mended, in both directions', async () => {
    const modern = (starts) => stdioFixture({ starts, era: '2026' })
    expect(await startsNeeded(modern, { remembered: 'legacy' })).toEqual({ era: 'modern', counts: [2, 3] })
    const legacy = (starts) => scriptedServer({ starts })
    expect(await startsNeeded(legacy, { remembered: 'modern' })).toEqual({ era: 'legacy', counts: [1, 2] })
  })

  test('a modern server that starts too slowly for the probe still connects', async () => {
    const engine = await startEngine({ limits: { probeMs: 1 } })
    const server = await saveServer(engine, stdioFixture({ era: '2026' }))
    expect(await server.about()).toMatchObject({ era: '2026' })
  })
})

test('Folder serves the chosen folder and no other, also to a run in another project', async () => {
  const engine = await startEngine({ host: { env: { PATH: '' } } })
  const [path, project] = [scratchFolder(), scratchFolder()]
  writeFileSync(join(project, 'private.txt'), 'private')
  const folder = await saveServer(engine, { kind: 'folder', path }, { sharing: 'project' })
  const scope = { ...folder.run, project }
  await folder.call('write_file', { path: join(path, 'a.txt'), content: 'hello' }, { scope })
  expect(readFileSync(join(path, 'a.txt'), 'utf8')).toBe('hello')
  expect(await folder.call('read_text_file', { path: join(project, 'private.txt') }, { scope })).toMatchObject({
    isError: true,
  })
  expect(await folder.text('list_allowed_directories', {}, { scope })).toBe(`Allowed directories:\n${path}`)
})

test.for(['output', 'both'] as const)('a server with Content-Length framing (%s) is named as such', async (frames) => {
  const engine = await startEngine({ limits: { framingMs: 200 } })
  const server = await saveServer(engine, scriptedServer({ frames }))
  await expect(server.call('count')).rejects.toThrow('frames its messages with Content-Length headers')
})

test('one that also ends each frame with a line end is understood', async () => {
  const server = await saveServer(await startEngine(), scriptedServer({ frames: 'lines' }))
  expect(await server.call('count')).toMatchObject({ lists: 1 })
})
