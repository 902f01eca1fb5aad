// A bundle on the installed .deb, for a plain user with no Node: from the file manager to an approved, confined call.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { attachAgent, textOf } from '#test/support/agents.ts'
import { packBundle } from '#test/support/bundles.ts'
import { expect, test } from './support/app.ts'
import { APP_COMMAND } from './support/launch.ts'
import { button } from './support/scene.ts'

test('a bundle of the official packer is installed, confined, and makes an approved call', async ({ desktop, app }) => {
  expect(process.getuid()).not.toBe(0)
  await expect(desktop.run('node', ['--version'])).rejects.toThrow('ENOENT')
  const { page } = app
  const notes = join(desktop.home, 'My Notes')
  mkdirSync(notes)
  const planted = join(desktop.home, 'private-key')
  writeFileSync(planted, 'for nobody')

  // This is what the desktop entry runs.
  desktop.spawn('patchbay', [await packBundle(desktop.folder, { name: 'field notes.mcpb' })], app.env)
  const dialog = page.getByRole('dialog', { name: 'Install Field Notes' })
  await dialog.getByLabel('API key').fill('nk-7Hq2Lw9Zr4Tb6Vx1')
  await dialog.getByRole('textbox', { name: 'Note folders' }).fill(notes)
  await button(dialog, 'Install').click()
  await button(page, /^Confirm \d reads?$/).click()

  await app.request('agents.add', { name: 'Scribe', tools: 'direct' })
  const [{ id, slug }] = (await app.request('app.state')).connections
  await app.request('tools.setMode', { connectionId: id, tools: ['describe'], mode: 'read' })
  const agent = await attachAgent({ era: '2025', ...app.bridgeOf('scribe') })
  const started = JSON.parse(textOf(await agent.call(`${slug}__describe`)))
  expect(started).toMatchObject({ program: APP_COMMAND[0], args: [notes] })

  const note = join(notes, 'today.txt')
  const written = agent.call(`${slug}__write_note`, { path: note, text: 'Saw a heron.' })
  const prompt = await app.promptWindow()
  await expect(prompt.getByText('Saw a heron.')).toBeVisible()
  expect(existsSync(note)).toBe(false)
  await button(prompt, 'Allow once').click()
  expect(textOf(await written)).toBe('Written.')
  expect(readFileSync(note, 'utf8')).toBe('Saw a heron.')

  const read = async (path: string) => textOf(await agent.call(`${slug}__read_note`, { path }))
  expect(await read(note)).toBe('Saw a heron.')
  expect(await read(planted)).toMatch(/ENOENT|EACCES/)
  await agent.close()
})
