// What a sandbox may be given, what counts as giving it more, and that nothing but the person takes it away.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { commands } from '#main/engine/consent/table.ts'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { LeaveChoices } from '#shared/contract/move.ts'
import { stdioFixture } from './servers/fixture.ts'
import { openFlowScene } from './support/flow-scene.ts'
import { startHome } from './support/move.ts'
import { scratchFolder } from './support/scratch.ts'
import { saveServer } from './support/servers.ts'

const TRANSPORT = { kind: 'stdio', command: 'notes-server', args: [], env: [] }
const TERMINAL = { signal: new AbortController().signal, tell: () => {} }

async function openScene() {
  const scene = await startHome()
  const { engine, home } = scene
  const [notes, inner, other] = ['notes', 'notes/inner', 'other'].map((name) => join(home, name))
  for (const folder of [inner, other]) mkdirSync(folder, { recursive: true })
  const save = (draft) =>
    engine.connections.save(ConnectionDraft.parse({ name: 'Notes', transport: TRANSPORT, ...draft }))
  const saved = () => engine.connections.find('notes').sandbox
  const plan = (wish) => commands.sandbox.plan(engine, { name: 'notes', wish })
  const asked = async (wish) =>
    (await plan(wish)).consent?.details.slice(1).map(({ label, value }) => `${label}: ${value}`)
  return { ...scene, act: engine.actions, notes, inner, other, save, saved, plan, asked }
}

test('folders and hosts are stored in one spelling, and what cannot be given is refused by name', async () => {
  const { engine, save, home, notes, other } = await openScene()
  symlinkSync(engine.folder, join(home, 'link'))
  for (const [sandbox, cause] of [
    [{ read: ['notes'] }, 'Give the whole path'],
    [{ write: [join(home, 'missing')] }, 'does not exist'],
    [{ read: [''] }, 'Choose a folder'],
    [{ read: ['/'] }, 'the whole computer'],
    [{ read: ['/dev'] }, 'other programs'],
    [{ read: [engine.folder] }, 'own data'],
    [{ read: [engine.host.places.settings] }, 'own data'],
    [{ write: ['~/link'] }, 'own data'],
    [{ hosts: ['local host'] }, '"local host" is not a host'],
    [{ hosts: ['http://me:hunter2@localhost'] }, /^(?!.*hunter2).*no user name/],
  ] as const)
    await expect(save({ sandbox })).rejects.toThrow(cause)
  await expect(save({ sandbox: {}, transport: { kind: 'folder', path: notes } })).rejects.toThrow('with a command')
  expect(engine.settings.current.connections).toEqual([])

  const hosts = ['HTTP://LocalHost:8080/x', 'localhost:8080', '::1']
  const { sandbox } = await save({ sandbox: { read: ['~/notes/', other], write: [`${notes}/../other`], hosts } })
  expect(sandbox).toEqual({ read: [notes], write: [other], network: 'hosts', hosts: ['localhost:8080', '[::1]'] })
})

test('an edit keeps the sandbox, though its folder is gone, and cannot lose it by another kind of server', async () => {
  const { act, save, saved, notes, other } = await openScene()
  const { id, sandbox } = await save({ sandbox: { read: [other], network: 'none', hosts: ['localhost:1'] } })
  rmSync(other, { recursive: true })
  await save({ id, name: 'Renamed', transport: { ...TRANSPORT, command: 'another' } })
  await expect(save({ id, transport: { kind: 'folder', path: notes } })).rejects.toThrow('off first')
  expect(saved()).toEqual(sandbox)
  await act['sandbox.edit']({ id, edit: { kind: 'host', target: 'localhost:2' } })
  expect(saved()).toEqual({ read: [other], write: [], network: 'hosts', hosts: ['localhost:2'] })
  await save({ id, sandbox: null })
  expect(saved()).toBeUndefined()
})

test('the command asks for exactly what the server would gain', async () => {
  const { engine, save, asked, home, notes, inner, other } = await openScene()
  const { id } = await save({})
  expect(await asked({ write: [notes], hosts: ['*'] })).toBeUndefined()
  await save({ id, sandbox: { write: [notes], read: [inner], hosts: ['localhost:1', '*.docs.localhost'] } })
  symlinkSync(other, join(notes, 'link'))

  for (const narrower of [
    {},
    { reset: true },
    { network: 'none' },
    { read: [notes] },
    { hosts: ['a.docs.localhost:80'] },
  ])
    expect(await asked(narrower)).toBeUndefined()
  expect(await asked(null)).toEqual([expect.stringContaining('Sandbox: Off')])
  expect(await asked({ hosts: ['localhost'] })).toEqual(['Host: localhost'])
  expect(await asked({ hosts: ['*'] })).toEqual(['Network: Any host, without asking'])
  expect(await asked({ read: [other] })).toEqual([`Reads: ${other}`, `Reads and writes: ${inner}`])
  expect(await asked({ write: ['~/notes/link'] })).toEqual([`Reads and writes: ${notes}/link, which leads to ${other}`])
  expect(await asked({ read: [inner, home] })).toEqual([`Reads: ${home}`, expect.stringContaining('whole home folder')])

  await save({ id, transport: { ...TRANSPORT, cwd: other }, sandbox: { read: [other], network: 'none' } })
  expect(await asked({ reset: true })).toEqual([`Reads and writes: ${other}`, expect.stringContaining('Network')])
  engine.settings.change(({ projects }) => void projects.push({ path: notes, switches: {} }))
  await save({ id, sharing: 'project', sandbox: { read: [notes] } })
  expect(await asked({ reset: true })).toEqual([`Reads and writes: ${notes}`])
})

