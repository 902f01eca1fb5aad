// `patchbay sandbox` and `add --sandbox`, as a person types them beside `serve --json`.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fixtureArguments } from '../servers/fixture.ts'
import { commandLine } from '../support/cli.ts'

test('what widens a sandbox waits for consent, and what narrows it does not', async () => {
  const { home, ok, run, json, serveJson } = commandLine()
  const notes = join(home, 'notes')
  mkdirSync(notes)
  const serving = await serveJson()
  const adding = ok('add', 'notes', '--sandbox', '--write', 'notes', '--host', 'LOCALHOST:9', ...fixtureArguments())
  expect((await serving.answer('accept')).details).toContainEqual({ label: 'Reads and writes', value: notes })
  await adding
  expect(await ok('sandbox', 'notes', 'on', '--read', './notes', '--no-network')).toContain('runs in a sandbox')

  const off = run('sandbox', 'notes', 'off')
  await serving.answer('deny')
  expect((await off).status).toBe(1)
  const [{ sandbox }] = await json('list')
  expect(sandbox).toEqual({ read: [notes], write: [], network: 'none', hosts: ['localhost:9'] })

  const any = json('sandbox', 'notes', 'on', '--host', '*')
  await serving.answer('accept')
  expect(await any).toMatchObject({ sandbox: { read: [notes], network: 'any' }, problem: null, blocked: [] })
})

test.each([
  ['add notes --read . -- server', '--read needs --sandbox'],
  ['add notes http://127.0.0.1:9/mcp --sandbox', '--sandbox does not go with a URL'],
  ['sandbox notes off --host localhost', 'goes with "on"'],
])('%s is wrong usage', async (line, cause) => {
  expect(await commandLine().run(...line.split(' '))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  })
})
