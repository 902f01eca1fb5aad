// How the app behaves on a Linux desktop, seen from outside: a real window manager, real keys, and a panel on the bus.
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHttpFixture } from '#test/servers/fixture.ts'
import { attachAgent, codeOf } from '#test/support/agents.ts'
import { listenOnLoopback } from '#test/support/provider-loopback.ts'
import { completeSignIn, startProvider } from '#test/support/provider.ts'
import { expect, test } from './support/app.ts'
import { isRunning } from './support/launch.ts'
import { startPanel } from './support/panel.ts'
import type { Patchbay } from './support/patchbay.ts'

async function addAgent(app: Patchbay) {
  const { token } = await app.request('agents.add', { name: 'Scribe' })
  return attachAgent({ url: (await app.request('app.state')).gateway.url, token })
}

/** An agent, and a Folder whose `write_file` asks. */
async function setScene(app: Patchbay) {
  const { id } = await app.request('connections.save', {
    name: 'Files',
    transport: { kind: 'folder', path: app.desktop.home },
  })
  await app.request('connections.test', { id })
  const agent = await addAgent(app)
  await app.request('access.set', { connectionId: id, to: 'on' })
  const file = join(app.desktop.home, 'note.txt')
  return {
    agent,
    file,
    write: (content = 'written', options = {}) => agent.call('files__write_file', { path: file, content }, options),
  }
}

const titlesOfShown = (app: Patchbay) =>
  app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows().flatMap((window) => (window.isVisible() ? window.getTitle() : [])),
  )

const rendererCount = (app: Patchbay) =>
  app.electron.evaluate(({ app: own }) => own.getAppMetrics().filter(({ type }) => type === 'Tab').length)

async function closeMainWindow(app: Patchbay) {
  await (await app.electron.browserWindow(app.page)).evaluate((window) => window.close())
  await expect.poll(() => app.page.isClosed()).toBe(true)
}

test('with the window closed the gateway serves on, and a prompt brings a window, a notification and a count', async ({
  desktop,
  unstarted: app,
}) => {
  const panel = await startPanel(desktop)
  await app.launch()
  expect((await app.request('app.about')).hasTray).toBe(true)
  const { file, write } = await setScene(app)
  await closeMainWindow(app)
  await expect.poll(() => rendererCount(app)).toBe(0)

  const call = write()
  const prompt = await app.promptWindow()
  await expect.poll(() => titlesOfShown(app)).toEqual(['Patchbay is asking'])
  await expect.poll(() => panel.notifications).toMatchObject([{ title: 'Scribe wants to use Files', isShown: true }])
  await expect.poll(async () => (await panel.trayMenu())[0]?.label).toBe('1 waiting for you')

  await prompt.keyboard.press('Escape')
  await expect.poll(() => titlesOfShown(app)).toEqual([])
  await panel.clickTray('1 waiting for you')
  await expect.poll(() => titlesOfShown(app)).toEqual(['Patchbay is asking'])
  await (await app.promptWindow()).getByRole('button', { name: 'Allow once' }).click()
  expect(codeOf(await call)).toBeUndefined()
  expect(readFileSync(file, 'utf8')).toBe('written')
  await expect.poll(() => panel.notifications).toMatchObject([{ isShown: false }])
  await expect.poll(async () => (await panel.trayMenu())[0]?.label).toBe('Nothing waiting for you')
  await expect.poll(() => rendererCount(app)).toBe(0)
})

test('when the announced prompt lapses, one that still waits is announced', async ({ desktop, unstarted: app }) => {
  const panel = await startPanel(desktop)
  await desktop.startWindowManager()
  await app.launch()
  const { write } = await setScene(app)
  await closeMainWindow(app)
  const first = new AbortController()
  void write('first', { signal: first.signal }).catch(() => {})
  const prompt = await app.promptWindow()
  await expect.poll(() => panel.notifications).toMatchObject([{ isShown: true }])
  void write('second').catch(() => {})
  await expect(prompt.getByText('1 of 2')).toBeVisible()
  expect(await titlesOfShown(app)).not.toContain('Patchbay is waiting')
  await prompt.getByRole('button', { name: /^Decide later/ }).click()
  await expect.poll(() => titlesOfShown(app)).toEqual([])
  first.abort()
  await expect.poll(() => panel.notifications).toMatchObject([{ isShown: false }, { isShown: true }])
})

test('the prompt window lets an update close every window, which macOS waits for', async ({ app }) => {
  const { write } = await setScene(app)
  write().catch(() => {})
  await app.promptWindow()
  // On Linux this does the closing and no more.
  await app.electron.evaluate(({ autoUpdater }) => autoUpdater.quitAndInstall())
  await expect.poll(() => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0)
})

