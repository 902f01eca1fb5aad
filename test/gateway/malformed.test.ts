// What an agent is told of a message that is no valid request, on every way in.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { bridgeCommand } from '#test/support/agents.ts'
import { startScene } from '#test/support/gateway.ts'
import { scratchFolder } from '#test/support/scratch.ts'

const jsonrpc = '2.0'
const clientInfo = { name: 'raw', version: '1' }
const handshake = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo }
const INITIALIZE = JSON.stringify({ jsonrpc, id: 0, method: 'initialize', params: handshake })
const call = { jsonrpc, method: 'tools/call', params: { name: 'patchbay_status' } }

/** Each line with its whole answer. An id that cannot be read is left out, and is never null. */
const CASES = (
  [
    [{ ...call, id: null }, undefined, 'never null'],
    [{ ...call, id: 1.5 }, undefined, '"id" must'],
    [{ ...call, id: 1, jsonrpc: '1.0' }, 1, '"jsonrpc" must'],
    [{ jsonrpc, id: 2 }, 2, '"method" must'],
    [{ ...call, id: 3, params: [1] }, 3, '"params" must'],
    [7, undefined, 'JSON object'],
    ['{"jsonrpc":', undefined, 'not JSON', -32_700],
  ] as const
).map(([message, id, words, code = -32_600]) => ({
  line: typeof message === 'string' ? message : JSON.stringify(message),
  answer: { jsonrpc, ...(id && { id }), error: { code, message: expect.stringContaining(words) } },
}))

test.for(['runs', 'is down'])('the bridge names the fault and answers no answer, while Patchbay %s', async (state) => {
  const dataFolder = state === 'runs' ? (await startScene()).engine.folder : scratchFolder()
  const { command, args, ...options } = bridgeCommand({ agent: 'tester', dataFolder })
  const bridge = spawn(command, args, options)
  const ended = once(bridge, 'exit')
  // Windows removes no folder in which a program still works.
  onTestFinished(async () => {
    bridge.stdin.end()
    await ended
  })
  const lines = createInterface(bridge.stdout)[Symbol.asyncIterator]()
  const send = async (line) => (bridge.stdin.write(`${line}\n`), JSON.parse((await lines.next()).value))
  await send(INITIALIZE)
  for (const { line, answer } of CASES) expect(await send(line)).toStrictEqual(answer)
  const stray = JSON.stringify({ jsonrpc, id: null, error: { code: -32_700, message: 'What?' } })
  const unset = JSON.stringify({ ...call, id: 4, params: { ...call.params, _meta: { progressToken: null } } })
  expect(await send(`${stray}\n${unset}`)).toMatchObject({ id: 4, result: {} })
})

test('HTTP names the fault, with status 400', async () => {
  const { gateway, token } = await startScene()
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' }
  for (const { line, answer } of CASES) {
    const response = await fetch(gateway.url!, { method: 'POST', headers, body: line })
    expect([response.status, await response.json()]).toStrictEqual([400, answer])
  }
})
