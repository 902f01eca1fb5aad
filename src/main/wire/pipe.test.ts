import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '#test/support/scratch.ts'
import { connectToPipe, hasProvedItself, newPipe } from './pipe.ts'

/** Other systems have no named pipes, so there the same exchange runs over a socket file. */
async function listen(serve) {
  const folder = scratchFolder()
  const pipe = { ...newPipe(), ...(process.platform !== 'win32' && { path: join(folder, 's') }) }
  const record = join(folder, 'engine.pipe')
  writeFileSync(record, JSON.stringify(pipe))
  const server = createServer((socket) =>
    serve(
      socket.on('error', () => {}),
      pipe,
    ),
  )
  await once(server.listen(pipe.path), 'listening')
  onTestFinished(() => void server.close())
  return { pipe, record }
}

const echo = async (socket, pipe) => ((await hasProvedItself(socket, pipe)) ? socket.pipe(socket) : socket.destroy())

test('each start has a name and a key of its own', () => {
  const [one, other] = [newPipe(), newPipe()]
  expect(one.path).toMatch(/^\\\\\.\\pipe\\patchbay-[\da-f]{64}$/)
  expect(one.path).not.toBe(other.path)
  expect(one.key).not.toBe(other.key)
})

test('after the proofs, a command and a bridge hear exactly what the engine says', async () => {
  const { record } = await listen(echo)
  const command = await connectToPipe(record)
  expect(await text(command.end('hello\n'))).toBe('hello\n')

  let heard = ''
  const buffer = Buffer.alloc(16)
  const bridge = await connectToPipe(record, { buffer, callback: (length) => !!(heard += buffer.subarray(0, length)) })
  await once(bridge.end('a line that is longer than the buffer\n'), 'close')
  expect(heard).toBe('a line that is longer than the buffer\n')
})

test('a caller without the key is turned away, also if it sends the engine’s proof back', async () => {
  const { pipe } = await listen(echo)
  const plain = connect(pipe.path)
  plain.write('{"kind":"command"}\n')
  expect(await text(plain)).toBe('')

  const mirror = connect(pipe.path)
  mirror.write(`${'0'.repeat(64)}\n`)
  const [reply] = await once(mirror, 'data')
  expect(String(reply)).not.toContain(pipe.key)
  mirror.write(`${String(reply).split(' ')[1]}hello\n`)
  expect(await text(mirror)).toBe('')
})

test.for([
  ['has another key', (socket, pipe) => hasProvedItself(socket, { ...pipe, key: newPipe().key })],
  ['claims that all is well', (socket) => socket.resume().write('{"kind":"attached"}\n')],
  ['hangs up', (socket) => socket.once('data', () => socket.destroy())],
])('a listener that %s counts as no engine, and hears only a challenge', async ([, serve]) => {
  let heard = ''
  const { record } = await listen((socket, pipe) =>
    serve(
      socket.on('data', (bytes) => (heard += bytes)),
      pipe,
    ),
  )
  expect(await connectToPipe(record)).toBeNull()
  expect(await connectToPipe(record, { buffer: Buffer.alloc(64), callback: () => expect.unreachable() })).toBeNull()
  await expect.poll(() => heard).toMatch(/^([\da-f]{64}\n){2}$/)
})
