import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { startEngine } from '#test/support/engine.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { Settings } from './settings.ts'

function folderWith(settings) {
  const folder = scratchFolder()
  const file = join(folder, 'settings.json')
  writeFileSync(file, typeof settings === 'string' ? settings : JSON.stringify(settings))
  return { folder, file }
}

test.skipIf(process.platform === 'win32')('the data folder and its files are private', async () => {
  const folder = join(scratchFolder(), 'new')
  await startEngine({ folder })
  expect(statSync(folder).mode & 0o777).toBe(0o700)
  for (const name of ['settings.json', 'definitions.db', 'engine.lock']) {
    expect(statSync(join(folder, name)).mode & 0o777, name).toBe(0o600)
  }
})

test('a record that does not parse is shown, and survives a save as it was', async () => {
  const broken = { id: 'x', name: 'Half a connection', transport: 7 }
  const { folder, file } = folderWith({ version: 1, connections: [broken], preferences: { theme: 'sepia' }, more: [1] })
  const engine = await startEngine({ folder })
  engine.actions['agents.add']({ name: 'Cursor' })

  expect(engine.state().unreadable.map(({ label }) => label)).toEqual(['theme', 'Half a connection'])
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({
    connections: [broken],
    preferences: { theme: 'sepia' },
    agents: [{ id: 'cursor' }],
    more: [1],
  })
})

test.each([
  ['from a newer version', '{"version": 99, "connections": {}}', 'newer_data', 'newer Patchbay'],
  ['that are cut short', '{"version": 1,\n"agents": [{"id": "a"', 'damaged_data', 'not valid JSON'],
  ['with a section of the wrong kind', '{"version": 1, "agents": 3}', 'damaged_data', '"agents" is not a list'],
  ['with no version', '{"agents": []}', 'damaged_data', 'no format version'],
])('settings %s are refused untouched', async (_name, text, code, cause) => {
  const { folder, file } = folderWith(text)
  await expect(startEngine({ folder })).rejects.toMatchObject({ code, message: expect.stringContaining(cause) })
  expect(readFileSync(file, 'utf8')).toBe(text)
})

test('settings with an invalid byte are refused untouched', async () => {
  const { folder, file } = folderWith('')
  const bytes = Buffer.from('{"version": 1, "projects": [{"path": "/café"}]}', 'latin1')
  writeFileSync(file, bytes)
  await expect(startEngine({ folder })).rejects.toMatchObject({
    code: 'damaged_data',
    message: expect.stringContaining('a byte that is not valid text'),
  })
  expect(readFileSync(file)).toEqual(bytes)
})

test('a database from a newer version is refused untouched, and the folder is let go', async () => {
  const folder = scratchFolder()
  const file = join(folder, 'definitions.db')
  const newer = new DatabaseSync(file)
  newer.exec('PRAGMA user_version = 99')
  newer.close()
  const before = readFileSync(file)
  for (const _attempt of [1, 2]) await expect(startEngine({ folder })).rejects.toMatchObject({ code: 'newer_data' })
  expect(readFileSync(file).equals(before)).toBe(true)
})

test('a second engine on a folder is refused until the first has closed', async () => {
  const first = await startEngine()
  await expect(startEngine({ folder: first.folder })).rejects.toMatchObject({ code: 'engine_running' })
  await first.close()
  await expect(startEngine({ folder: first.folder })).resolves.toBeDefined()
})

test('a change that is invalid, or that the disk refuses, changes nothing', () => {
  const settings = new Settings({
    get store() {
      return {}
    },
    set store(_value) {
      throw new Error('ENOSPC')
    },
  })
  const before = settings.current
  expect(() => settings.change(({ preferences }) => (preferences.gatewayPort = 70_000))).toThrow('at most 65535')
  expect(() => settings.change(({ preferences }) => (preferences.paused = true))).toThrow('could not be saved: ENOSPC')
  expect(settings.current).toBe(before)
})

test('damaged pins are left as they are, and the message gives the way out', async () => {
  const folder = scratchFolder()
  const text = 'This is no database. '.repeat(20)
  writeFileSync(join(folder, 'definitions.db'), text)
  await expect(startEngine({ folder })).rejects.toMatchObject({
    code: 'damaged_data',
    message: expect.stringContaining('move it aside'),
  })
  expect(readFileSync(join(folder, 'definitions.db'), 'utf8')).toBe(text)
})
