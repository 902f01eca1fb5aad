// The installed .deb updates itself from a feed on loopback. `npm run test:deb` builds the newer version and sets polkit up.
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { parse, stringify } from 'yaml'
import { attachAgent, textOf } from '#test/support/agents.ts'
import { expect, test } from './support/app.ts'
import { button, goTo } from './support/scene.ts'

const { PATCHBAY_TEST_FEED: FEED, PATCHBAY_TEST_NEWER: NEWER, PATCHBAY_TEST_PERMISSION: PERMISSION } = process.env
const KEY = 'a key that the vault keeps'
const OLD = JSON.parse(readFileSync('package.json', 'utf8')).version

async function serveFeed() {
  const name = readdirSync(NEWER).find((file) => /^latest-linux.*\.yml$/.test(file))
  const release = parse(readFileSync(join(NEWER, name), 'utf8'))
  const deb = readFileSync(join(NEWER, release.files[0].url))
  const state = { name, release, deb, list: release, sendPackage: (response) => response.end(deb), requests: [] }
  const server = createServer(({ url, headers }, response) => {
    state.requests.push({ url, headers })
    response.setHeader('Set-Cookie', 'visitor=1')
    if (url !== `/${name}`) state.sendPackage(response)
    else if (state.list) response.end(typeof state.list === 'string' ? state.list : stringify(state.list))
  })
  await once(server.listen(Number(new URL(FEED).port), '127.0.0.1'), 'listening')
  return Object.assign(state, { close: () => server.close().closeAllConnections() })
}

let feed: Awaited<ReturnType<typeof serveFeed>>
test.beforeEach(async () => {
  feed = await serveFeed()
})
test.afterEach(() => {
  feed.close()
  rmSync(PERMISSION, { force: true })
})

const installed = (desktop) => desktop.run('dpkg-query', ['--show', '--showformat=${Status} ${Version}', 'patchbay'])
const pending = (desktop) => join(desktop.home, '.cache/patchbay-updater/pending')

test('it asks once, checks only when told to, and sends nothing about the person', async ({ app }) => {
  feed.list = { ...feed.release, version: OLD }
  await button(app.page, 'Don’t check').click()
  await expect(app.page.getByText('Check for updates?')).toBeHidden()
  await app.restart({ env: { LANGUAGE: 'en_GB' } })
  expect((await app.request('app.state')).preferences.checkForUpdates).toBe(false)
  await goTo(app.page, 'settings')
  await expect(app.page.getByText('Not checked since Patchbay started.')).toBeVisible()
  expect(feed.requests).toEqual([])

  await app.page.getByRole('switch', { name: 'Check for updates' }).click()
  await expect(app.page.getByText('found no newer version')).toBeVisible()
  feed.list = { ...feed.release, stagingPercentage: 0 }
  await button(app.page, 'Check now').click()
  await expect(button(app.page, 'Update and restart')).toBeVisible()

  expect(feed.requests.map(({ url }) => url)).toEqual([
    `/${feed.name}`,
    `/${feed.name}`,
    `/${feed.release.files[0].url}`,
  ])
  for (const { headers } of feed.requests) {
    // Chromium adds these, the same for everybody.
    const own = Object.entries(headers).filter(([name]) => !/^(sec-fetch-.*|accept-encoding|connection)$/.test(name))
    expect(Object.fromEntries(own)).toEqual({
      host: new URL(FEED).host,
      'user-agent': 'Patchbay',
      accept: '*/*',
      'accept-language': '*',
      'cache-control': 'no-cache',
    })
  }
  expect(readdirSync(app.desktop.home, { recursive: true }).join('\n')).not.toContain('.updaterId')

  // Nor does a quit install what the person has not asked for.
  writeFileSync(PERMISSION, '')
  await app.quit()
  expect(await installed(app.desktop)).toBe(`install ok installed ${OLD}`)
})

test('a bad feed, a bad download and a refused password change nothing, and say so', async ({ desktop, app }) => {
  const { page } = app
  const [file] = feed.release.files
  const whole = feed.sendPackage
  async function press(name: string, outcome: string) {
    await button(page, name).click()
    await expect(page.getByRole('region', { name: 'Updates' })).toContainText(outcome)
  }
  await goTo(page, 'settings')

  feed.list = null
  await press('Check now', 'Checking…')
  await expect.poll(() => feed.requests).toHaveLength(1)
  await press('Cancel', 'Not checked')
  feed.list = { ...feed.release, version: '0.0.1' }
  await press('Check now', 'found no newer version')
  feed.list = '<html>Sign in to this network</html>'
  await press('Check now', 'What the feed sent is not a list of releases')
  feed.list = { ...feed.release, files: [{ url: file.url }] }
  await press('Check now', 'The feed gives no checksum')
  feed.list = { ...feed.release, files: [{ ...file, sha512: createHash('sha512').digest('base64') }] }
  await press('Check now', 'It does not match the checksum that the feed gives. Nothing was changed.')
  expect(readdirSync(pending(desktop))).toEqual([])

  feed.list = feed.release
  const start = (response, then?) =>
    response.writeHead(200, { 'Content-Length': feed.deb.length }).write(feed.deb.subarray(0, 2 ** 20), then)
  feed.sendPackage = (response) => start(response, () => response.destroy())
  await press('Check now', 'The connection was cut. Nothing was changed.')
  expect(readdirSync(pending(desktop))).toEqual([])
  const stalled = Promise.withResolvers()
  feed.sendPackage = (response) => start(response, stalled.resolve)
  await press('Check now', 'Downloading version')
  await stalled.promise
  await press('Cancel', 'Not checked')
  expect(readdirSync(pending(desktop))).toEqual([])

  // As on GitHub, the package lies behind a redirect.
  feed.sendPackage = (response) => {
    feed.sendPackage = whole
    response.writeHead(302, { Location: `${FEED}/elsewhere` }).end()
  }
  await press('Check now', 'is ready')
  await app.request('agents.add', { id: 'scribe', name: 'Scribe' })
  const agent = await attachAgent(app.bridgeOf('scribe'))
  await press('Update and restart', 'is waiting for Scribe to close')
  await press('Cancel', 'is ready')
  await press('Update and restart', 'is waiting for Scribe to close')
  await agent.close()
  await expect(page.getByRole('alert')).toContainText('The system did not give permission.')
  writeFileSync(PERMISSION, '')
  appendFileSync(join(pending(desktop), file.url), 'more')
  await press('Update and restart', 'has changed or is gone')
  feed.list = { ...feed.release, version: '999.0.0' }
  await press('Check now', 'Version 999.0.0 is ready')
  await press('Update and restart', `its file holds patchbay ${feed.release.version}`)
  expect(await installed(desktop)).toBe(`install ok installed ${OLD}`)
})

