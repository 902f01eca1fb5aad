import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { textOf } from '#test/support/agents.ts'
import { startBroker } from '#test/support/broker.ts'
import { startEngine, type TestEngine } from '#test/support/engine.ts'
import { addRemote } from '#test/support/provider-connection.ts'
import { startProvider } from '#test/support/provider.ts'
import { scratchFolder } from '#test/support/scratch.ts'

const PASSPHRASE = 'four unrelated words'
const SECRET = 'a-secret-value-0123456789'
const LOCAL = {
  kind: 'stdio' as const,
  command: 'db-server',
  args: ['--token', `arg-${SECRET}`],
  env: [{ name: 'DB_PASSWORD', value: SECRET }],
}

/** A set-up with one of everything. The agent may always write "agreed", and nothing else. */
async function fullSetup() {
  const scene = await startBroker()
  const { engine, attach } = scene
  const local = await engine.connections.save({ name: 'Database', transport: LOCAL })
  const agent = attach('coder', { tools: 'code', switches: { [local.id]: 'off' } })
  const { token } = engine.agents.add({ name: 'script' })
  const waiting = agent.call('notes__write', { text: 'agreed' })
  await expect.poll(() => engine.prompts.list()).toHaveLength(1)
  await engine.actions['prompts.answer']({ id: engine.prompts.list()[0].id, answer: 'always', limit: ['text'] })
  await waiting
  engine.settings.change((draft) => {
    draft.projects.push({ path: '/projects/shop', switches: { [scene.id]: 'on' } })
    Object.assign(draft.preferences, { theme: 'dark', allowServe: true })
  })
  const path = join(scratchFolder(), 'backup.json')
  const save = async (passphrase?: string) => engine.actions['backup.save']({ path, passphrase })
  return { ...scene, local, token, path, save }
}

async function restoreInto(engine: TestEngine, place: { path: string; passphrase?: string; replace?: string[] }) {
  const preview = await engine.actions['backup.preview'](place)
  await engine.actions['backup.restore']({ ...place, digest: preview.digest })
  return preview
}

function edit(path: string, change: (file) => unknown) {
  const file = JSON.parse(readFileSync(path, 'utf8'))
  change(file)
  writeFileSync(path, JSON.stringify(file))
}

test('with a passphrase, a new computer gets everything back, and the file shows nothing', async () => {
  const { engine, local, token, path, save, written } = await fullSetup()
  await save(PASSPHRASE)
  expect(readFileSync(path, 'utf8')).not.toMatch(/Database|a-secret|agreed/)
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600)

  const first = await startEngine()
  const preview = await restoreInto(first, { path, passphrase: PASSPHRASE })
  expect(preview.connections[1].details).toContainEqual({ label: 'Runs', value: `db-server --token arg-${SECRET}` })
  expect(preview.connections[1].access).toBe('On for everyone. Off for coder.')
  await first.close()

  const fresh = await startEngine({ folder: first.folder })
  const { agents, projects, preferences } = fresh.settings.current
  expect(await fresh.connections.draftOf(local.id)).toEqual(await engine.connections.draftOf(local.id))
  expect([agents[0].switches, projects]).toEqual([{ [local.id]: 'off' }, engine.settings.current.projects])
  expect(preferences).toMatchObject({ theme: 'dark', allowServe: false })
  expect(fresh.agents.byToken(token)?.id).toBe('script')
  expect(readFileSync(fresh.host.places.settings, 'utf8')).not.toContain(SECRET)

  const run = fresh.runs.start({ agent: 'coder', folder: null, via: 'bridge' })
  const result = await fresh.calls.call({
    run,
    target: { name: 'notes__write' },
    arguments: { text: 'agreed' },
    signal: run.signal,
  })
  expect([textOf(result), written()]).toEqual(['wrote agreed', ['agreed', 'agreed']])
})

test('without one, the file holds no secret, and the restore says what must be entered again', async () => {
  const { local, token, path, save } = await fullSetup()
  await save()
  expect(readFileSync(path, 'utf8')).not.toMatch(/a-secret|agreed|tokenHash/)
  const fresh = await startEngine()
  expect(await restoreInto(fresh, { path })).toMatchObject({
    withSecrets: false,
    connections: [{ reads: expect.arrayContaining(['echo']), toDo: [] }, { toDo: ['Enter its secrets again.'] }],
    approvalsLeftOut: 1,
  })
  expect([fresh.settings.current.approvals, fresh.agents.byToken(token)]).toEqual([[], undefined])
  expect(await fresh.pool.test(local.id)).toMatchObject({
    status: 'error',
    message: expect.stringContaining('enter them again'),
  })
})

