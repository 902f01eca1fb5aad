// What only the installed .deb can show. `npm run test:deb` runs this beside the story.
import { readFileSync } from 'node:fs'
import { expect, test } from './support/app.ts'
import { APP_COMMAND } from './support/launch.ts'

test("a plain user with no Node gets the app in Chromium's sandbox", async ({ desktop, app }) => {
  expect(process.getuid()).not.toBe(0)
  await expect(desktop.run('node', ['--version'])).rejects.toThrow('ENOENT')
  const session = await app.context.browser().newBrowserCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  const { id } = processInfo.find(({ type }) => type === 'renderer')
  // A sandboxed renderer is in a process namespace of its own, and so has more than one id.
  expect(readFileSync(`/proc/${id}/status`, 'utf8')).toMatch(/^NSpid:(\s+\d+){2,}$/m)
})

test('`patchbay` on PATH is the command line, and with no arguments the app', async ({ desktop }) => {
  await desktop.run('patchbay', ['agent', 'add', 'scribe'])
  expect(JSON.parse(await desktop.run('patchbay', ['list', '--json']))).toEqual([])
  expect(readFileSync('/usr/share/applications/patchbay.desktop', 'utf8')).toContain('\nExec=patchbay %F\n')
  desktop.spawn('patchbay', [])
  await desktop.startWindowManager()
  await expect.poll(() => desktop.focusedWindow()).toBe('Patchbay')
})

test('the fuses leave run-as-Node on, and the other ways in off', async ({ desktop }) => {
  const report = await desktop.run('env', [
    'ELECTRON_RUN_AS_NODE=1',
    process.execPath,
    'node_modules/.bin/electron-fuses',
    'read',
    '--app',
    APP_COMMAND[0],
  ])
  for (const line of [
    'RunAsNode is Enabled',
    'EnableNodeOptionsEnvironmentVariable is Disabled',
    'EnableNodeCliInspectArguments is Disabled',
    'OnlyLoadAppFromAsar is Enabled',
    'GrantFileProtocolExtraPrivileges is Disabled',
  ]) {
    expect(report).toContain(line)
  }
})