test('an update waits for a run and a prompt, and keeps the data, the entries and the bridges', async ({
  desktop,
  app,
}) => {
  const { version } = feed.release
  const folder = join(desktop.home, 'papers')
  for (const path of [folder, join(desktop.home, '.cursor')]) mkdirSync(path)
  writeFileSync(join(folder, 'note.txt'), 'kept')
  const { id } = await app.request('connections.save', { name: 'Files', transport: { kind: 'folder', path: folder } })
  await app.request('connections.test', { id })
  await app.request('tools.confirmReads', { connectionId: id, tools: ['read_text_file'] })
  await app.request('access.set', { connectionId: id, to: 'on' })
  const keyFile = join(desktop.folder, 'key')
  const keyed = await app.request('connections.save', {
    name: 'Keyed',
    transport: {
      kind: 'stdio',
      command: '/bin/sh',
      args: ['-c', 'printenv API_KEY > "$0"', keyFile],
      env: [{ name: 'API_KEY', value: KEY }],
    },
  })
  await app.request('clients.connect', { client: 'cursor' })
  const config = () => readFileSync(join(desktop.home, '.cursor/mcp.json'), 'utf8')
  const before = { config: config(), state: await app.request('app.state') }
  const { command, args } = JSON.parse(before.config).mcpServers.patchbay
  const attach = () => attachAgent({ ...app.bridgeOf(args.at(-1)), command: [command] })
  const read = async (agent) => textOf(await agent.call('files__read_text_file', { path: join(folder, 'note.txt') }))
  /** Chromium's lock of its profile names the process that holds it. */
  const appPid = () => Number(readlinkSync(join(app.dataFolder, 'browser/SingletonLock')).split('-').at(-1))

  const agent = await attach()
  try {
    expect(await read(agent)).toBe('kept')
    const write = agent.call('files__write_file', { path: join(folder, 'new.txt'), content: 'never' }).catch(() => {})
    await app.promptWindow()
    await app.request('app.putOffPrompts')
    writeFileSync(PERMISSION, '')
    await goTo(app.page, 'settings')
    await button(app.page, 'Check now').click()
    await button(app.page, 'Update and restart').click()
    await expect(app.page.getByText('waiting for Cursor to close, and for your answer to 1 request.')).toBeVisible()
    expect(await read(agent)).toBe('kept')
    expect(await installed(desktop)).toBe(`install ok installed ${OLD}`)

    const ended = once(app.child, 'exit')
    await button(app.page, 'Update now…').click()
    await button(app.page, 'Update now').click()
    expect(await ended).toEqual([0, null])
    await write
    expect(await installed(desktop)).toBe(`install ok installed ${version}`)
    await expect.poll(() => read(agent), { timeout: 90_000 }).toBe('kept')
    const fresh = await attach()
    expect(await read(fresh)).toBe('kept')
    await fresh.close()
    // With this flag set, the next update could not run pkexec.
    expect(readFileSync(`/proc/${appPid()}/status`, 'utf8')).toMatch(/^NoNewPrivs:\s+0$/m)
  } finally {
    await agent.close()
    process.kill(appPid())
    await expect(() => expect(appPid).toThrow('ENOENT')).toPass()
  }

  await app.launch()
  expect((await app.request('app.about')).version).toBe(version)
  const state = await app.request('app.state')
  expect(state.connections.map(({ id: kept }) => kept)).toEqual(before.state.connections.map(({ id: kept }) => kept))
  expect(state.preferences).toEqual(before.state.preferences)
  expect(config()).toBe(before.config)
  expect(readdirSync(folder)).toEqual(['note.txt'])
  const { rows } = await app.request('trace.page', { filter: {}, limit: 50 })
  expect(JSON.stringify(rows)).toContain('write_file')
  rmSync(keyFile, { force: true })
  await app.request('connections.test', keyed)
  expect(readFileSync(keyFile, 'utf8').trim()).toBe(KEY)
})
