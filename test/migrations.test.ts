// Migrations under kills, full disks, failing steps and newer files. Steps that no release has are appended for one test.
import { spawnSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, onTestFinished, test } from 'vitest'
import { openDatabase } from '#main/engine/storage/database.ts'
import * as formats from '#main/engine/storage/formats.ts'
import { removeDrafts } from '#main/engine/storage/drafts.ts'
import { readVaultFile, unsealEntries } from '#main/engine/storage/vault-file.ts'
import { VaultKeys } from '#main/engine/storage/vault-keys.ts'
import { runWithLittleRoom } from './support/disk.ts'
import { COMPILE_CACHE } from './support/compile-cache.js'
import { startEngine } from './support/engine.ts'
import { scratchFolder } from './support/scratch.ts'

const FIXTURE = join(import.meta.dirname, 'fixtures/format-1')
const PASSPHRASE = 'format one passphrase'
const WIRED = 'backups/wired/cursor.3a1023c46d3d70e9.json'
const FILES = ['settings.json', 'vault.json', 'sign-ins.json', 'definitions.db', 'trace.db', WIRED]

function copyOfFixture() {
  const folder = scratchFolder()
  cpSync(join(FIXTURE, 'data'), folder, { recursive: true })
  return folder
}

const open = (folder) => startEngine({ folder, host: { passphrase: PASSPHRASE } })
const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'))
const bytesIn = (folder, files = FILES) => files.map((name) => readFileSync(join(folder, name), 'base64'))
const moduleAt = (path) => `await import(${JSON.stringify(new URL(`../src/main/${path}`, import.meta.url))})`
const run = (source) =>
  spawnSync(process.execPath, ['--input-type=module', '-e', source], {
    encoding: 'utf8',
    env: { ELECTRON_RUN_AS_NODE: '1', NODE_COMPILE_CACHE: COMPILE_CACHE },
  })

function append(format, step) {
  format.steps.push(step)
  onTestFinished(() => void format.steps.pop())
}

function query(path, sql) {
  using database = new DatabaseSync(path)
  return database
    .prepare(sql)
    .all()
    .map((row) => Object.values(row)[0])
}

const openSettingsAndVault = (folder) => `
  const { terminalHost } = ${moduleAt('cli/terminal-host.ts')}
  const { openSettings } = ${moduleAt('engine/storage/settings.ts')}
  const { Vault } = ${moduleAt('engine/storage/vault.ts')}
  const host = terminalHost(${JSON.stringify({ PATCHBAY_HOME: folder, PATCHBAY_PASSPHRASE: PASSPHRASE })})
  const settings = openSettings(host)
  const vault = new Vault({ host, redactor: { hold() {} } })
  await vault.open()
  console.log(JSON.stringify([settings.current.connections.length, vault.keys('').length]))`

test('format 2 writes out defaults, and carries unknown keys and unreadable records unchanged', async () => {
  const folder = scratchFolder()
  const broken = [{ id: 'x', transport: 7 }, 'text']
  const settings = { version: 1, preferences: { gatewayPort: 0, redirectPort: 0 }, more: [1], connections: broken }
  writeFileSync(join(folder, 'settings.json'), JSON.stringify({ ...settings, projects: [{ path: '/p', note: 1 }] }))
  await open(folder)
  expect(jsonAt(folder, 'settings.json')).toEqual({
    ...settings,
    version: 2,
    connections: [{ ...broken[0], keptFromFormat: 1 }, 'text'],
    projects: [{ path: '/p', note: 1, switches: {} }],
  })
})

