// The connection screens: the form and its refusals, the list, tools, Try it, and text from servers.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stdioFixture } from '#test/servers/fixture.ts'
import { codeOf } from '#test/support/agents.ts'
import { expect } from './support/app.ts'
import { dropFiles } from './support/drop.ts'
import { button, goTo, test } from './support/scene.ts'
import { addAndClickSignIn, finishInBrowser } from './support/sign-in.ts'

test('each refusal shows beside its field, and saves nothing', async ({ app }) => {
  const { page } = app
  const field = (name: string) => page.getByRole('textbox', { name, exact: true })
  async function refused(name: string, reason: RegExp) {
    await button(page, 'Add connection').click()
    await expect(field(name)).toHaveAttribute('aria-invalid', 'true')
    await expect(field(name)).toHaveAccessibleDescription(reason)
    await expect(field(name)).toBeFocused()
  }
  await goTo(page, 'add-connection', 'manual')
  await field('Address').fill('http://127.0.0.1/mcp')
  await refused('Name', /name/)
  await field('Name').fill('Mine')
  await field('Address').fill('http://example.invalid/mcp')
  await refused('Address', /https/)
  await button(page, 'Add header').click()
  await field('Name of header 1').fill('Not a name')
  await field('Value of header 1').fill('value')
  await field('Address').fill('http://127.0.0.1/mcp')
  await refused('Name of header 1', /header/i)

  await page.getByRole('radio', { name: 'Local command' }).click()
  await field('Command').fill('some-server --port 1')
  await button(page, 'Add variable').click()
  await expect(field('Arguments')).toHaveValue('--port\n1')
  await field('Name of variable 1').fill('A=B')
  await field('Value of variable 1').fill('value')
  await refused('Name of variable 1', /name/i)
  await button(page, 'Remove variable 1').click()
  await field('Arguments').fill('a\0b')
  await refused('Arguments', /NUL/)
  await field('Arguments').clear()
  await page.getByText('Advanced').click()
  await field('Working folder').fill(join(app.desktop.home, 'missing'))
  await page.getByText('Advanced').click()
  await refused('Working folder', /does not exist/)

  await page.getByRole('radio', { name: 'Folder' }).click()
  await refused('Folder', /folder/i)
  expect((await app.request('app.state')).connections).toEqual([])
})

