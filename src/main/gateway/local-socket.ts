// The socket that bridges and commands reach. Only this user can open it, and nothing on it can answer a prompt.
import { once } from 'node:events'
import { chmodSync, existsSync, mkdirSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { dirname } from 'node:path'
import { readLine } from '../wire/lines.ts'
import { checkSocketFolder, launchMarkerOf } from '../wire/local-socket.ts'
import { parseObject } from '../wire/outline.ts'
import { hasProvedItself, newPipe, type Pipe } from '../wire/pipe.ts'
import type { Engine } from '../engine/engine.ts'
import { replaceFile } from '../engine/storage/replace-file.ts'

const LONGEST_HELLO = 64 * 1024
const HELLO_MS = 10_000

/** Hands over the socket paused, with everything after its first line still unread. */
async function readFirstLine(socket: Socket, pipe: Pipe | null, onLine: (line: string) => void): Promise<void> {
  const timer = setTimeout(() => socket.destroy(), HELLO_MS)
  const isPerson = !pipe || (await hasProvedItself(socket, pipe))
  const line = isPerson && (await readLine(socket, LONGEST_HELLO))
  clearTimeout(timer)
  if (Buffer.isBuffer(line)) onLine(line.toString())
  else socket.destroy()
}

/** Without `serveBridge`, a bridge is turned away as if no engine ran. */
export async function listenForCommands(
  engine: Engine,
  serveCommand: (socket: Socket) => void,
  serveBridge: (socket: Socket, firstLine: unknown) => void = (socket) => socket.destroy(),
): Promise<{ close(): Promise<void> }> {
  const { places } = engine.host
  const pipe = places.pipe ? { ...newPipe(), record: places.pipe } : null
  const folder = dirname(places.socket)
  if (!pipe) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    checkSocketFolder(places)
    // This engine holds the data folder's lock, so whatever is here was left by one that died.
    rmSync(places.socket, { force: true })
  }
  const sockets = new Set<Socket>()
  const server = createServer((socket) => {
    sockets.add(socket)
    // 'close' follows every error, and ends the run.
    socket.on('error', () => {}).on('close', () => sockets.delete(socket))
    void readFirstLine(socket, pipe, (line) => {
      const firstLine = parseObject(line)
      if (firstLine?.kind === 'command') serveCommand(socket)
      else serveBridge(socket, firstLine)
    })
  })
  await once(server.listen(pipe?.path ?? places.socket), 'listening')
  server.on('error', (error) => engine.log.error('The local socket failed', error))
  try {
    // The name is noted only once it is ours.
    if (pipe) replaceFile(pipe.record, JSON.stringify({ path: pipe.path, key: pipe.key }))
    else chmodSync(places.socket, 0o600)
  } catch (error) {
    server.close()
    throw error
  }
  rmSync(launchMarkerOf(places), { force: true })

  return {
    async close() {
      const closed = [server, ...sockets].map((one) => new Promise((resolve) => one.once('close', resolve)))
      server.close()
      for (const socket of sockets) socket.destroy()
      await Promise.all(closed)
      // A running container may have mounted the remote socket's folder, and would not see one that is made anew.
      const mayBeMounted = existsSync(dirname(places.remoteSocket))
      if (pipe) rmSync(pipe.record, { force: true })
      else if (folder !== places.folder && !mayBeMounted) rmSync(folder, { recursive: true, force: true })
    },
  }
}
