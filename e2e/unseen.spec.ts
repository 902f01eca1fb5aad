// A prompt is seen, and takes no typing, on a real X11 desktop with no tray and no notification daemon.
import { codeOf } from '#test/support/agents.ts'
import { expect } from './support/app.ts'
import { button, test } from './support/scene.ts'

test.skip(process.platform !== 'linux', 'It needs X11.')
test.beforeEach(({ desktop }) => desktop.startWindowManager())

test('over a full-screen window a banner leads to the prompt, and a prompt that is handed the keyboard ignores it', async ({
  app,
  scene: { agent, asked, written },
}) => {
  const { desktop } = app
  const xdotool = async (...words) => (await desktop.run('xdotool', words.map(String))).trim()
  const shown = (title) => xdotool('search', '--onlyvisible', '--name', title).catch(() => '')
  /** The topmost window at this place in `window`, as the X server stacks them. */
  async function pointAt(window, x, y) {
    await xdotool('mousemove', '--window', window, Math.round(x), Math.round(y))
    return /WINDOW=(\d+)/.exec(await xdotool('getmouselocation', '--shell'))[1]
  }
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
  const editor = await app.electron.browserWindow(app.page)
  await editor.evaluate((own) => own.setFullScreen(true))
  await app.page.waitForFunction(() => innerWidth === screen.width)

  const first = agent.call('notes__write', { text: 'first' })
  await expect.poll(() => shown('Patchbay is waiting')).not.toBe('')
  const banner = app.context.pages().find((page) => page.url().endsWith('prompt-banner'))
  await expect(banner.getByRole('alert')).toContainText('Scribe wants to use Notes')
  expect(await desktop.focusedWindow()).toBe('Patchbay')
  const box = await button(banner, 'Review').boundingBox()
  const bannerId = await shown('Patchbay is waiting')
  expect(await pointAt(bannerId, box.x + 10, box.y + 10)).toBe(bannerId)
  await xdotool('click', 1)
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay is asking')
  await expect.poll(() => shown('Patchbay is waiting')).toBe('')
  await button(await asked('first'), 'Deny').click()
  expect(codeOf(await first)).toBe('denied')

  // As a tiling window manager or a Wayland compositor does, the window is focused as soon as it shows.
  await editor.evaluate((own) => own.setFullScreen(false))
  await expect.poll(() => shown('Patchbay is asking')).toBe('')
  await app.electron.evaluate(({ app: own, BrowserWindow }) => {
    const focusOnShow = (window) => window.once('show', () => setImmediate(() => window.focus()))
    BrowserWindow.getAllWindows().forEach(focusOnShow)
    own.on('browser-window-created', (_event, window) => focusOnShow(window))
  })
  const second = agent.call('notes__write', { text: 'second' })
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay is asking')
  const prompt = await asked('second')
  const once = button(prompt, 'Allow once')
  await expect(once).toBeEnabled()
  await once.focus()
  await desktop.press('Return', 'space', 'Escape')
  const notice = prompt.getByRole('alert').filter({ hasText: 'press Ctrl+Shift+A' })
  await expect(notice).toBeVisible()
  expect(written()).toEqual([])
  await desktop.press('ctrl+shift+a')
  await expect(notice).toBeHidden()
  await expect(async () => {
    await desktop.press('Return')
    await expect.poll(written, { timeout: 1000 }).toEqual(['second'])
  }).toPass()
  await second
})

test('with no notification each new prompt calls for attention, and a crashed page comes back', async ({
  app,
  scene: { agent, asked },
}) => {
  const { desktop } = app
  const shown = () =>
    desktop.run('xdotool', ['search', '--onlyvisible', '--name', 'Patchbay is asking']).catch(() => '')
  const hints = async () =>
    desktop.run('xprop', ['-id', (await shown()).trim(), 'WM_HINTS', '_NET_WM_STATE']).catch(() => '')
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')

  for (const text of ['first', 'after the first was put off']) {
    await app.request('app.putOffPrompts')
    await expect.poll(shown).toBe('')
    void agent.call('notes__write', { text }).catch(() => {})
    await expect.poll(hints).toMatch(/urgency|DEMANDS_ATTENTION/)
  }

  const crashed = await asked('first')
  const before = await shown()
  const window = await app.electron.browserWindow(crashed)
  process.kill(await window.evaluate((own) => own.webContents.getOSProcessId()), 'SIGKILL')
  await expect.poll(async () => ['', before].includes(await shown())).toBe(false)
  await expect(button(await asked('first'), 'Allow once')).toBeEnabled()
})