test('a local command runs only after consent, keeps its secret through an edit, and can be removed', async ({
  app,
}) => {
  const { page } = app
  const { command, args } = stdioFixture()
  await goTo(page, 'add-connection', 'manual')
  await page.getByRole('radio', { name: 'Local command' }).click()
  await page.getByLabel('Name', { exact: true }).fill('Local')
  await page.getByLabel('Command', { exact: true }).fill(command)
  await page.getByLabel('Arguments').fill(args.join('\n'))
  for (const [index, [name, value]] of Object.entries({ ELECTRON_RUN_AS_NODE: '1', API_KEY: 'short-key' }).entries()) {
    await button(page, 'Add variable').click()
    await page.getByLabel(`Name of variable ${index + 1}`).fill(name)
    await page.getByLabel(`Value of variable ${index + 1}`).fill(value)
  }
  const consent = page.getByRole('dialog', { name: 'Run this command?' })
  await button(page, 'Add connection').click()
  await expect(consent).toContainText(args[0])
  await expect(button(consent, 'Cancel')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(button(page, 'Add connection')).toBeFocused()
  expect((await app.request('app.state')).connections).toEqual([])
  await page.keyboard.press('Enter')
  await button(consent, 'Run and save').click()
  await button(page, /^Confirm \d+ reads/).click()

  await page.getByRole('tab', { name: 'Settings' }).click()
  await expect(page.getByLabel('Name of variable 2')).toHaveValue('API_KEY')
  await expect(page.getByLabel('Value of variable 2')).toHaveValue('')
  await page.getByLabel('Name', { exact: true }).fill('Renamed')
  await button(page, 'Save').click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Renamed')

  // The server still gets the secret, and the window still does not.
  await page.getByRole('tab', { name: 'Tools' }).click()
  await button(page, 'Try it: about').click()
  await button(page, 'Run').click()
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('API_KEY: [redacted]')
  await page.getByRole('link', { name: 'Back to Renamed' }).click()

  await button(page, 'More actions').click()
  await page.getByRole('menuitem', { name: 'Remove…' }).click()
  await button(page.getByRole('dialog'), 'Remove').click()
  await expect(page.getByText('No connections yet')).toBeVisible()
})

test('the list switches a connection and its agents in place, and offers each remedy', async ({ app, scene }) => {
  const { page } = app
  await scene.connect('Broken', { kind: 'stdio', command: 'no-such-program' })
  const notes = page.getByRole('listitem', { name: 'Notes' })
  await button(notes, 'Confirm reads').click()
  await page.getByRole('checkbox', { name: 'about' }).uncheck()
  await button(page, /^Confirm \d+ reads/).click()
  await expect(page.getByLabel('Mode of echo')).toHaveValue('read')
  await expect(page.getByLabel('Mode of about')).toHaveValue('ask')
  await page.getByLabel('Mode of big').selectOption('Off')
  await expect(page.getByRole('listitem', { name: 'big' })).toContainText('Hidden from agents. It is switched off.')
  await button(page, 'Set all').click()
  await page.getByRole('menuitem', { name: /^Read/ }).click()
  await expect(page.getByRole('dialog')).toContainText('may change or delete things')
  await button(page, 'Cancel').click()
  await page.getByRole('searchbox').fill('ask_')
  await button(page, 'Set these 2').click()
  await page.getByRole('menuitem', { name: /^Off/ }).click()
  await expect(page.getByLabel('Mode of ask_link')).toHaveValue('off')
  await page.getByRole('searchbox').clear()
  await expect(page.getByLabel('Mode of write')).toHaveValue('ask')
  const echo = async () => codeOf(await scene.agent.call('notes__echo'))
  expect(await echo()).toBeUndefined()

  await goTo(page, 'connections')
  await button(notes, '1 agent can use Notes').click()
  await page.getByRole('switch', { name: 'Notes for Scribe' }).click()
  await expect(notes).toContainText('No agents')
  expect(await echo()).toBe('not_allowed')
  await button(page, 'Inherit: Notes for Scribe').click()
  await expect.poll(echo).toBeUndefined()
  await page.keyboard.press('Escape')
  await notes.getByRole('switch').click()
  await expect(notes).toContainText('Off')
  expect(await echo()).toBe('not_allowed')

  await page.keyboard.press('ControlOrMeta+f')
  await page.keyboard.type('brok')
  await expect(page.getByRole('listitem')).toHaveText([/"no-such-program" was not found/])
  await button(page, 'Fix').click()
  await expect(page.getByLabel('Command', { exact: true })).toHaveValue('no-such-program')
})

test('a connection says where it is signed in and signs out, and a dropped file is offered for import', async ({
  app,
  provider,
}) => {
  const { page } = app
  await addAndClickSignIn(app, provider.url)
  await finishInBrowser(app)
  await page.getByRole('link', { name: 'Notes' }).click()
  await expect(page.getByText(`Signed in at ${new URL(provider.issuer).host}`)).toBeVisible()
  await button(page, 'Test').click()
  await expect(page.getByText('Notes works.')).toBeVisible()
  await button(page, 'More actions').click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await page.getByRole('link', { name: 'Back to Connections' }).click()
  await expect(page.getByRole('listitem', { name: 'Notes' })).toContainText('Signed out')

  const file = join(app.desktop.home, 'mcp.json')
  writeFileSync(file, JSON.stringify({ mcpServers: { dropped: { command: 'some-server' } } }))
  await dropFiles(page, [file])
  await expect(page.getByRole('dialog', { name: 'Import servers' })).toContainText('some-server')
})

test('Try it checks its form, asks as for an agent, shows images, and can be cancelled', async ({ app, scene }) => {
  const { page } = app
  const result = page.getByRole('region', { name: 'Result' })
  await scene.setMode('read', ['image', 'slow'])
  await goTo(page, 'connections', scene.notes, 'try', 'write')
  await page.getByRole('textbox', { name: 'text' }).fill('by hand')
  await button(page, 'Run').click()
  const prompt = await scene.asked('You want to use write in Notes')
  await expect(page.getByText('Waiting for your answer')).toBeVisible()
  await expect(button(prompt, /^Allow .* for this run|ways to allow/)).toHaveCount(0)
  expect(scene.written()).toEqual([])
  await button(prompt, 'Allow once').click()
  await expect(result).toContainText('wrote by hand')

  await goTo(page, 'connections', scene.notes, 'try', 'image')
  await expect(page.getByText('This tool lists no arguments.')).toBeVisible()
  await button(page, 'Run').click()
  await expect(result.getByRole('img')).toHaveJSProperty('naturalWidth', 1)

  await goTo(page, 'connections', scene.notes, 'try', 'slow')
  const ms = page.getByRole('textbox', { name: 'ms' })
  await ms.fill('soon')
  await ms.press('Enter')
  await expect(ms).toHaveAccessibleDescription('Enter a number.')
  await ms.fill('600000')
  await ms.press('Enter')
  await expect.poll(() => scene.server.requests.some(({ body }) => body?.params?.name === 'slow')).toBe(true)
  await button(page, 'Cancel').click()
  await expect.poll(scene.written).toEqual(['by hand', 'cancelled'])
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test("markup in a tool's name, description, argument, result or error stays text", async ({ app, scene }) => {
  const { page } = app
  const markup = (where: string) => `<img class="planted" src=x onerror=alert(1)><b class="planted">${where}</b>`
  const name = markup('name')
  const inputSchema = {
    type: 'object',
    properties: { [markup('key')]: { type: 'string', description: markup('hint') } },
  }
  const odd = await scene.serve('Odd', [{ name, description: markup('description'), inputSchema }])
  async function shows(within, ...places: string[]) {
    for (const where of places) await expect(within.getByRole('main')).toContainText(markup(where))
    await expect(within.locator('.planted')).toHaveCount(0)
  }

  await goTo(page, 'connections', odd.id)
  await shows(page, 'name', 'description')
  await button(page, /^Try it/).click()
  await shows(page, 'description', 'key', 'hint')
  await page.getByRole('textbox').fill(markup('argument'))
  await button(page, 'Run').click()
  const prompt = await app.promptWindow()
  await prompt.getByText('What the server says about this tool').click()
  await shows(prompt, 'name', 'description', 'key', 'argument')
  await button(prompt, 'Allow once').click()
  await expect(page.getByRole('region', { name: 'Result' })).toContainText(markup('argument'))
  await shows(page, 'name')

  await scene.setMode('read', ['echo', 'fail'])
  for (const [tool, where, code] of [
    ['echo', 'result'],
    ['fail', 'failure'],
    ['fail', 'error', '-32000'],
  ]) {
    await goTo(page, 'connections', scene.notes, 'try', tool)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(`Try ${tool}`)
    await page.getByRole('textbox', { name: 'text' }).fill(markup(where))
    if (code) await page.getByRole('textbox', { name: 'code' }).fill(code)
    await button(page, 'Run').click()
    await expect(code ? page.getByRole('alert') : page.getByRole('region', { name: 'Result' })).toContainText(
      markup(where),
    )
    await shows(page)
  }

  await goTo(page, 'activity')
  await page.getByRole('option', { name: /planted.*Odd/ }).click()
  await shows(page, 'name', 'argument')

  await odd.define({ tools: [{ name, description: markup('description'), title: markup('title'), inputSchema }] })
  await shows(await scene.asked('Odd changed 1 tool'), 'name', 'title')
})