test('a prompt takes no keystroke until the person turns to it', async ({ desktop, unstarted: app }) => {
  await desktop.startWindowManager()
  await app.launch()
  const { file, write } = await setScene(app)
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
  await app.page.evaluate(() => addEventListener('keydown', ({ key }) => (globalThis.typed ??= []).push(key)))

  const call = write()
  await expect.poll(() => titlesOfShown(app)).toContain('Patchbay is asking')
  await expect((await app.promptWindow()).getByRole('button', { name: 'Allow once' })).toBeEnabled()
  await desktop.press('y', 'space', 'Return')
  await expect.poll(() => app.page.evaluate(() => globalThis.typed)).toEqual(['y', ' ', 'Enter'])
  expect(await desktop.focusedWindow()).toBe('Patchbay')

  await desktop.press('ctrl+shift+a')
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay is asking')
  await (await app.promptWindow()).getByRole('button', { name: 'Deny', exact: true }).click()
  expect(codeOf(await call)).toBe('denied')
  expect(existsSync(file)).toBe(false)
})

test('the tray pauses every agent, and opens the window after a hidden start', async ({ desktop, unstarted: app }) => {
  const panel = await startPanel(desktop)
  await app.launch({ args: ['--hidden'] })
  await expect.poll(panel.trayMenu).not.toEqual([])
  expect(app.context.pages()).toEqual([])
  await panel.clickTray('Open Patchbay')
  await app.mainWindow()
  const { write } = await setScene(app)

  await panel.clickTray('Pause All Agents')
  await expect(app.page.getByRole('navigation').getByText('Agents paused')).toBeVisible()
  expect(await write()).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('paused') }] })
  await app.request('preferences.set', { paused: false })
  await expect
    .poll(panel.trayMenu)
    .toContainEqual(expect.objectContaining({ label: 'Pause All Agents', checked: false }))

  await panel.clickTray('Check for Updates…')
  await expect(app.page.getByText('This copy does not update itself')).toBeVisible()
})

test('a signed-out service gives one notification, and only its click opens the browser', async ({
  desktop,
  unstarted: app,
}) => {
  const [panel, provider] = await Promise.all([startPanel(desktop), startProvider()])
  await app.launch()
  const { id } = await app.request('connections.save', {
    name: 'Notes',
    transport: { kind: 'http', url: provider.url },
  })
  await app.request('connections.test', { id })
  await Promise.all([app.request('signIn.start', { id }), app.nextOpenedUrl().then(completeSignIn)])
  await app.request('tools.setMode', { connectionId: id, tools: ['list_notes'], mode: 'read' })
  await app.request('access.set', { connectionId: id, to: 'on' })
  const agent = await addAgent(app)

  provider.endSignIns()
  for (let tries = 0; tries < 3; tries++) expect(codeOf(await agent.call('notes__list_notes'))).toBe('sign_in_required')
  await expect.poll(() => panel.notifications).toMatchObject([{ title: 'Sign in to Notes' }])
  expect(desktop.opened()).toHaveLength(1)

  panel.clickNotification('Sign in to Notes')
  await completeSignIn(await app.nextOpenedUrl())
  await expect.poll(async () => codeOf(await agent.call('notes__list_notes'))).toBeUndefined()
  expect(panel.notifications).toHaveLength(1)
  await provider.close()
})

test('with no tray the app says that it runs on, and a second launch shows the window where it was', async ({
  desktop,
  unstarted: app,
}) => {
  const panel = await startPanel(desktop, { tray: false })
  await app.launch()
  expect((await app.request('app.about')).hasTray).toBe(false)
  const place = { x: 120, y: 80, width: 900, height: 640 }
  const bounds = async () => (await app.electron.browserWindow(app.page)).evaluate((window) => window.getBounds())
  await (await app.electron.browserWindow(app.page)).evaluate((window, to) => window.setBounds(to), place)
  await closeMainWindow(app)
  await expect.poll(() => panel.notifications).toMatchObject([{ title: 'Patchbay is still running' }])

  const heard = app.electron.evaluate(
    ({ app: own }) => new Promise((done) => own.once('second-instance', () => done(1))),
  )
  expect(await once(app.spawn(['--hidden']), 'exit')).toEqual([0, null])
  await heard
  expect(await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0)

  expect(await once(app.spawn(), 'exit')).toEqual([0, null])
  await app.mainWindow()
  expect(await bounds()).toEqual(place)
  await app.restart()
  expect(await bounds()).toEqual(place)
  await app.quit()
  expect(panel.notifications).toHaveLength(1)
})

test('shortcuts change the screen, and Quit warns of a live run and leaves no server behind', async ({
  desktop,
  unstarted: app,
}) => {
  await desktop.startWindowManager()
  await app.launch()
  const { agent } = await setScene(app)
  await agent.toolNames()
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
  for (const [keys, route] of Object.entries({
    'ctrl+4': 'activity',
    'ctrl+comma': 'settings',
    'ctrl+n': 'add-connection',
  })) {
    await desktop.press(keys)
    await expect(app.page).toHaveURL(new RegExp(`#/${route}$`))
  }

  await desktop.press('ctrl+q')
  await expect.poll(() => desktop.focusedWindow()).toBe('Quit Patchbay?')
  await desktop.press('Escape')
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
  expect(await agent.toolNames()).toContain('files__write_file')

  const servers = () => desktop.run('pgrep', ['-f', `folder-server.*${desktop.home}`]).catch(() => '')
  expect(await servers()).not.toBe('')
  await desktop.press('ctrl+q')
  await expect.poll(() => desktop.focusedWindow()).toBe('Quit Patchbay?')
  await desktop.press('Tab', 'Return')
  await expect.poll(() => app.child.exitCode).toBe(0)
  expect(await servers()).toBe('')
  expect(existsSync(join(app.dataFolder, 'engine.sock'))).toBe(false)
})

