import { describe, expect, test } from 'vitest'
import { scriptProblem } from '../engine/pool/local/windows-tree.ts'
import { isBriefRefusal } from '../engine/storage/replace-file.ts'
import { isChangedByCmd } from './cmd-words.ts'
import { copyOfEnvironment, layered, variableIn } from './environment.ts'
import { windowsCandidates } from './programs.ts'
import { pathInExports } from './registry-path.ts'
import { isAmbiguous, isOffDisk, isWindowsFolder, lacksDrive, plainPath, withoutLongPrefix } from './windows-paths.ts'

const { raw } = String

test('on Windows, and only there, the name of a variable has no case', () => {
  expect(copyOfEnvironment({ Path: 'a' }, 'win32')).toEqual({ PATH: 'a' })
  expect(copyOfEnvironment({ Path: 'a' }, 'linux')).toEqual({ Path: 'a' })
  expect(layered([{ Path: 'a' }, { PATH: 'b' }], 'win32')).toEqual({ PATH: 'b' })
  expect(variableIn({ MY_KEY: 'a' }, 'my_key', 'win32')).toBe('a')
  expect(variableIn({ MY_KEY: 'a' }, 'my_key', 'darwin')).toBeUndefined()
  expect(variableIn({}, 'constructor', 'linux')).toBeUndefined()
})

describe('a path on Windows', () => {
  test.for([
    raw`\\localhost\share\a`,
    '//localhost/share/a',
    raw`/\localhost/share`,
    raw`\\localhost@SSL@443\DavWWWRoot`,
    raw`\\localhost`,
    raw`\\?\UNC\localhost\share`,
    raw`\\?\unc\localhost\share`,
    raw`\\.\UNC\localhost\share`,
    raw`\??\UNC\localhost\share`,
    raw`\\?\GLOBALROOT\Device\Mup\localhost\share`,
    raw`\\?\C:\..\UNC\localhost\share`,
    raw`\\.\C:\notes`,
    raw`\\.\pipe\name`,
    raw`\\wsl.localhost.example\share`,
  ])('%s is not looked at', (path) => expect(isOffDisk(path, [raw`C:\Users\me`])).toBe(true))

  test.for([raw`C:\notes`, 'c:/notes', raw`\\?\C:\notes`, raw`\notes`, 'notes', raw`\\wsl.localhost\Ubuntu\home`])(
    '%s is on this computer',
    (path) => expect(isOffDisk(path)).toBe(false),
  )

  test('a share that the person named is open, and no other of that computer, and never a device', () => {
    const named = [raw`\\LOCALHOST\Docs\shop`, raw`\\.\pipe\a`]
    expect(isOffDisk('//localhost/docs/other', named)).toBe(false)
    expect(isOffDisk(raw`\\?\UNC\localhost\docs\other`, named)).toBe(false)
    expect(isOffDisk(raw`\\localhost\docs2`, named)).toBe(true)
    expect(isOffDisk(raw`\\.\pipe\a`, named)).toBe(true)
  })

  test('loses its long prefix, its streams and its trailing dots and spaces', () => {
    expect(plainPath(raw`\\?\C:\a.`)).toBe(raw`C:\a`)
    expect(withoutLongPrefix(raw`\\?\UNC\localhost\docs`)).toBe(raw`\\localhost\docs`)
    expect(plainPath(raw`C:\a. .\.patchbay::$INDEX_ALLOCATION\..\b.txt:x`)).toBe(raw`C:\a\.patchbay\..\b.txt`)
  })

  test.for(['a.', 'a ', '.. ', '...', 'a:stream', 'NUL', 'con.txt', 'COM1 .log', 'LPT²', 'a*', 'a<'])(
    'means different things to different programs with the name "%s"',
    (name) => expect(isAmbiguous(`C:\\notes\\${name}\\b`)).toBe(true),
  )

  test('is no project where cmd.exe fell back to the system’s folder', () => {
    expect([raw`C:\WINDOWS`, raw`C:\Windows app`, '/windows'].filter(isWindowsFolder)).toEqual([raw`C:\WINDOWS`])
  })

  test('is plain with ordinary names', () => {
    expect(isAmbiguous(raw`C:\Café (work) [2]\..\.\.git\console.log`)).toBe(false)
    expect(isAmbiguous('\\\\?\\C:\\notes\\')).toBe(false)
    expect([raw`\a`, '/a', raw`C:\a`, raw`\\localhost\a`, 'a'].filter(lacksDrive)).toEqual([raw`\a`, '/a'])
  })
})