test('a record that is repaired later goes through every step that it missed, once', async () => {
  const folder = scratchFolder()
  const path = join(folder, 'settings.json')
  const agents = [
    { id: 'late', name: 'Late', tokenHash: 7 },
    { id: 'sound', name: 'Sound', tokenHash: '' },
  ]
  writeFileSync(path, JSON.stringify({ version: 1, agents }))
  append(formats.SETTINGS, (file) => file.agents?.forEach((agent) => (agent.name += ' 3')))
  await (await open(folder)).close()
  append(formats.SETTINGS, (file) => file.agents?.forEach((agent) => (agent.name += ' 4')))
  await (await open(folder)).close()
  expect(jsonAt(path).agents).toContainEqual({ ...agents[0], keptFromFormat: 1 })

  writeFileSync(path, readFileSync(path, 'utf8').replace('"tokenHash": 7', '"tokenHash": ""'))
  const engine = await open(folder)
  engine.agents.add({ name: 'New' })
  await engine.close()
  const names = (await open(folder)).state().agents.map(({ name }) => name)
  expect(names.toSorted()).toEqual(['Late 3 4', 'New', 'Sound 3 4'])
  expect(readFileSync(path, 'utf8')).not.toContain('keptFromFormat')
})

test.skipIf(process.platform === 'win32')('a file-size limit fails the write, and not the process', () => {
  const output = runWithLittleRoom(`
    const { replaceFile } = ${moduleAt('engine/storage/replace-file.ts')}
    const alive = setInterval(() => {}, 1000)
    try {
      replaceFile(${JSON.stringify(join(scratchFolder(), 'big'))}, 'x'.repeat(5000))
    } catch (error) {
      console.log(error.code)
    }
    // A signal is handled on a later turn of the event loop.
    for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate)
    clearInterval(alive)`)
  expect(output).toBe('EFBIG\n')
})

test('one appended function migrates each kind of file', async () => {
  append(formats.SETTINGS, ({ agents }) => agents?.forEach((agent) => (agent.name += '!')))
  append(formats.VAULT, ({ entries }) => entries.push({ key: 'added', value: 1, secrets: [] }))
  append(formats.SIGN_INS, (file) => (file.added = true))
  append(formats.EDIT_RECORD, (record) => (record.added = true))
  for (const format of [formats.DEFINITIONS, formats.TRACE]) append(format, (db) => db.exec('CREATE TABLE added (a)'))
  const folder = copyOfFixture()
  await (await open(folder)).close()
  const engine = await open(folder)
  expect([engine.state().agents[0].name, engine.vault.get('added')]).toEqual(['Agent!', 1])
  await engine.close()
  for (const name of ['sign-ins.json', WIRED]) expect(jsonAt(folder, name)).toMatchObject({ version: 2, added: true })
  for (const [name, version] of Object.entries({ 'definitions.db': 2, 'trace.db': 3 })) {
    expect(query(join(folder, name), 'SELECT count(*) FROM added UNION ALL SELECT * FROM pragma_user_version')).toEqual(
      [0, version],
    )
  }

  const other = await startEngine()
  const backup = { path: join(FIXTURE, 'backup.json'), passphrase: PASSPHRASE }
  await other.actions['backup.restore']({ ...backup, digest: (await other.actions['backup.preview'](backup)).digest })
  expect(other.state().agents[0].name).toBe('Agent!')
})

test.each([...FILES, 'desktop.json'])('a newer %s is refused before any file is migrated', async (name) => {
  const folder = copyOfFixture()
  if (name.endsWith('.db')) query(join(folder, name), 'PRAGMA user_version = 99')
  else writeFileSync(join(folder, name), '{"version":99}')
  const before = bytesIn(folder, [...FILES, name])
  await expect(open(folder)).rejects.toMatchObject({
    code: 'newer_data',
    message: expect.stringContaining('format 99'),
  })
  expect(bytesIn(folder, [...FILES, name])).toEqual(before)
})