test('start at login makes an autostart entry, and the theme reaches the page', async ({ app }) => {
  const entry = join(app.desktop.home, '.config/autostart/patchbay.desktop')
  await app.request('preferences.set', { startAtLogin: true, theme: 'dark' })
  expect(readFileSync(entry, 'utf8')).toMatch(/^Exec=".*electron" .*"--hidden"$/m)
  await app.page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches)
  await app.request('preferences.set', { startAtLogin: false, theme: 'light' })
  expect(existsSync(entry)).toBe(false)
  await app.page.waitForFunction(() => matchMedia('(prefers-color-scheme: light)').matches)
})

test('data that cannot be opened is explained in a dialog and left as it is, and can be tried again', async ({
  desktop,
  unstarted: app,
}) => {
  await desktop.startWindowManager()
  const settings = join(app.dataFolder, 'settings.json')
  const sound = readFileSync(settings, 'utf8')
  for (const text of ['{"version": 99}', '{"version": 1,']) {
    writeFileSync(settings, text)
    expect(await once(app.spawn(['--hidden']), 'exit')).toEqual([1, null])
    expect(readFileSync(settings, 'utf8')).toBe(text)
  }

  const child = app.spawn()
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay cannot start')
  writeFileSync(settings, sound)
  await desktop.press('Return')
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
  expect(isRunning(child)).toBe(true)
})

test("after sleep a remote server's tools are compared again, and a shutdown is a clean quit", async ({
  desktop,
  unstarted: app,
}) => {
  const { wake, shutDown } = await (await startPanel(desktop)).playLogind()
  let lists = 0
  const server = await startHttpFixture({
    intercept: (_request, _response, body) => void (body?.method === 'tools/list' && lists++),
  })
  await app.launch({ env: { DBUS_SYSTEM_BUS_ADDRESS: desktop.env.DBUS_SESSION_BUS_ADDRESS } })
  const { id } = await app.request('connections.save', { name: 'Remote', transport: server.transport })
  await app.request('connections.test', { id })
  await app.request('tools.setMode', { connectionId: id, tools: ['echo'], mode: 'read' })
  const agent = await addAgent(app)
  const listsAfterACall = () => agent.call('remote__echo', { text: 'hello' }).then(() => lists)
  const before = await listsAfterACall()
  expect(await listsAfterACall()).toBe(before)
  wake()
  await expect.poll(listsAfterACall).toBe(before + 1)
  shutDown()
  await expect.poll(() => app.child.exitCode).toBe(0)
  expect(readdirSync(app.dataFolder).filter((name) => /running|\.sock$|-wal$/.test(name))).toEqual([])
  await server.close()
})

test("a remote server is reached through the system's proxy, and Chromium asks it for nothing", async ({
  unstarted: app,
}) => {
  const proxy = await listenOnLoopback()
  const asked = new Set<string>()
  proxy.server.on('request', (request, response) => asked.add(request.url) && response.writeHead(502).end())
  proxy.server.on('connect', (request, socket) => asked.add(request.url) && socket.end('HTTP/1.1 502 No\r\n\r\n'))
  // The switch stands in for the desktop's setting, which only Chromium can read.
  await app.launch({ args: [`--proxy-server=${proxy.origin}`] })
  // Every name leads to a server of this test, so that a request which misses the proxy still stays on this computer.
  await app.electron.evaluate(() => {
    const lookup = async () => [{ address: '127.0.0.1', family: 4 }]
    Object.assign(process.getBuiltinModule('node:dns/promises'), { lookup })
    process.getBuiltinModule('node:module').syncBuiltinESMExports()
  })
  const far = `far.example.test:${new URL(proxy.origin).port}`
  const transport = { kind: 'http', url: `https://${far}/mcp` } as const
  const { id } = await app.request('connections.save', { name: 'Far', transport })
  expect((await app.request('connections.test', { id })).status).not.toBe('ready')
  expect([...asked]).toEqual([far])
  await app.quit()
  await proxy.close()
})

test('Ctrl+C cleans up, however often it is pressed', async ({ app }) => {
  await setScene(app)
  await expect.poll(() => app.child.kill('SIGINT') && isRunning(app.child), { intervals: [2] }).toBe(false)
  expect(readdirSync(app.dataFolder).filter((name) => /\.sock$|-wal$/.test(name))).toEqual([])
})