test('a command is looked for in the whole folders of Path, with the endings that start by themselves', () => {
  const search = { PATH: raw`.;bin;"C:\my tools";;D:\apps`, PATHEXT: '.EXE;.JS;.CMD' }
  expect(windowsCandidates('python3.12', search)).toEqual([
    raw`C:\my tools\python3.12.exe`,
    raw`C:\my tools\python3.12.cmd`,
    raw`D:\apps\python3.12.exe`,
    raw`D:\apps\python3.12.cmd`,
  ])
  expect(windowsCandidates('npx.cmd', search)[0]).toBe(raw`C:\my tools\npx.cmd`)
  // Node installs a shell script `npx` beside `npx.cmd`.
  expect(windowsCandidates(raw`C:\node\npx`, search)).toEqual([
    raw`C:\node\npx.exe`,
    raw`C:\node\npx.cmd`,
    raw`C:\node\npx`,
  ])
})

test('the registry’s PATH is the computer’s and then the person’s, with its variables filled in', () => {
  const bytes = [...Buffer.from('%Tool_Home%\\bin;%SystemRoot%;%UNSET%\0', 'utf16le').toString('hex').matchAll(/../g)]
  const wrapped = `${bytes.slice(0, 9).join()},\\\r\n  ${bytes.slice(9).join()}`
  const machine = `[HKEY_LOCAL_MACHINE]\r\n"Path"="C:\\\\a b;\\"C:\\\\c\\""\r\n"N"=dword:00000001\r\n`
  const user = `[HKEY_CURRENT_USER]\r\n"PATH"=hex(2):${wrapped}\r\n"TOOL_HOME"="C:\\\\Café"\r\n`
  expect(pathInExports([machine, user], { SYSTEMROOT: raw`C:\Windows` })).toBe(
    raw`C:\a b;"C:\c";C:\Café\bin;C:\Windows;%UNSET%`,
  )
  expect(pathInExports(['', ''], {})).toBe('')
})

test('a script is not started with what cmd.exe would change', () => {
  const script = { program: 'npx.cmd', args: ['a b'], cwd: raw`C:\shop` }
  expect(scriptProblem(script)).toBeNull()
  expect(scriptProblem({ ...script, args: ['a\nb'] })).toContain('line break')
  expect(scriptProblem({ ...script, cwd: raw`\\localhost\docs` })).toContain('drive letter')
})

test('a word of an entry that cmd.exe would split or fill in is known', () => {
  const changed = ['http://localhost/?a=1&b=2', 'a|b', 'tool@^1', 'say "a&b"', '%PATH% too', 'a\nb']
  const kept = ['--key=a,b', raw`C:\R&D notes`, 'a%20b%20c', '{"a": 1}', '(x)']
  expect([...changed, ...kept].filter(isChangedByCmd)).toEqual(changed)
})

test('a rename is tried again only where Windows refused it for the moment', () => {
  const failure = (code) => Object.assign(new Error(code), { code })
  const retried = (platform) =>
    ['EPERM', 'EBUSY', 'EACCES', 'ENOENT'].filter((code) => isBriefRefusal(failure(code), platform))
  expect(retried('win32')).toEqual(['EPERM', 'EBUSY', 'EACCES'])
  expect(retried('linux')).toEqual([])
})
