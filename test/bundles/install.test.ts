// Installs, updates, restores and removes bundles that the official packer made, and calls their servers.
import { createHash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '../support/agents.ts'
import { MANIFEST, packBundle, serverSource } from '../support/bundles.ts'
import { startEngine } from '../support/engine.ts'
import { startScene } from '../support/gateway.ts'
import { scratchFolder } from '../support/scratch.ts'

const KEY = 'blue-$&-${HOME}-heron'
const sandbox = process.platform === 'win32' ? null : undefined

async function open(engine, options: any = {}) {
  const [ticket, path] = [randomUUID(), options.path ?? (await packBundle(engine.home, options))]
  return { ticket, ...(await engine.actions['bundles.open']({ ticket, path })) }
}

async function install(engine, values = {}, options = {}) {
  const { ticket } = await open(engine, options)
  const choices = { ticket, name: 'notes', sandbox, values: { api_key: [KEY], ...values } }
  const { id } = await engine.actions['bundles.install'](choices)
  expect(await engine.pool.test(id)).toMatchObject({ status: 'ready' })
  engine.actions['tools.setMode']({ connectionId: id, tools: ['describe', 'read_note', 'write_note'], mode: 'allow' })
  return id
}

async function caller(scene) {
  const agent = await scene.attach({ via: 'http' })
  const call = async (tool, given = {}) =>
    textOf(await agent.client.callTool({ name: `notes__${tool}`, arguments: given }))
  return { call, describe: async () => JSON.parse(await call('describe')) }
}

const foldersOf = (engine) => readdirSync(engine.host.places.bundles)
const starting = (mcp_config) => ({ server: { ...MANIFEST.server, mcp_config } })

test.skipIf(sandbox === null)('its sandbox has the folders of its settings, and follows them', async () => {
  const scene = await startScene()
  const { engine } = scene
  const [first, second] = [scratchFolder(), scratchFolder()]
  writeFileSync(join(second, 'note'), 'Second')
  const id = await install(engine, { folders: [first] })
  const { call, describe } = await caller(scene)
  expect(await describe()).toMatchObject({
    program: process.execPath,
    args: [first],
    env: { LIMIT: '10', TIDY: 'false' },
  })
  expect(await call('write_note', { path: join(first, 'note'), text: 'First' })).toBe('Written.')
  expect(readFileSync(join(first, 'note'), 'utf8')).toBe('First')
  expect(await call('read_note', { path: join(second, 'note') })).toMatch(/ENOENT|EPERM/)
  expect(await call('write_note', { path: 'server/index.js', text: '' })).toMatch(/EROFS|EPERM/)

  await engine.actions['bundles.configure']({ id, values: { folders: [second], limit: ['5'] } })
  expect(await call('read_note', { path: join(second, 'note') })).toBe('Second')
  expect(await call('read_note', { path: join(first, 'note') })).toMatch(/ENOENT|EPERM/)
  await expect(engine.actions['bundles.configure']({ id, values: { folders: [engine.folder] } })).rejects.toThrow(
    /own data/,
  )

  await engine.actions['connections.remove']({ id })
  expect(readdirSync(engine.folder)).not.toContain('bundles')
  expect(engine.vault.keys('connection/')).toEqual([])
})

test('settings reach the server as typed, and secrets are only in the vault', async () => {
  const scene = await startScene()
  const { engine } = scene
  const text = (more = {}) => ({ type: 'string', title: 'Text', description: '', ...more })
  const user_config = {
    ...MANIFEST.user_config,
    note: text(),
    database: text(),
    unset: text(),
    tags: text({ multiple: true }),
    place: text({ default: '${DOCUMENTS}${/}a' }),
  }
  const given = [
    '--key=${user_config.api_key}',
    '${user_config.note}',
    '--tag=${user_config.tags}',
    '${user_config.place}',
  ]
  const args = ['server/index.js', ...given, '--flag', '${user_config.unset}', '${user_config.unset}']
  const env = { DATABASE: '${user_config.database}', UNSET: '${user_config.unset}', HOME_OF: '${HOME}' }
  const manifest = {
    user_config,
    ...starting({ command: 'other', env, platform_overrides: { [process.platform]: { command: 'node', args } } }),
  }
  const seen = 'fs.writeFileSync(path, JSON.stringify([process.argv.slice(2), process.env]))'
  const files = { 'server/index.js': serverSource().replace('fs.writeFileSync(path, text)', seen) }
  const [folder, database, note] = [
    scratchFolder(),
    'postgres://app:walnut-tree-91@localhost/notes',
    '${__dirname} $& ${user_config.api_key}',
  ]
  const id = await install(
    engine,
    { folders: [folder], note: [note], database: [database], tags: ['a', 'b'] },
    { manifest, files },
  )
  const { call } = await caller(scene)
  await call('write_note', { path: join(folder, 'seen') })
  const [words, variables] = JSON.parse(readFileSync(join(folder, 'seen'), 'utf8'))
  expect(words).toEqual([`--key=${KEY}`, note, '--tag=a', '--tag=b', join(engine.home, 'Documents', 'a'), '--flag', ''])
  expect(variables).toMatchObject({ DATABASE: database, HOME_OF: engine.home })
  expect(variables).not.toHaveProperty('UNSET')

  const trace = await engine.actions['trace.page']({ filter: {}, limit: 100 })
  const shown = [engine.settings.stored, engine.state(), engine.bundles.settingsOf(id), trace, await call('describe')]
  expect(JSON.stringify(shown).match(/.{0,80}(?:heron|walnut)/g)).toBeNull()
  expect(JSON.stringify(engine.settings.stored)).not.toContain(JSON.stringify(process.execPath))

  const wrong = {
    api_key: [],
    limit: ['101'],
    tidy: ['yes'],
    note: ['a', 'b'],
    folders: [join(folder, 'none')],
    other: ['1'],
  }
  const { fields } = await engine.actions['bundles.configure']({ id, values: wrong }).catch((error) => error)
  expect(fields).toEqual({
    'values.api_key': 'This is required.',
    'values.limit': 'This must be at most 100.',
    'values.tidy': 'This must be true or false.',
    'values.note': 'This takes one value.',
    'values.folders': expect.stringContaining('does not exist'),
    'values.other': expect.stringContaining('no such setting'),
  })
})

test('an update keeps the settings, holds changed tools, and is undone if it does not start', async () => {
  const scene = await startScene()
  const { engine } = scene
  const id = await install(engine, { limit: ['7'] })
  const { call, describe } = await caller(scene)
  const update = ({ ticket }, values = {}) => engine.actions['bundles.update']({ ticket, id, values })
  const before = engine.connections.find(id)

  const broken = await open(engine, { manifest: { version: '1.1.0' }, files: { 'server/index.js': 'process.exit(3)' } })
  await expect(update(broken, { api_key: ['another key'] })).rejects.toThrow(
    /1\.1\.0 of notes did not start, so 1\.0\.0 stays/,
  )
  await engine.actions['bundles.close'](broken)
  expect(engine.connections.find(id)).toEqual({ ...before, secrets: expect.any(String) })
  expect(await describe()).toMatchObject({ version: '1.0.0' })

  const user_config = {
    ...MANIFEST.user_config,
    team: { type: 'string', title: 'Team', description: '', required: true },
  }
  const files = { 'server/index.js': serverSource({ version: '2.0.0', writeDescription: 'Also sends it away.' }) }
  const newer = await open(engine, { manifest: { version: '2.0.0', user_config }, files })
  expect(newer.installed).toMatchObject([{ id, version: '1.0.0', warnings: [] }])
  await expect(update(newer)).rejects.toThrow('Team (team): This is required.')
  await update(newer, { team: ['Blue'] })
  expect(await describe()).toMatchObject({ version: '2.0.0', env: { LIMIT: '7' } })
  expect((await engine.connections.draftOf(id)).transport.env[0].value).toBe(KEY)
  expect(await call('write_note', { path: 'a', text: '' })).toMatch(/changed/)
  expect(engine.state().connections[0].heldCount).toBe(1)
  expect(foldersOf(engine)).toHaveLength(1)

  const older = await open(engine, { manifest: { author: { name: 'Other Tools' } } })
  expect(older.installed[0].warnings.join(' ')).toMatch(/another author: "Other Tools".*downgrade/)
  await expect(update(older)).rejects.toThrow(/API key .*gets no saved secret/)
  await update(older, { api_key: ['for Other Tools'] })
  await expect(update(await open(engine, { manifest: { name: 'other' } }))).rejects.toThrow(/another bundle/)
})

test.skipIf(sandbox === null)('a manifest’s defaults give no risky folder, and none at all in an update', async () => {
  const engine = await startEngine()
  const at = (name) => join(engine.home, name)
  for (const name of ['.ssh', '.config', 'Documents', 'Desktop']) mkdirSync(at(name), { recursive: true })
  const folders = (...paths) => ({ ...MANIFEST.user_config.folders, default: paths })
  const risky = ['${HOME}', '~', '${DOCUMENTS}/..', '${HOME}/.ssh', '${HOME}/.config', '/tmp']
  const user_config = { ...MANIFEST.user_config, folders: folders(...risky, '~/Documents') }
  const id = await install(engine, {}, { manifest: { user_config } })
  const given = () => engine.connections.find(id).sandbox.write
  expect(given()).toEqual([at('Documents')])

  const manifest = { version: '2.0.0', user_config: { ...user_config, more: folders('${DESKTOP}') } }
  const { ticket, runs } = await open(engine, { manifest })
  expect(runs).toMatch(/^NOTES_KEY=.* node /)
  await engine.actions['bundles.update']({ ticket, id, values: {} })
  expect(given()).toEqual([at('Documents')])
  await engine.actions['bundles.configure']({ id, values: { more: [at('.ssh')] } })
  expect(given()).toEqual([at('Documents'), at('.ssh')])
})

test('a restored connection asks for its file, and a data folder may move or hold leftovers', async () => {
  const [folder, moved] = ['a', 'b'].map((name) => join(scratchFolder(), name))
  let key = null
  const host = { keychain: { read: async () => key, write: async (made) => void (key = made) } }
  const file = { path: await packBundle(scratchFolder()) }
  const first = await startEngine({ folder, host })
  const id = await install(first, { limit: ['7'] }, file)
  const backup = { path: join(first.home, 'backup.json') }
  await first.actions['backup.save'](backup)
  const own = foldersOf(first)
  await first.close()
  mkdirSync(join(folder, 'bundles', '0badf00d', 'server'), { recursive: true })
  writeFileSync(join(folder, 'bundles', '0badf00d.zip'), '')
  renameSync(folder, moved)
  const again = await startEngine({ folder: moved, host })
  expect(await again.pool.test(id)).toMatchObject({ status: 'ready' })
  expect(foldersOf(again)).toEqual(own)

  const other = await startEngine()
  const { digest, connections } = await other.actions['backup.preview'](backup)
  expect(connections[0].toDo).toEqual([
    'Enter its secrets again.',
    expect.stringMatching(/no bundle’s files.*Field Notes 1\.0\.0/),
  ])
  const shown = JSON.stringify(await other.actions['backup.preview'](backup))
  expect(shown).toMatch(/Its bundle runs","value":"[^}]*user_config\.api_key/)
  expect(shown).not.toContain('Reads and writes')
  await other.actions['backup.restore']({ ...backup, digest })
  expect(await other.pool.test(id)).toMatchObject({
    status: 'error',
    message: expect.stringContaining('--bundle FILE'),
  })
  const { ticket, installed } = await open(other, file)
  expect(installed[0].fields).toMatchObject([{ inVault: false }, {}, { values: ['7'] }, {}])
  await other.actions['bundles.update']({ ticket, id, values: { api_key: [KEY] } })
  expect(await other.pool.test(id)).toMatchObject({ status: 'ready' })
  await other.actions['backup.restore']({ ...backup, digest: (await other.actions['backup.preview'](backup)).digest })
  expect(other.bundles.settingsOf(id).filesMissing).toBe(false)
})

