// `patchbay trace` on the released trace, as a later version with one more migration step would run it.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { scratchFolder } from '../support/scratch.ts'
import { openTrace } from '../support/trace.ts'

function laterVersion() {
  const step = join(scratchFolder(), 'step.mjs')
  writeFileSync(
    step,
    `import { TRACE } from ${JSON.stringify(new URL('../../src/main/engine/storage/formats.ts', import.meta.url))}
    TRACE.steps.push((database) => database.exec("UPDATE rows SET note = 'migrated'"))`,
  )
  // The step can be added only to the source.
  const source = join(import.meta.dirname, '../../src/main/cli.ts')
  const cli = commandLine({ NODE_OPTIONS: `--import=${pathToFileURL(step).href}` }, source)
  cpSync(join(import.meta.dirname, '../fixtures/format-1/data'), cli.dataFolder, { recursive: true })
  const change = (sql) => {
    using database = new DatabaseSync(join(cli.dataFolder, 'trace.db'))
    database.exec(sql)
  }
  const bytes = () => ['trace.db', 'settings.json'].map((name) => readFileSync(join(cli.dataFolder, name), 'base64'))
  const drafts = () => readdirSync(cli.dataFolder).filter((name) => name.includes('.tmp-'))
  return { ...cli, change, bytes, drafts }
}

test('an old trace is searched and exported in the current format, and nothing changes', async () => {
  const { ok, json, change, bytes, drafts } = laterVersion()
  // A crash left this row open. Closing it would take a migration.
  change(`UPDATE rows SET outcome = NULL WHERE tool = 'drop_item'`)
  const before = bytes()
  expect(await json('trace', '--connection', 'Tracker · 工作', '--search', 'checkout', '-n', '1')).toMatchObject({
    tool: 'add_item',
    note: 'migrated',
    arguments: { title: 'Checkout fails' },
  })
  expect((await ok('trace', '--csv', '--kind', 'call')).match(/"migrated"/g)).toHaveLength(4)
  expect([bytes(), drafts()]).toEqual([before, []])
})

test('it follows an old trace that an older engine still writes', async () => {
  const { start, dataFolder, drafts } = laterVersion()
  const older = openTrace(dataFolder)
  const { output, child, ended } = start('trace', '--json', '--follow')
  await expect.poll(() => output.stdout).toContain('list_items')
  older.call({ tool: 'later_call' })
  await expect.poll(() => output.stdout).toMatch(/"later_call".*"migrated"/)
  child.kill('SIGINT')
  await ended
  expect([older.onDisk({ tool: 'later_call' })[0].note, drafts()]).toEqual([null, []])
})

test('a newer trace is refused untouched', async () => {
  const { run, change, bytes } = laterVersion()
  change('PRAGMA user_version = 99')
  const before = bytes()
  expect(await run('trace')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('newer Patchbay') })
  expect(bytes()).toEqual(before)
})
