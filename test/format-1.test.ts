// fixtures/format-1 was written by the first release. Never record it again: add a migration, and a new fixture beside it.
import { createHash } from 'node:crypto'
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { startEngine } from './support/engine.ts'
import { scratchFolder } from './support/scratch.ts'

const FIXTURE = join(import.meta.dirname, 'fixtures/format-1')
const PASSPHRASE = 'format one passphrase'

function copyOfFixture() {
  const folder = scratchFolder()
  cpSync(join(FIXTURE, 'data'), folder, { recursive: true })
  return folder
}

function openCopy(folder = copyOfFixture(), home = scratchFolder()) {
  return startEngine({ folder, home, host: { passphrase: PASSPHRASE } })
}

const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'))

/** Every file but the log, by its name. */
function hashesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'patchbay.log')
    .map((entry) => join(entry.parentPath, entry.name))
  return Object.fromEntries(files.map((file) => [file.slice(folder.length + 1), hashOf(readFileSync(file))]))
}

const hashOf = (content) => createHash('sha256').update(content).digest('hex')

async function expectSetUp(engine) {
  const { id } = engine.connections.find('Tracker · 工作')
  const transportOf = async (name) => (await engine.connections.draftOf(name)).transport
  expect(engine.state()).toMatchObject({
    unreadable: [],
    preferences: { theme: 'dark', retentionDays: 3650 },
    connections: [
      { slug: 'tracker', toolCount: 3, reviewed: true },
      { slug: 'local', enabled: false, sharing: 'project' },
      { slug: 'files', transport: { kind: 'folder' } },
      { slug: 'notes', enabled: false, toolCount: 2 },
    ],
    agents: [
      { id: 'agent' },
      { id: 'cursor', client: 'cursor' },
      { id: 'script', readOnly: true, tools: 'search', switches: { [id]: 'off' } },
    ],
    projects: [{ switches: { [id]: 'on' } }],
    approvals: [
      { agent: 'cursor', tool: 'add_item', conditions: [{ kind: 'equals', argument: 'team', value: 'ENG' }] },
    ],
  })
  expect(await transportOf('tracker')).toMatchObject({
    headers: [{ value: 'header value for format one' }, { value: 'eu' }],
  })
  expect(await transportOf('local')).toMatchObject({
    args: ['--token', 'argument-for-format-one'],
    env: [{ name: 'NOTES_KEY', value: 'variable for format one' }],
  })
  expect(engine.agents.byToken(readFileSync(join(FIXTURE, 'agent-token.txt'), 'utf8')).id).toBe('script')

  const run = engine.runs.start({ agent: 'cursor', folder: null, via: 'bridge' })
  expect(engine.catalog.lookUp({ name: 'tracker__list_items' }).mode).toBe('read')
  expect(
    engine.approvals.covering(run, engine.catalog.lookUp({ name: 'tracker__add_item' }), { team: 'ENG' }),
  ).toBeDefined()
}

test('a data folder of format 1 opens whole', async () => {
  const engine = await openCopy()
  await expectSetUp(engine)
  const { connections, prompts, approvals } = engine.state()
  expect(connections[3].signIn).toMatchObject({ state: 'signed_in', scopes: ['notes:read', 'notes:write'] })
  expect(prompts).toMatchObject([{ kind: 'tool-change', changes: [{ after: { description: 'Drops every item.' } }] }])
  expect(approvals[0].uses).toBe(1)

  const wired = join(engine.folder, 'backups/wired')
  const sealed = readFileSync(
    join(
      wired,
      readdirSync(wired).find((name) => name.endsWith('.sealed')),
    ),
  )
  expect(engine.vault.unseal(sealed).toString()).toBe('{\n  // mine\n  "mcpServers": {}\n}\n')
})

test('the files are in format 2 afterwards, no old copy is left, and a second open changes nothing', async () => {
  const folder = copyOfFixture()
  const before = hashesIn(folder)
  await (await openCopy(folder)).close()
  const after = hashesIn(folder)
  expect(jsonAt(folder, 'settings.json')).toEqual({ ...jsonAt(FIXTURE, 'data/settings.json'), version: 2 })
  expect(jsonAt(folder, 'vault.json')).toMatchObject({ version: 2, key: jsonAt(FIXTURE, 'data/vault.json').key })
  const changed = Object.keys(after).filter((name) => after[name] !== before[name])
  const launcher = process.platform === 'win32' ? 'bin\\patchbay.cmd' : 'bin/patchbay'
  expect(changed.toSorted()).toEqual([launcher, 'engine.lock', 'settings.json', 'trace.db', 'vault.json'])

  const again = await openCopy(folder)
  expect(hashesIn(folder)).toMatchObject(after)
  await expectSetUp(again)
  const { connections, prompts, vault } = again.state()
  expect([vault.status, connections[3].signIn.state, again.opened]).toEqual(['open', 'signed_in', []])
  expect(again.vault.get(`sign-in/${connections[3].id}`).grant).toMatchObject({
    accessToken: expect.any(String),
    refreshToken: expect.any(String),
  })
  // The release had left this one change waiting. Nothing else asks.
  expect(prompts).toMatchObject([{ kind: 'tool-change', changes: [{ name: 'drop_item' }] }])
})