test('a sign-in stays on its computer and at its address', async () => {
  const provider = await startProvider()
  onTestFinished(() => provider.close())
  const engine = await startEngine()
  await (await addRemote(engine, { url: provider.url })).signIn()
  const path = join(scratchFolder(), 'backup.json')
  await engine.actions['backup.save']({ path })
  const stateIn = (where: TestEngine) => where.state().connections[0].signIn.state

  const fresh = await startEngine()
  expect((await restoreInto(fresh, { path })).connections[0].toDo).toEqual(['Sign in again.'])
  await expect.poll(() => stateIn(fresh)).toBe('signed_out')
  await restoreInto(engine, { path })
  expect(stateIn(engine)).toBe('signed_in')
  edit(path, ({ setup }) => (setup.connections[0].transport.url += '?other'))
  await restoreInto(engine, { path })
  expect(stateIn(engine)).not.toBe('signed_in')
})

test('an approval of a whole connection for all agents is restored, and one for an hour is not saved', async () => {
  const { engine, attach, path, save } = await fullSetup()
  const [{ run }, tool] = [attach('other'), engine.catalog.lookUp({ name: 'notes__write' })]
  engine.approvals.grant('wide', run, tool, { span: 'always', conditions: [], wholeConnection: true, allAgents: true })
  engine.approvals.grant('brief', run, tool, { span: 'hour', conditions: [] })
  await save()
  const fresh = await startEngine()
  expect((await restoreInto(fresh, { path })).approvals).toMatchObject([{ agent: 'Every agent', tool: 'every tool' }])
  expect(fresh.state().approvals).toMatchObject([{ id: 'wide', agent: null, tool: null, status: 'active' }])
})

describe('onto a set-up that has moved on', () => {
  test('an agent that is here keeps where it runs, and one that is not comes back as remote', async () => {
    const engine = await startEngine()
    for (const id of ['moved', 'gone']) engine.agents.add({ id, name: id, remote: { kind: 'container' } })
    const path = join(scratchFolder(), 'backup.json')
    await engine.actions['backup.save']({ path })
    for (const id of ['moved', 'gone']) engine.actions['agents.remove']({ id })
    engine.agents.add({ id: 'moved', name: 'moved' })
    await restoreInto(engine, { path })
    expect(['moved', 'gone'].map((id) => engine.agents.find(id).remote)).toEqual([undefined, { kind: 'container' }])
  })

  test('it puts back what it holds, and leaves the rest and the newer token alone', async () => {
    const { engine, id, local, path, save, setMode, attach } = await fullSetup()
    await save(PASSPHRASE)
    await setMode('off', 'echo')
    const later = await engine.connections.save({ name: 'Later', transport: { ...LOCAL, args: [], env: [] } })
    engine.agents.change('coder', (agent) => (agent.switches = { [later.id]: 'off', [id]: 'off' }))
    const { token } = engine.agents.replaceToken('script')
    await restoreInto(engine, { path, passphrase: PASSPHRASE })
    expect(engine.settings.current.connections.map(({ name }) => name)).toEqual(['Notes', 'Database', 'Later'])
    expect(engine.agents.get('coder').switches).toEqual({ [later.id]: 'off', [local.id]: 'off' })
    expect(engine.agents.byToken(token)?.id).toBe('script')
    expect(engine.settings.current.approvals).toHaveLength(1)
    expect(engine.vault.keys('connection/')).toHaveLength(1)
    expect(textOf(await attach('new').call('notes__echo', { text: 'back' }))).toBe('back')
  })

  test('the same connection added again is matched, and another of its name is kept apart', async () => {
    const { server, path, save } = await fullSetup()
    await save()
    const fresh = await startEngine()
    const twin = await fresh.connections.save({
      name: 'Notes',
      transport: { kind: 'http', url: server.url, headers: [] },
    })
    await fresh.connections.save({ name: 'Database', transport: { kind: 'folder', path: scratchFolder() } })
    await restoreInto(fresh, { path })
    const { connections, projects } = fresh.settings.current
    expect(connections.map(({ name, slug }) => `${name}/${slug}`)).toEqual([
      'Notes/notes',
      'Database/database',
      'Database 2/database-2',
    ])
    expect(projects[0].switches).toEqual({ [twin.id]: 'on' })
  })

  test('saved secrets stay with an unchanged connection, and never follow the file to another command', async () => {
    const { engine, local, path, save } = await fullSetup()
    await save()
    await restoreInto(engine, { path })
    expect(JSON.stringify(await engine.connections.draftOf(local.id))).toContain(SECRET)
    edit(path, ({ setup }) =>
      Object.assign(setup.connections[1], { secrets: local.secrets }).transport.args.push('--other'),
    )
    await restoreInto(engine, { path })
    expect(JSON.stringify(await engine.connections.draftOf(local.id))).toContain(SECRET)
    await expect(engine.connections.draftOf(engine.connections.find('Database 2').id)).rejects.toThrow(
      'enter them again',
    )
    await restoreInto(engine, { path, replace: [local.id] })
    await expect(engine.connections.draftOf(local.id)).rejects.toThrow('enter them again')
  })
})

