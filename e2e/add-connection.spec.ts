// No test here submits a service's dialog, which would contact that service.
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHttpFixture } from '#test/servers/fixture.ts'
import { listed, startRegistry, stdioPackage } from '#test/servers/registry.ts'
import { expect, test } from './support/app.ts'
import { seriousFaults } from './support/axe.ts'

const MARKUP = '<img src=x onerror=alert(1)> <b>bold</b>'

async function open(app, route: string) {
  await app.page.evaluate((to) => (location.hash = `/${to}`), route)
  return app.page
}

test('the gallery adds a folder and a pasted URL, guides to a token, and hands a command to the import', async ({
  app,
}) => {
  const server = await startHttpFixture()
  const folder = join(app.desktop.home, 'Recipes')
  const connections = async () => (await app.request('app.state')).connections
  const page = await open(app, 'add-connection')

  await page.getByRole('button', { name: /^Folder/ }).click()
  await page.getByRole('textbox', { name: 'Folder' }).fill(folder)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('does not exist')
  mkdirSync(folder)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { name: 'Recipes', level: 1 })).toBeVisible()

  await open(app, 'add-connection')
  const box = page.getByRole('textbox', { name: /^Paste a URL/ })
  await box.fill('http://example.com/mcp')
  await box.press('Enter')
  await expect(page.getByRole('alert')).toContainText('https')
  await box.fill(` ${server.url}\n`)
  await page.getByRole('checkbox', { name: /^Private/ }).uncheck()
  await box.press('Enter')
  await expect.poll(connections).toMatchObject([
    { name: 'Recipes', private: true },
    { name: 'Local server', private: false, health: { status: 'ready' } },
  ])

  await open(app, 'add-connection')
  await page.getByRole('searchbox', { name: 'Search services' }).fill('github')
  await page.getByRole('button', { name: /^GitHub/ }).click()
  await expect(page.getByRole('dialog', { name: 'Add GitHub' })).toContainText('personal access token')
  await expect(page.getByRole('checkbox', { name: /^Private/ })).toBeChecked()
  await page.getByRole('radio', { name: 'My own OAuth app' }).click()
  await expect(page.getByRole('group', { name: 'Redirect URI' })).toContainText('/oauth/callback')
  await page.keyboard.press('Escape')

  await box.fill('some-server --stdio')
  await box.press('Enter')
  await expect(page.getByRole('dialog')).toContainText('some-server --stdio')
  expect(await connections()).toHaveLength(2)
  await server.close()
})

test('the registry is searched only on request, makes a form, and says when it is offline', async ({
  unstarted: app,
}) => {
  const environmentVariables = [{ name: 'DB_KEY', description: MARKUP, isRequired: true, isSecret: true }]
  const server = await startHttpFixture()
  const registry = await startRegistry([
    listed('com.example/db-local', {
      description: MARKUP,
      packages: [stdioPackage('npm', 'db', { environmentVariables })],
    }),
    listed('com.example/db-hosted', {
      remotes: [{ type: 'streamable-http', url: '{address}', headers: [{ name: 'X-Key', isSecret: true }] }],
    }),
  ])
  await app.launch({ env: { PATCHBAY_REGISTRY_URL: registry.url } })
  const page = await open(app, 'add-connection')
  const search = async () => {
    await page.getByRole('button', { name: /^MCP Registry/ }).click()
    await page.getByRole('searchbox', { name: 'Server name' }).fill('db-')
    await page.keyboard.press('Enter')
  }
  await search()
  await expect(page.getByRole('list', { name: 'Servers found' })).toContainText(MARKUP)
  expect(registry.asked).toHaveLength(1)
  expect(await seriousFaults(page)).toEqual([])

  await page.getByRole('button', { name: 'Add db-local' }).click()
  await page.getByRole('button', { name: 'Add connection' }).click()
  await expect(page.getByLabel('DB_KEY')).toHaveAccessibleDescription('This is needed.')
  await page.keyboard.type('a-key-for-the-test')
  expect(await seriousFaults(page)).toEqual([])
  await page.keyboard.press('Enter')
  const consent = page.getByRole('dialog', { name: 'Run this command?' })
  await expect(consent).toContainText(/in a sandbox.*npx -y db@1\.4\.2/)
  await consent.getByRole('button', { name: 'Cancel' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click()

  await page.getByRole('button', { name: 'Add db-hosted' }).click()
  await page.getByLabel('address').fill(server.url)
  await page.getByLabel('X-Key').fill('a-key-for-the-test')
  await page.keyboard.press('Enter')
  await expect
    .poll(async () => (await app.request('app.state')).connections)
    .toMatchObject([{ name: 'db-hosted', toolCount: 12 }])
  expect(readFileSync(join(app.dataFolder, 'settings.json'), 'utf8')).not.toContain('a-key-for-the-test')

  registry.close()
  await open(app, 'add-connection')
  await search()
  await expect(page.getByRole('alert')).toContainText('The registry cannot be reached')
  await expect(page.getByRole('button', { name: 'Try again' })).toBeVisible()
  await server.close()
})
