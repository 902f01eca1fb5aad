// bin/patchbay.js, as a person or an agent runs it in a checkout.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { ensureBuilt } from '../scripts/setup/index.js'
import { scratchFolder } from './support/scratch.ts'

beforeAll(ensureBuilt, 300_000)

function patchbay(args: string[], folder = scratchFolder()) {
  const child = spawn(process.execPath, ['bin/patchbay.js', ...args], {
    env: { ...process.env, PATCHBAY_HOME: folder },
  })
  const ended = once(child, 'exit')
  onTestFinished(async () => void (child.kill() && (await ended)))
  return { child, ended }
}

async function firstLineOf(stream) {
  const [line] = await once(createInterface(stream), 'line')
  return line
}

test("passes on a command's output and exit status", async () => {
  const listing = patchbay(['list', '--json'])
  expect(JSON.parse(await text(listing.child.stdout))).toEqual([])
  expect(await listing.ended).toEqual([0, null])
  expect(await patchbay(['remove', 'nothing']).ended).toEqual([1, null])
  expect(await patchbay(['no-such-command']).ended).toEqual([2, null])
})

test.skipIf(process.platform === 'win32')('passes a signal on, and ends as the engine does', async () => {
  const stopped = patchbay(['serve', '--json', '--port', '0'])
  const { pid } = JSON.parse(await firstLineOf(stopped.child.stdout))
  stopped.child.kill('SIGTERM')
  expect(await stopped.ended).toEqual([0, null])
  expect(() => process.kill(pid, 0)).toThrow('ESRCH')

  const killed = patchbay(['serve', '--json', '--port', '0'])
  process.kill(JSON.parse(await firstLineOf(killed.child.stdout)).pid, 'SIGKILL')
  expect(await killed.ended).toEqual([null, 'SIGKILL'])
})

test.runIf(process.platform === 'linux')('with no display it says so, and serves', async () => {
  const folder = scratchFolder()
  writeFileSync(join(folder, 'settings.json'), JSON.stringify({ version: 1, preferences: { gatewayPort: 0 } }))
  const { child } = patchbay([], folder)
  let printed = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk))
  await expect.poll(() => printed).toMatch(/There is no display[^]*http:\/\/127\.0\.0\.1:\d+\/mcp/)
})

test.runIf(process.platform === 'linux')('with no display a bundle is answered with the command for it', async () => {
  const { child, ended } = patchbay(['My Notes.MCPB'])
  expect(await text(child.stderr)).toContain('patchbay add NAME --bundle FILE')
  expect(await ended).toEqual([2, null])
})