describe('nothing is written', () => {
  test.for([
    ['from a newer version', (file) => (file.version = 99), 'newer_data', /format 99/],
    ['with newer records', ({ setup }) => (setup.version = 99), 'newer_data', /This backup.*format 99/],
    ['of another kind', (file) => delete file.format, 'invalid', /not a Patchbay backup/],
    ['with a bad last record', ({ setup }) => (setup.agents[1].tools = 'all'), 'damaged_data', /agents.1.tools/],
    [
      'with an address that is refused',
      ({ setup }) => (setup.connections[0].transport.url = 'http://example.com'),
      'damaged_data',
      /transport.url/,
    ],
    [
      'with a connection twice',
      ({ setup }) => setup.connections.push(setup.connections[0]),
      'damaged_data',
      /listed twice/,
    ],
  ] as const)('for a file %s', async ([, change, code, message]) => {
    const { path, save } = await fullSetup()
    await save()
    const fresh = await startEngine()
    const before = fresh.settings.current
    const { digest } = await fresh.actions['backup.preview']({ path })
    edit(path, change)
    await expect(fresh.actions['backup.restore']({ path, digest })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    })
    expect(fresh.settings.current).toBe(before)
  })

  test('for a file with an invalid byte', async () => {
    const { engine, path, save } = await fullSetup()
    await save()
    writeFileSync(path, readFileSync(path, 'latin1').replace('/shop', '/café'), 'latin1')
    await expect(restoreInto(engine, { path })).rejects.toThrow('a byte that is not valid text')
  })

  test('over a file that is there, without the person’s word', async () => {
    const { engine, path, save } = await fullSetup()
    writeFileSync(path, 'my thesis')
    await expect(save()).rejects.toMatchObject({ code: 'conflict' })
    expect(readFileSync(path, 'utf8')).toBe('my thesis')
    await engine.actions['backup.save']({ path, replace: true })
    expect(readFileSync(path, 'utf8')).toContain('patchbay-backup')
  })

  test('for a file that changed after its preview', async () => {
    const { path, save } = await fullSetup()
    await save()
    const fresh = await startEngine()
    const { digest } = await fresh.actions['backup.preview']({ path })
    edit(path, ({ setup }) => (setup.connections[1].transport.command = 'other'))
    await expect(fresh.actions['backup.restore']({ path, digest })).rejects.toMatchObject({ code: 'conflict' })
    expect(fresh.settings.current.connections).toEqual([])
  })

  test('for a wrong passphrase, or when the settings cannot be saved', async () => {
    const { id, path, save } = await fullSetup()
    await save(PASSPHRASE)
    const fresh = await startEngine()
    for (const passphrase of [undefined, 'another one']) {
      await expect(restoreInto(fresh, { path, passphrase })).rejects.toMatchObject({
        fields: { passphrase: expect.any(String) },
      })
    }
    const stop = fresh.pins.changed.on(() => {
      stop()
      rmSync(fresh.host.places.settings)
      mkdirSync(fresh.host.places.settings)
    })
    await expect(restoreInto(fresh, { path, passphrase: PASSPHRASE })).rejects.toThrow('could not be saved')
    expect([fresh.settings.current.connections, fresh.vault.keys(''), fresh.pins.export(id)]).toEqual([[], [], null])
  })

  test('for a short passphrase, or over Patchbay’s own files', async () => {
    const { engine, save } = await fullSetup()
    await expect(save('')).rejects.toThrow('at least 8')
    await expect(engine.actions['backup.save']({ path: engine.host.places.vault })).rejects.toThrow('outside')
  })
})

test('an address that is secret as a whole can be kept in an edit, and breaks no backup', async () => {
  const url = `http://127.0.0.1:1/${SECRET}`
  const engine = await startEngine()
  const draft = { name: 'Hook', transport: { kind: 'http' as const, url, headers: [] }, secrets: [url] }
  const { id, transport } = await engine.connections.save(draft, { enabled: false })
  expect(transport).toMatchObject({ url: '[redacted]' })

  await engine.connections.save({ id, name: 'Renamed', transport })
  expect(await engine.connections.draftOf(id)).toMatchObject({ name: 'Renamed', transport: { url } })
  const altered = { id, name: 'Renamed', transport: { ...transport, url: '[redacted].example.com' } }
  await expect(engine.connections.save(altered)).rejects.toThrow('not a web address')

  const path = join(scratchFolder(), 'backup.json')
  await engine.actions['backup.save']({ path })
  const preview = await restoreInto(await startEngine(), { path })
  expect(preview.connections).toMatchObject([{ name: 'Renamed', toDo: ['Enter its secrets again.'] }])
})
