// Runs the command line, the engine and the bridge as Windows programs, on Windows' own Node under Wine.
// Usage: npm run test:windows -- [FOLDER]. In FOLDER the 90 MB download is kept for the next run.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { networkInterfaces, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { startProvider } from '../test/support/provider.ts'
import { buildForWindows, checkTools, download, isolate } from './windows/prepare.ts'
import { underWine } from './windows/wine.ts'

const NOT_SHOWN = [
  'The window, tray, notifications, installer, updates and Credential Manager: there is no Electron here.',
  'Node 24, which ships. This is Node 22, with four polyfills and without TCP keep-alive.',
  'Access lists and other users: Wine has one user, who may open everything.',
  'Real network shares, NTFS streams, links and junctions, and aliases of the Microsoft Store.',
  'That a killed engine also ends a server that ignores the end of its input: that takes PowerShell.',
  'Microsoft’s own cmd.exe. Wine’s loses a % in an argument of a .cmd, however that is escaped.',
  'A browser that opens for a sign-in.',
]

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { isolated: { type: 'boolean' } },
})

async function check(folder: string, scratch: string): Promise<boolean> {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Wine runs only where there is no network.')
  const provider = await startProvider()
  try {
    return await underWine(folder, scratch, [provider.url])
  } finally {
    await provider.close()
  }
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'pb-windows-')))
const folder = resolve(positionals[0] ?? scratch)
try {
  if (values.isolated) {
    const hasPassed = await check(folder, scratch)
    console.log(`\nWine cannot show:\n${NOT_SHOWN.map((line) => `  - ${line}`).join('\n')}`)
    console.log(hasPassed ? '\nPASS' : '\nFAIL')
    process.exitCode = hasPassed ? 0 : 1
  } else {
    checkTools()
    mkdirSync(folder, { recursive: true })
    await download(folder)
    await buildForWindows(folder)
    process.exitCode = isolate([folder, '--isolated'])
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