test.each([
  ['settings.json', formats.SETTINGS, (file) => file.agents.pop()],
  ['vault.json', formats.VAULT, (vault) => delete vault.envelope.key],
  ['sign-ins.json', formats.SIGN_INS, (file) => file.standings.pop()],
  ['definitions.db', formats.DEFINITIONS, (database) => database.exec('DELETE FROM pins')],
  ['trace.db', formats.TRACE, (database) => database.exec('DELETE FROM rows')],
])('a step that fails halfway leaves %s as it was', async (name, format, harm) => {
  append(format, harm)
  append(format, (data) => (data.exec ? data.exec('SELECT * FROM missing') : JSON.parse('')))
  const folder = copyOfFixture()
  const failure = await open(folder).then(
    async (engine) => {
      const message = await engine.vault.open().then(() => engine.trace.status().fault, String)
      await engine.close()
      return message
    },
    (error) => error.message,
  )
  expect(failure).toContain(`${name} could not be brought to format`)
  expect(bytesIn(folder, [name])).toEqual(bytesIn(join(FIXTURE, 'data'), [name]))
})

test.skipIf(process.platform === 'win32')('on a full disk the old files stay whole, and are still used', () => {
  const folder = copyOfFixture()
  expect(JSON.parse(runWithLittleRoom(openSettingsAndVault(folder)))).toEqual([4, 4])
  expect(bytesIn(folder)).toEqual(bytesIn(join(FIXTURE, 'data')))
  expect(readdirSync(folder)).toEqual(readdirSync(join(FIXTURE, 'data')))
})

test('a kill at each step of writing leaves the settings and the vault whole', { timeout: 180_000 }, async () => {
  const oldVault = readVaultFile(join(FIXTURE, 'data/vault.json'))
  const key = await new VaultKeys(null).unwrap(oldVault.key, PASSPHRASE)
  const seen = new Set()
  for (let step = 1, killed = true; killed; step++) {
    const folder = copyOfFixture()
    // Dies in the middle of a write, or just before a flush or a rename.
    const { status, signal, stderr } = run(`
      import fs from 'node:fs'
      let left = ${step}
      for (const name of ['writeFileSync', 'fsyncSync', 'renameSync']) {
        const real = fs[name]
        fs[name] = (...args) => {
          if (--left > 0) return real(...args)
          if (name === 'writeFileSync') real(args[0], args[1].slice(0, 100))
          process.kill(process.pid, 'SIGKILL')
        }
      }
      process.getBuiltinModule('node:module').syncBuiltinESMExports()
      ${openSettingsAndVault(folder)}`)
    killed = signal === 'SIGKILL'
    expect(killed || status === 0, stderr).toBe(true)
    const [settings, vault] = [jsonAt(folder, 'settings.json'), readVaultFile(join(folder, 'vault.json'))]
    expect({ ...settings, version: 1 }).toEqual(jsonAt(FIXTURE, 'data/settings.json'))
    expect(unsealEntries(vault, key, {}).entries).toEqual(unsealEntries(oldVault, key, {}).entries)
    seen.add(`${settings.version} ${vault.version}`)
    removeDrafts(folder)
    expect(readdirSync(folder)).toEqual(readdirSync(join(FIXTURE, 'data')))
  }
  expect([...seen]).toEqual(['1 1', '2 1', '2 2'])
})

test.each([
  ['definitions.db', 'DEFINITIONS', formats.DEFINITIONS, 'pins', 'DELETE'],
  ['trace.db', 'TRACE', formats.TRACE, 'rows', 'WAL'],
])('a kill in the middle of a step leaves %s whole', (name, exported, format, table, journal) => {
  const path = join(copyOfFixture(), name)
  const before = query(path, `SELECT rowid FROM ${table}`)
  const { signal } = run(`
    const { ${exported}: format } = ${moduleAt('engine/storage/formats.ts')}
    const { openDatabase } = ${moduleAt('engine/storage/database.ts')}
    // More than SQLite's cache holds, so that the change has reached the disk.
    format.steps.push((database) => database.exec('DELETE FROM ${table}; CREATE TABLE big AS SELECT randomblob(9e6)'))
    format.steps.push(() => process.kill(process.pid, 'SIGKILL'))
    openDatabase(${JSON.stringify(path)}, format, '', '${journal}')`)
  expect(signal).toBe('SIGKILL')
  openDatabase(path, format, '', journal).close()
  expect([before.length > 0, query(path, `SELECT rowid FROM ${table}`)]).toEqual([true, before])
})
