import { spawnSync } from 'node:child_process'
import { chmodSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { put } from '#test/support/config-files.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { bridgeCommand, checkLauncher, launcherScript } from './launcher.ts'

const REPORT = 'console.log(JSON.stringify([process.argv.slice(2), process.execArgv, process.env.PATCHBAY_HOME]))'

function program(folder: string, name: string, text: string) {
  const path = put(folder, name, text)
  chmodSync(path, 0o700)
  return path
}

function launch(install: object, ...args: string[]) {
  const folder = scratchFolder()
  const script = launcherScript({
    platform: 'linux',
    runtime: process.execPath,
    dataFolder: '/data',
    env: {},
    ...install,
  })
  const env = { PATH: '/nowhere', HOME: folder, NODE_OPTIONS: '--require /nowhere.js' }
  return spawnSync(program(folder, 'patchbay', script), args, { env, encoding: 'utf8' })
}

describe.skipIf(process.platform === 'win32')('the shell script', () => {
  test('runs the command line with no Node on PATH, whatever its paths and arguments hold', () => {
    const odd = join(scratchFolder(), `it's "my" $HOME \`app\` 日本`)
    const { stdout } = launch({ cli: put(odd, 'cli.js', REPORT), dataFolder: odd }, 'mcp', 'a b', '$x')
    expect(JSON.parse(stdout)).toEqual([['mcp', 'a b', '$x'], [], odd])
  })

  test('says what to do when the app has gone', () => {
    const { status, stderr, stdout } = launch({ runtime: '/nowhere/patchbay', cli: 'cli.js' })
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' })
    expect(stderr).toContain('Open it once')
  })

  test('finds the command line inside an AppImage that is now mounted elsewhere', () => {
    const folder = scratchFolder()
    const [then, now] = [join(folder, 'mount-1'), join(folder, 'mount-2')]
    const cli = put(then, 'resources/cli.js', REPORT)
    renameSync(then, now)
    // The real runtime cannot leave its folder, so it is told that it is in the new mount.
    const mount = put(folder, 'mount.cjs', `process.execPath = ${JSON.stringify(join(now, 'patchbay'))}`)
    // An image does this where user namespaces are restricted.
    const addFlag = 'case " $* " in *" --no-sandbox "*) ;; *) set -- --no-sandbox "$@" ;; esac'
    const image = program(
      folder,
      'Patchbay.AppImage',
      `#!/bin/sh\n${addFlag}\nexec '${process.execPath}' -r '${mount}' "$@"\n`,
    )
    const { stdout } = launch(
      { runtime: join(then, 'patchbay'), cli, env: { APPIMAGE: image, APPDIR: then } },
      'mcp',
      '--agent',
      'zed',
    )
    expect(JSON.parse(stdout)).toEqual([['mcp', '--agent', 'zed'], [], '/data'])
  })

  test('ignores the AppImage of the terminal that Patchbay was started from', () => {
    const env = { APPIMAGE: '/apps/Editor.AppImage', APPDIR: '/tmp/.mount_editor' }
    expect(launch({ cli: put(scratchFolder(), 'cli.js', REPORT), env }).status).toBe(0)
  })
})

test('on Windows it is a batch file with quoted paths, which entries start through cmd', () => {
  const [runtime, cli] = ['C:\\R&D 100%\\Patchbay.exe', 'C:\\R&D 100%\\cli.js']
  const script = launcherScript({ platform: 'win32', runtime, cli, dataFolder: 'C:\\data', env: {} })
  expect(script).toContain('\r\n"C:\\R&D 100%%\\Patchbay.exe" "C:\\R&D 100%%\\cli.js" %*\r\n')
  expect(bridgeCommand('C:\\A B\\patchbay.cmd', 'zed')).toEqual({
    command: 'cmd',
    args: ['/d', '/c', 'call', 'C:\\A B\\patchbay.cmd', 'mcp', '--agent', 'zed'],
  })
})

test('the batch file spells no accent that the profile’s folder can supply, and sets the code page for any other', () => {
  const dataFolder = 'C:\\Users\\Café\\.patchbay'
  const scriptFor = (app) =>
    launcherScript({ platform: 'win32', runtime: `${app}\\Patchbay.exe`, cli: `${app}\\cli.js`, dataFolder, env: {} })
  const inProfile = scriptFor('C:\\Users\\Café\\Apps')
  expect(inProfile).toContain('"%~dp0..\\..\\Apps\\Patchbay.exe" "%~dp0..\\..\\Apps\\cli.js" %*')
  expect(inProfile).toContain('set "PATCHBAY_HOME=%~dp0.."')
  expect(inProfile).not.toMatch(/ë|chcp/)
  expect(scriptFor('D:\\Café')).toMatch(/chcp.+65001[^]+"D:\\Café\\Patchbay.exe"/)
})

test('a launcher that cmd.exe would not find is refused, with the character at fault', () => {
  const check = (profile) => () => checkLauncher(`C:\\Users\\${profile}\\.patchbay\\bin\\patchbay.cmd`)
  for (const [profile, character] of Object.entries({ 'R&D': '&', 'a,b': ',', 'a ^b': '^', 'a %b%': '%' }))
    expect(check(profile)).toThrow(`misreads its "${character}"`)
  for (const profile of ['R & D', 'Café(work)', 'Desk, second']) expect(check(profile)).not.toThrow()
  expect(() => checkLauncher('/home/R&D/bin/patchbay')).not.toThrow()
})
