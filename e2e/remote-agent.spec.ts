// Adding an agent that runs elsewhere, in the real window.
import { expect } from './support/app.ts'
import { button, goTo, test } from './support/scene.ts'

test('a wrong SSH host is refused at its field, and a right one gives the tunnel and the token', async ({ app }) => {
  const { page } = app
  const dialog = page.getByRole('dialog')
  const host = dialog.getByRole('textbox', { name: 'SSH host' })
  await goTo(page, 'agents')
  await button(page, 'Connect an agent').first().click()
  await button(page, 'SSH, container or WSL…').click()
  await dialog.getByRole('textbox', { name: 'Name' }).fill('Box')
  await host.fill('two words')
  await button(dialog, 'Add agent').click()
  await expect(host).toHaveAttribute('aria-invalid', 'true')
  await expect(dialog.getByRole('alert')).toHaveCount(1)

  await host.fill('localhost')
  await button(dialog, 'Add agent').click()
  await expect(dialog).toContainText(/Connect Box.*ssh -N .* localhost.*shown only now/s)
  expect((await app.request('app.state')).agents).toMatchObject([{ remote: { kind: 'ssh', host: 'localhost' } }])
})
