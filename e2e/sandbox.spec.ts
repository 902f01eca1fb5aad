// A local server's sandbox on its page: chosen, narrowed until the server breaks, and mended with one click.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { startHttpFixture, stdioFixture } from '#test/servers/fixture.ts'
import { expect, test } from './support/app.ts'
import { seriousFaults } from './support/axe.ts'
import { button, goTo } from './support/scene.ts'

test('a confined server that was kept from a host is one click from working', async ({ app }) => {
  const { page } = app
  const site = await startHttpFixture()
  const { host } = new URL(site.url)
  const notes = join(app.desktop.home, 'notes')
  mkdirSync(notes)
  const fixture = stdioFixture()
  const needsSite = `--import=data:text/javascript,await fetch('http://${host}/')`
  const { id } = await app.request('connections.save', {
    name: 'Notes',
    transport: { ...fixture, args: [needsSite, ...fixture.args] },
  })
  const sandbox = async () => (await app.request('app.state')).connections[0].sandbox
  await goTo(page, 'connections', id, 'sandbox')
  await expect(page.getByText(/^Ready/)).toBeVisible()
  const confined = page.getByRole('switch', { name: 'Run in a sandbox' })
  await confined.press('Space')
  await page.getByRole('radio', { name: 'None' }).press('Space')
  await expect(page.getByText(`Kept from reaching ${host}`)).toBeVisible()
  await expect(page.getByRole('alert')).toContainText('before it was ready')

  const folder = page.getByRole('textbox', { name: 'A folder to add' })
  await folder.fill('~/.patchbay')
  await folder.press('Enter')
  await expect(folder).toHaveAccessibleDescription(/Patchbay’s own data/)
  await folder.fill('~')
  await folder.press('Enter')
  await expect(page.getByRole('dialog')).toContainText('your whole home folder')
  await page.keyboard.press('Escape')
  await folder.fill('~/notes')
  await folder.press('Enter')
  await page.getByRole('combobox', { name: `Access to ${notes}` }).selectOption('write')
  await expect.poll(sandbox).toEqual({ read: [], write: [notes], network: 'none', hosts: [] })
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    expect(await seriousFaults(page)).toEqual([])
  }

  await goTo(page, 'activity')
  await page.getByText(`The sandbox blocked a connection to ${host}`).first().click()
  await button(page, 'See sandbox').click()
  await page.getByRole('tab', { name: 'Tools' }).click()
  const allow = button(page, `Allow reaching ${host}`)
  await expect(allow).toBeEnabled()
  await allow.press('Enter')
  await expect(page.getByText(/^Ready/)).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Tools' })).toBeFocused()
  expect(await sandbox()).toMatchObject({ network: 'hosts', hosts: [host] })

  await page.getByRole('tab', { name: 'Sandbox' }).click()
  await confined.press('Space')
  await button(page, 'Switch off').click()
  await expect.poll(sandbox).toBeUndefined()
  await site.close()
})
