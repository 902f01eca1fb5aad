// The local socket on Windows. A named pipe lies in no folder: anybody can list its name, and take that name once it
// is free. So each start picks a new name and a key and notes both in the data folder, and each side proves that it
// has read the key before anything else is sent. The key itself never crosses the pipe.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect, type OnReadOpts, type Socket } from 'node:net'
import { PassThrough, type Readable } from 'node:stream'
import { readLine } from './lines.ts'
import { parseObject } from './outline.ts'

export interface Pipe {
  path: string
  key: string
}

const LONGEST_LINE = 256
const PROOF_MS = 5000

const random = () => randomBytes(32).toString('hex')

export function newPipe(): Pipe {
  return { path: `\\\\.\\pipe\\patchbay-${random()}`, key: random() }
}

/** It names its maker, so that one side's proof cannot be sent back as the other's. */
function proofOf(maker: 'engine' | 'caller', { key }: Pipe, challenges: string[]): string {
  return createHmac('sha256', key)
    .update(JSON.stringify([maker, ...challenges]))
    .digest('hex')
}

function isSame(given: string, expected: string): boolean {
  return Buffer.byteLength(given) === expected.length && timingSafeEqual(Buffer.from(given), Buffer.from(expected))
}

async function nextWords(stream: Readable): Promise<string[]> {
  const line = await readLine(stream, LONGEST_LINE)
  return Buffer.isBuffer(line) ? line.toString().trim().split(' ') : []
}

/** The engine's side. The socket is left paused, with all that follows the proof still unread. */
export async function hasProvedItself(socket: Socket, pipe: Pipe): Promise<boolean> {
  const [theirs = ''] = await nextWords(socket)
  if (!/^[\da-f]{64}$/.test(theirs)) return false
  const ours = random()
  socket.write(`${ours} ${proofOf('engine', pipe, [theirs, ours])}\n`)
  const [proof = ''] = await nextWords(socket)
  return isSame(proof, proofOf('caller', pipe, [theirs, ours]))
}

/** Null unless the engine that wrote `record` answers. After a crash, whoever has taken the name is not that engine. */
export async function connectToPipe(record: string, onread?: OnReadOpts): Promise<Socket | null> {
  const { path, key } = parseObject(readFileSync(record, 'utf8')) ?? {}
  if (typeof path !== 'string' || typeof key !== 'string') return null
  const pipe = { path, key }
  // A socket with `onread` is no stream, and cannot be made one for a while.
  const early = new PassThrough()
  let callback: OnReadOpts['callback'] = (length, bytes) => early.write(Buffer.from(bytes.subarray(0, length)))
  const socket = connect({
    path,
    onread: onread && { buffer: onread.buffer, callback: (length, bytes) => callback(length, bytes) },
  })
  const hangUp = () => socket.destroy()
  socket.on('error', hangUp).once('close', () => early.destroy())
  const timer = setTimeout(
    () => socket.destroy(Object.assign(new Error('No proof'), { code: 'ECONNREFUSED' })),
    PROOF_MS,
  )
  try {
    await once(socket, 'connect')
    const ours = random()
    socket.write(`${ours}\n`)
    const [theirs = '', proof = ''] = await nextWords(onread ? early : socket)
    if (!isSame(proof, proofOf('engine', pipe, [ours, theirs]))) return (hangUp(), null)
    if (onread) callback = onread.callback.bind(onread)
    socket.write(`${proofOf('caller', pipe, [ours, theirs])}\n`)
    return socket
  } finally {
    clearTimeout(timer)
  }
}
