import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '#test/support/scratch.ts'
import { scopeIn } from '#test/support/servers.ts'
import { plant, sandboxScene } from './scene.ts'

const FAILED = /^failed/

async function listenAt(path: string) {
  const server = createServer((socket) => socket.end('reached'))
  await once(server.listen(path), 'listening')
  onTestFinished(() => void server.close())
  return path
}

describe.runIf(process.platform === 'linux')('the files of a sandboxed server', () => {
  test('it has its project and the folders given, and nothing else of the person', async () => {
    const { engine, home, project, script, key, add } = await sandboxScene()
    const notes = plant(join(home, 'notes/today.txt'))
    const elsewhere = plant(join(scratchFolder(), 'file'))
    mkdirSync(join(home, 'notes/out'))
    symlinkSync(join(home, 'notes'), join(home, 'shortcut'))
    const { text, blocked } = await add(
      { read: [join(home, 'shortcut')], write: [join(home, 'notes/out')] },
      { args: [key] },
    )

    for (const path of [key, elsewhere, engine.host.places.settings, '/etc/shadow'])
      expect(await text('read', { path }), path).toMatch(/^(failed|$)/)
    const outside = [join(home, 'new'), join(engine.folder, 'new'), notes, script, elsewhere, '/etc/new', '/var/new']
    for (const path of outside) expect(await text('write', { path }), path).toMatch(FAILED)
    expect(blocked().map(({ kind, target, canAllow }) => [kind, target, canAllow])).toEqual(
      expect.arrayContaining([
        ['read', key, true],
        ['write', notes, true],
        ['read', engine.host.places.settings, false],
        ['write', join(home, 'new'), false],
      ]),
    )
    expect(await text('run', { line: 'ls -A /run' })).toBe('')
    expect(await text('read', { path: join(home, 'shortcut/today.txt') })).toBe('planted')
    expect(readdirSync(project)).toEqual([])
    for (const path of [join(project, 'made'), join(home, 'notes/out/made')]) {
      expect(await text('write', { path })).toBe('ok')
      expect(readFileSync(path, 'utf8')).toBe('written')
    }
  })

  test('given the whole home, it still has no data folder, no socket, and no say over what others run', async () => {
    const { engine, home, project, key, add } = await sandboxScene()
    const agentSocket = await listenAt(join(home, 'agent.sock'))
    const guarded = ['.cursor/mcp.json', '.config/Code/User/mcp.json', '.bashrc'].map((name) => plant(join(home, name)))
    guarded.push(plant(join(project, '.mcp.json')), plant(join(project, '.git/hooks/pre-commit')))
    const other = await add()
    const otherHome = (await other.about()).env.HOME
    const { text } = await add({ write: [home] })

    expect(await text('read', { path: key })).toBe('planted')
    expect(await text('write', { path: join(home, 'new') })).toBe('ok')
    expect(await text('list', { path: engine.folder })).toBe('sandboxes')
    expect(await text('list', { path: otherHome })).toMatch(FAILED)
    expect(await text('connect', { path: agentSocket })).toMatch(FAILED)
    for (const path of [...guarded, engine.host.places.launcher])
      expect(await text('write', { path }), path).toMatch(FAILED)
    for (const path of [engine.folder, join(project, '.git'), join(home, '.config')])
      expect(await text('run', { line: `mv "${path}" "${path}.moved"` }), path).toMatch(FAILED)
  })

  test('its private home outlasts a restart, and goes with the connection', async () => {
    const { engine, home, add } = await sandboxScene()
    const { id, text, about, change } = await add({}, { cwd: undefined })
    const { env, cwd } = await about()
    expect(cwd).toBe(env.HOME)
    expect(await text('write', { path: 'kept' })).toBe('ok')

    const notes = plant(join(home, 'notes/today.txt'))
    change(({ sandbox }) => sandbox.read.push(notes))
    expect(await text('read', { path: notes })).toBe('planted')
    expect(await text('run', { line: 'cat ~/notes/today.txt' })).toBe('planted')
    expect(await text('read', { path: join(env.HOME, 'kept') })).toBe('written')
    await engine.connections.remove(id)
    await expect.poll(() => existsSync(env.HOME)).toBe(false)
  })

  test('each run has its own project, and the home folder is none', async () => {
    const { home, project, key, add } = await sandboxScene()
    const file = plant(join(project, 'file'))
    const { text } = await add({}, { cwd: undefined }, { sharing: 'run' })
    const [inProject, inHome] = [{ scope: scopeIn(project) }, { scope: scopeIn(home) }]
    expect(await text('read', { path: 'file' }, inProject)).toBe('planted')
    for (const path of [file, key]) expect(await text('read', { path }, inHome)).toMatch(FAILED)
  })

  test('a link that it leaves in place of a given folder shows it nothing at its next start', async () => {
    const { engine, project, key, add } = await sandboxScene()
    mkdirSync(join(project, 'out'))
    const { id, text } = await add({ write: [join(project, 'out')] })
    expect(await text('run', { line: 'rmdir out && ln -s ../.ssh out' })).toBe('')
    await engine.pool.stop(id)
    expect(await text('read', { path: key })).toMatch(FAILED)
  })

  test('a script that it swaps for a link brings it no other code', async () => {
    const { home, project, script, add } = await sandboxScene()
    const secret = plant(join(home, 'code/prying/.env'))
    symlinkSync(script, join(project, 'server.mjs'))
    const { text } = await add({ read: [script] }, { whole: ['server.mjs'] })
    expect(await text('read', { path: secret })).toMatch(FAILED)
  })

  test('a script with no package comes with the code beside it, and with nothing that an option or a link names', async () => {
    const { home, script, key, add } = await sandboxScene()
    const beside = (name) => plant(join(script, '..', name))
    const code = ['helper.mjs', 'lib/more.js'].map(beside)
    const others = ['token.txt', 'taxes/2024.csv', '../app/package.json'].map(beside)
    for (const name of ['node_modules', 'lib.js']) symlinkSync(join(key, '..'), join(script, '..', name))
    const { text } = await add({}, { args: ['--project', join(home, 'code/app')] })
    for (const path of code) expect(await text('read', { path }), path).toBe('planted')
    for (const path of [...others, key]) expect(await text('read', { path }), path).toMatch(FAILED)
  })

  test('an import that it cannot see is listed as blocked, and one that does not exist is not', async () => {
    const { home, add } = await sandboxScene()
    const [hidden, missing] = [plant(join(home, 'shared/index.js'), ''), join(home, 'shared/typo.js')]
    const { text, blocked } = await add()
    for (const path of [hidden, missing]) await text('run', { line: `"${process.execPath}" "${path}"` })
    expect(blocked()).toMatchObject([{ kind: 'read', target: hidden, canAllow: true }])
  })

  test('an entry of a project’s file gets that project, whichever working folder it names', async () => {
    const { project, script, key, add } = await sandboxScene()
    const inProject = plant(join(project, 'server.mjs'), readFileSync(script, 'utf8'))
    const { text, change } = await add({}, { cwd: join(key, '..'), whole: [inProject] })
    change((connection) => (connection.origin = { project, file: '.mcp.json', entry: 'prying', hash: '1' }))
    expect(await text('read', { path: key })).toMatch(FAILED)
    expect(await text('write', { path: join(project, 'made') })).toBe('ok')
  })

  test('a program under the home folder comes with its interpreter and its libraries, and without their neighbours', async () => {
    const { home, script, add } = await sandboxScene()
    const runtime = join(home, '.runtimes/v1')
    plant(join(runtime, 'lib/start.sh'), `exec "${process.execPath}" "$@"`)
    plant(join(runtime, 'bin/js'), `#!/bin/sh\n. ${runtime}/lib/start.sh`, 0o755)
    const modules = join(home, 'tools/node_modules')
    plant(join(modules, 'library/index.js'), '')
    const source = `#!/usr/bin/env js\nimport 'library'\n${readFileSync(script, 'utf8')}`
    mkdirSync(join(home, '.local/bin'), { recursive: true })
    symlinkSync(plant(join(modules, 'server/main.mjs'), source, 0o755), join(home, '.local/bin/server'))
    const neighbours = ['.runtimes/v1/credentials', 'tools/.env', '.local/share/token'].map((name) =>
      plant(join(home, name)),
    )
    const env = { PATH: `${home}/.local/bin:${runtime}/bin:/usr/bin:/bin` }
    const { text } = await add({ read: [join(process.execPath, '..')] }, { command: 'server', env })
    expect(await text('list', { path: modules })).toBe('library server')
    for (const path of neighbours) expect(await text('read', { path }), path).toMatch(FAILED)
  })
})