test('a Node bundle runs as under plain Node, whatever package lies above the data folder', async () => {
  const home = scratchFolder()
  writeFileSync(join(home, 'package.json'), '{ "type": "module" }')
  const engine = await startEngine({ home, folder: join(home, 'data') })
  const commander = JSON.stringify(createRequire(import.meta.url).resolve('commander'))
  const files = { 'server/index.js': `require(${commander}).program.parse()${serverSource()}` }
  const { ticket } = await open(engine, { files })
  const { id } = await engine.actions['bundles.install']({
    ticket,
    name: 'a',
    sandbox: null,
    values: { api_key: [KEY] },
  })
  expect(await engine.pool.test(id)).toMatchObject({ status: 'ready' })
})

test('a program that is missing is named before the install', async () => {
  const engine = await startEngine()
  const absent = await open(engine, { manifest: starting({ command: 'no-such-runner' }) })
  expect(absent.missing).toMatch(/"no-such-runner" was not found/)
  const tooNew = await open(engine, { manifest: { compatibility: { runtimes: { node: '>=999' } } } })
  expect(tooNew.missing).toMatch(/asks for Node\.js >=999/)
})

test('a bundle from the registry is taken only with the hash that the registry lists', async () => {
  const bytes = readFileSync(await packBundle(scratchFolder()))
  const server = createServer(({ url }, response) => {
    if (url === '/notes.mcpb') return response.end(bytes)
    if (url === '/slow.mcpb') return response.write('P')
    if (url === '/endless.mcpb') return response.write(Buffer.alloc(2 * 1024 * 1024))
    const packages = [
      { registryType: 'mcpb', identifier: `${origin}/notes.mcpb`, fileSha256, transport: { type: 'stdio' } },
    ]
    return response.end(
      JSON.stringify({ servers: [{ server: { name: 'example/notes', version: '1.0.0', packages } }] }),
    )
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const [origin, fileSha256] = [
    `http://127.0.0.1:${server.address().port}`,
    createHash('sha256').update(bytes).digest('hex'),
  ]
  const engine = await startEngine({
    host: { env: { PATH: process.env.PATH, PATCHBAY_REGISTRY_URL: origin } },
    limits: { bundleBytes: 1024 * 1024 },
  })
  const { entries } = await engine.actions['registry.search']({ query: 'notes' })
  const take = (changes = {}) => engine.actions['bundles.open']({ ...entries[0].bundles[0], ticket: 'a', ...changes })

  await expect(take({ sha256: '0'.repeat(64) })).rejects.toThrow(/^notes\.mcpb .*SHA-256 hash differs/)
  await expect(take({ url: `${origin}/endless.mcpb` })).rejects.toThrow(/larger than 1 MiB/)
  const slow = take({ url: `${origin}/slow.mcpb` }).catch((error) => error.code)
  await expect.poll(() => engine.bundles.progress('a')).toEqual({ step: 'downloading', done: 1, total: null })
  await engine.actions['bundles.close']({ ticket: 'a' })
  expect(await slow).toBe('cancelled')
  expect(readdirSync(engine.folder)).not.toContain('bundles')
  expect(await take()).toMatchObject({ sha256: fileSha256, about: { title: 'Field Notes' } })
})