test('Disconnect gives back the exact bytes of a file that the release connected', async () => {
  const [folder, home] = [copyOfFixture(), scratchFolder()]
  const launcher = '/tmp/format-1/data/bin/patchbay'
  const entry = { type: 'stdio', command: launcher, args: ['mcp', '--agent', 'cursor'] }
  const connected = `${JSON.stringify({ mcpServers: { patchbay: entry } }, null, 2).replace('{', '{\n  // mine')}\n`
  const path = join(home, '.cursor/mcp.json')
  mkdirSync(dirname(path))
  writeFileSync(path, connected)
  // The record names the home that it was made in, so it is pointed at this test's.
  const [from, to] = ['3a1023c46d3d70e9', hashOf(path).slice(0, 16)].map((id) => `${folder}/backups/wired/cursor.${id}`)
  const record = jsonAt(`${from}.json`)
  expect(record.undo.left).toBe(hashOf(connected))
  for (const kind of ['json', 'sealed']) renameSync(`${from}.${kind}`, `${to}.${kind}`)
  writeFileSync(`${to}.json`, JSON.stringify({ ...record, path }))

  const engine = await openCopy(folder, home)
  engine.host.places.launcher = launcher
  expect(await engine.actions['clients.disconnect']({ client: 'cursor' })).toEqual([{ path, change: 'restored' }])
  expect(readFileSync(path, 'utf8')).toBe('{\n  // mine\n  "mcpServers": {}\n}\n')
})

test('a tool that has not changed since format 1 still matches its pin', async () => {
  const engine = await openCopy()
  const { id } = engine.connections.find('tracker')
  const tools = [{ name: 'add_item', description: 'Adds an item.', inputSchema: { type: 'object' } }]
  engine.pins.observe(id, { tools, instructions: 'Be brief.', capabilities: {}, complete: true })
  expect(engine.state().connections[0]).toMatchObject({ toolCount: 1, heldCount: 0 })
})

test('a trace of format 1 is read and searched', async () => {
  const engine = await openCopy()
  const page = async (filter) => (await engine.actions['trace.page']({ filter, limit: 100 })).rows
  const calls = (await page({})).filter(({ kind }) => kind === 'call')
  expect(calls.map(({ tool, outcome, allowedBy }) => [tool, outcome, allowedBy])).toEqual([
    ['drop_item', 'denied', null],
    ['add_item', 'ok', 'standing'],
    ['add_item', 'ok', 'person'],
    ['list_items', 'ok', 'read'],
  ])
  const [found] = await page({ search: 'checkout' })
  expect(found.argumentsLine).toBe('team: ENG · title: Checkout fails')
  expect((await engine.actions['trace.entry']({ id: found.id })).arguments).toEqual({
    team: 'ENG',
    title: 'Checkout fails',
  })
})

test('a backup of format 1 restores whole', async () => {
  const engine = await startEngine()
  const file = { path: join(FIXTURE, 'backup.json'), passphrase: PASSPHRASE }
  const { digest } = await engine.actions['backup.preview'](file)
  await engine.actions['backup.restore']({ ...file, digest })
  await expectSetUp(engine)

  const again = { path: join(scratchFolder(), 'backup.json') }
  await engine.actions['backup.save'](again)
  expect(jsonAt(again.path)).toMatchObject({ version: 2, setup: { version: 2 } })
})

test.each(['utf8', 'utf16le'])(
  'a backup of format 1 that an editor saved as %s with a mark restores',
  async (encoding) => {
    const path = join(scratchFolder(), 'backup.json')
    const setup = { preferences: {}, connections: [], agents: [{ id: 'a', name: '工作' }], projects: [], approvals: [] }
    const file = { format: 'patchbay-backup', version: 1, createdAt: '2026-01-01T00:00:00Z', setup }
    writeFileSync(path, `\uFEFF${JSON.stringify(file)}`, encoding)
    const engine = await startEngine()
    await engine.actions['backup.restore']({ path, digest: (await engine.actions['backup.preview']({ path })).digest })
    expect(engine.state().agents).toMatchObject([{ name: '工作', patienceSeconds: 50 }])
  },
)
