// Bundles in the real window: the ways in, the form, an update and Remove.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { listed, startRegistry, stdioPackage } from '#test/servers/registry.ts'
import { MANIFEST, packBundle, serverSource } from '#test/support/bundles.ts'
import { filesHolding } from '#test/support/config-files.ts'
import { listenOnLoopback } from '#test/support/provider-loopback.ts'
import { expect, test } from './support/app.ts'
import { seriousFaults } from './support/axe.ts'
import { dropFiles } from './support/drop.ts'
import { button, goTo } from './support/scene.ts'

const KEY = 'nk-7Hq2Lw9Zr4Tb6Vx1'

function unpacked({ dataFolder }) {
  const folder = join(dataFolder, 'bundles')
  return existsSync(folder) ? readdirSync(folder) : []
}

test('a bundle is opened, set up by keyboard, updated by a drop, and removed', async ({ desktop, unstarted: app }) => {
  const notes = join(desktop.home, 'My Notes')
  mkdirSync(notes)
  const author = { name: '<b>Maker</b>' }
  const first = await packBundle(desktop.folder, { name: 'field notes.mcpb', manifest: { author } })
  await app.launch({ args: [first] })
  const { page } = app
  const dialog = page.getByRole('dialog')

  await test.step('the dialog says who made it, and refuses a value at its field', async () => {
    await expect(dialog).toContainText(/Install Field Notes.*<b>Maker<\/b>.*Not signed/)
    await expect(dialog.getByRole('checkbox', { name: /sandbox/ })).toBeChecked()
    await dialog.getByRole('textbox', { name: 'Note folders' }).fill(notes)
    await expect(dialog).toContainText(`Reads and writes${notes}`)
    await dialog.getByRole('textbox', { name: 'Most results' }).fill('500')
    await page.keyboard.press('Enter')
    await expect(dialog.getByLabel('API key')).toBeFocused()
    await expect(dialog.getByRole('textbox', { name: 'Most results' })).toHaveAccessibleDescription(/100/)
    expect(await seriousFaults(page)).toEqual([])
  })

  await test.step('installing leads to the first review', async () => {
    await page.keyboard.type(KEY)
    await dialog.getByRole('textbox', { name: 'Most results' }).fill('25')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { name: /run without asking\?/ })).toBeVisible()
    expect((await app.request('app.state')).connections[0].sandbox).toMatchObject({ write: [notes], network: 'hosts' })
    expect(filesHolding(app.dataFolder, KEY)).toEqual([])
  })

  await test.step('a folder and a damaged file are refused by name', async () => {
    await dropFiles(page, [notes], () => expect(page.getByText('Drop it here')).toBeVisible())
    await expect(page.getByRole('alert')).toContainText('My Notes is a folder')
    await button(page.getByRole('alert'), 'Dismiss').click()
    const damaged = join(desktop.home, 'half a file.dxt')
    writeFileSync(damaged, 'PK')
    app.spawn([pathToFileURL(damaged).href])
    await expect(dialog).toContainText('half a file.dxt cannot be installed')
  })

  await test.step('a newer version is an update, which keeps the settings', async () => {
    const files = { 'server/index.js': serverSource({ version: '1.1.0', writeDescription: 'Writes or replaces.' }) }
    await dropFiles(page, [await packBundle(desktop.folder, { manifest: { author, version: '1.1.0' }, files })])
    await expect(dialog).toContainText(/Update Field Notes.*From version 1\.0\.0 to 1\.1\.0/)
    await button(dialog, 'Update').click()
    await expect(page.getByText('1 change to review')).toBeVisible()
    await page.getByRole('tab', { name: 'Settings' }).click()
    await expect(page.getByRole('region', { name: 'Bundle' })).toContainText('1.1.0')
    await expect(page.getByLabel('API key')).toHaveAttribute('placeholder', 'Saved in the vault')
    await expect(page.getByRole('textbox', { name: 'Most results' })).toHaveValue('25')
    await page.getByRole('checkbox', { name: 'Tidy up' }).check()
    await button(page, 'Save').click()
    await expect(page.getByText('Saved.')).toBeVisible()
    await expect(page.getByRole('checkbox', { name: 'Tidy up' })).toBeChecked()
    await expect(page.getByRole('textbox', { name: 'Command' })).toHaveCount(0)
    expect(await seriousFaults(page)).toEqual([])
  })

  await test.step('Remove deletes its files', async () => {
    await expect.poll(() => unpacked(app)).toHaveLength(1)
    await button(page, 'More actions').click()
    await page.getByRole('menuitem', { name: 'Remove' }).click()
    await expect(dialog).toContainText('The bundle’s files are deleted')
    await button(dialog, 'Remove').click()
    await expect.poll(() => unpacked(app)).toEqual([])
  })
})

test('a download from the registry can be cancelled, and doing without a sandbox is a choice', async ({
  desktop,
  unstarted: app,
}) => {
  await using cleanUp = new AsyncDisposableStack()
  const folders = { ...MANIFEST.user_config.folders, default: ['${HOME}/Missing', '${HOME}'] }
  const manifest = { user_config: { ...MANIFEST.user_config, folders } }
  const bytes = readFileSync(await packBundle(desktop.folder, { manifest }))
  const { server, origin } = cleanUp.adopt(await listenOnLoopback(), (each) => each.close())
  let downloads = 0
  server.on('request', (_request, response) => {
    response.writeHead(200, { 'content-length': bytes.length })
    if (downloads++ === 0) response.write(bytes.subarray(0, 500))
    else response.end(bytes)
  })
  const fileSha256 = createHash('sha256').update(bytes).digest('hex')
  const packages = [stdioPackage('mcpb', `${origin}/notes.mcpb`, { fileSha256 })]
  const registry = cleanUp.adopt(await startRegistry([listed('com.example/notes', { packages })]), (each) =>
    each.close(),
  )
  await app.launch({ env: { PATCHBAY_REGISTRY_URL: registry.url } })
  const { page } = app
  const dialog = page.getByRole('dialog')
  await goTo(page, 'add-connection', 'registry', 'notes')

  await button(page, 'Install notes as a bundle').click()
  await expect(dialog.getByRole('progressbar', { name: 'Downloading' })).toHaveAttribute('value', '500')
  await page.keyboard.press('Escape')
  await expect.poll(() => unpacked(app)).toEqual([])

  await button(page, 'Install notes as a bundle').click()
  await expect(dialog).toContainText('FoldersNone')
  await dialog.getByRole('textbox', { name: 'Note folders' }).fill(desktop.home)
  await expect(dialog).toContainText('holds your whole home folder')
  await dialog.getByLabel('API key').fill(KEY)
  await dialog.getByRole('checkbox', { name: /sandbox/ }).uncheck()
  await button(dialog, 'Install without a sandbox').click()
  await expect(page.getByText('Ready · 3 tools')).toBeVisible()
  expect((await app.request('app.state')).connections[0].sandbox).toBeUndefined()
})