test('a command that needed no consent does not undo what the person took away meanwhile', async () => {
  const { save, saved, plan, notes } = await openScene()
  const { id } = await save({ sandbox: { write: [notes] } })
  const planned = await plan({ read: [notes] })
  await save({ id, sandbox: {} })
  await expect(planned.run(TERMINAL)).rejects.toThrow('changed meanwhile')
  expect(saved()).toMatchObject({ read: [], write: [] })
})

test('the offer has the paths that a server names and its package’s source, and nothing for a container', async () => {
  const { act, engine, home, notes, other } = await openScene()
  const [database, script] = ['shop.db', 'server.js'].map((name) => join(home, name))
  for (const file of [database, script]) writeFileSync(file, '')
  const args = ['--registry=https://localhost:4873', script, '~/notes', `--db=${database}`, engine.folder, '/usr/bin']
  const offer = (command, words?) =>
    act['sandbox.offer']({ transport: { kind: 'stdio', command, args, env: [] }, words })
  expect(await offer('npx')).toEqual({ read: [database], write: [notes], network: 'hosts', hosts: ['localhost:4873'] })
  expect(await offer('node', [other])).toMatchObject({ read: [], write: [other], hosts: [] })
  expect(await offer('/usr/bin/docker')).toBeNull()
})

test('a restore keeps a sandbox that the backup lacks, and says where the backup’s is wider', async () => {
  const { act, save, saved, notes } = await openScene()
  const [plain, wide] = ['plain', 'wide'].map((name) => ({ path: join(scratchFolder(), name) }))
  const { id } = await save({})
  await act['backup.save'](plain)
  await save({ id, sandbox: { write: [notes] } })
  await act['backup.save'](wide)
  const { sandbox } = await save({ id, sandbox: { read: [notes] } })
  await act['backup.restore']({ ...plain, digest: (await act['backup.preview'](plain)).digest })
  expect(saved()).toEqual(sandbox)
  const { connections, digest } = await act['backup.preview'](wide)
  expect(connections[0].details).toContainEqual({ label: 'Wider than now', value: `Reads and writes: ${notes}` })
  await act['backup.restore']({ ...wide, digest })
  expect(saved()).toMatchObject({ write: [notes] })
})

test('a server moves in confined only if ticked, stays so through an import, and moving out says what is lost', async () => {
  const { engine, act, pathOf, preview, moveIn, saved, notes } = await openScene()
  const { command, args } = stdioFixture()
  const entry = { command, args, env: { ELECTRON_RUN_AS_NODE: '1', NOTES: notes } }
  const text = JSON.stringify({ mcpServers: { notes: entry, plain: { ...entry, args: args.slice(0, 1) } } })
  mkdirSync(dirname(pathOf('cursor')), { recursive: true })
  writeFileSync(pathOf('cursor'), text)
  const [{ key, sandboxOffer }] = (await preview('cursor')).servers
  expect((await moveIn('cursor', { sandbox: [key] })).skipped).toEqual([])
  expect([saved()?.write, engine.connections.find('plain').sandbox]).toEqual([[notes], undefined])

  const plan = await act['imports.preview']({ kind: 'text', text, format: 'cursor' })
  expect(plan.servers[0]).toMatchObject({ existing: 'notes', sandboxOffer: null })
  await act['imports.apply']({ plan: plan.id, servers: [{ key: plan.servers[0].key, values: {} }], everyone: false })
  expect(saved()).toEqual(sandboxOffer)
  const { agents } = await engine.moves.previewOut(LeaveChoices.parse({ agents: [{ client: 'cursor' }] }))
  expect(agents[0].differences).toEqual([expect.stringContaining('Cursor will run notes unconfined')])
})

test('a project’s entry can be trusted into a sandbox, which an edit of the entry does not take away', async () => {
  const { engine, saved, notes, other } = await openScene()
  engine.settings.change(({ projects }) => void projects.push({ path: notes, switches: {} }))
  async function trust(args: string[], confine: boolean) {
    writeFileSync(
      join(notes, '.mcp.json'),
      JSON.stringify({ mcpServers: { notes: { command: 'notes-server', args } } }),
    )
    const [{ hash }] = (await engine.actions['projectFiles.list']({ project: notes })).entries
    await engine.projectFiles.trust(notes, hash, {}, confine)
    expect(saved()).toEqual({ read: [], write: [], network: 'hosts', hosts: [] })
  }
  await trust([other], true)
  await trust([other, '--more'], false)
})

test('private text may go to a confined server only while that has no network', async () => {
  const { engine, act, call, read, outcomeOf } = await openFlowScene()
  const sandbox = { network: 'none' as const }
  const { id } = await saveServer(engine, stdioFixture(), { name: 'local', sandbox })
  await engine.pool.test(id)
  act['tools.setMode']({ connectionId: id, tools: ['echo'], mode: 'read' })
  const text = 'Q3 revenue fell by 12 percent, and we will close Lisbon'
  await read(text)
  expect(await outcomeOf(call('local__echo', { text }))).toBeNull()
  await act['sandbox.edit']({ id, edit: { kind: 'network', network: 'hosts' } })
  expect(await outcomeOf(call('local__echo', { text }))).toMatchObject({ flow: { to: { connection: 'local' } } })
})
