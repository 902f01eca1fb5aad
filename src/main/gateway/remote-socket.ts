// The socket that is mounted into a container or forwarded by SSH. Its first line is a token, and MCP follows, a
// message a line. It takes no command, and exists only while an agent could use it.
import { once } from 'node:events'
import { chmodSync, mkdirSync, rmSync } from 'node:fs'
import { createServer, type Server, type Socket } from 'node:net'
import { dirname } from 'node:path'
import { messageOf, Refusal } from '#shared/errors.ts'
import { errorMessage } from '../wire/json-rpc.ts'
import { lineOf, readLine } from '../wire/lines.ts'
import { headingOf, parseObject } from '../wire/outline.ts'
import { Attachment, type Served } from './attachment.ts'
import { BridgeSession } from './bridge-session.ts'

const LONGEST_LINE = 64 * 1024
const TOKEN_MS = 10_000

function attach(served: Served, socket: Socket, token: string): void {
  const { agents, runs, limits } = served.engine
  const agent = agents.byToken(token)
  if (!agent?.remote) {
    throw new Refusal('not_allowed', 'PATCHBAY_TOKEN is not the token of a remote agent. It may have been replaced.')
  }
  const open = runs.list().filter((run) => run.agent === agent.id && run.via === 'bridge').length
  if (open >= limits.bridgesPerAgent) {
    throw new Refusal('rate_limited', `This agent is attached ${open} times already. Close one, then try again.`)
  }
  const run = runs.start({ agent: agent.id, folder: null, via: 'bridge', token })
  new BridgeSession(socket, new Attachment(served, run), { hasBridge: false }).start()
}

async function welcome(served: Served, socket: Socket): Promise<void> {
  const timer = setTimeout(() => socket.destroy(), TOKEN_MS)
  const first = String(await readLine(socket, LONGEST_LINE)).trim()
  try {
    if (!socket.destroyed) attach(served, socket, first)
  } catch (error) {
    if (!(error instanceof Refusal)) served.engine.log.error('A remote agent could not attach.', error)
    // An agent shows the reason only as the answer to its handshake. With no token, that was the first line.
    const handshake = parseObject(first) ?? parseObject(String(await readLine(socket, LONGEST_LINE)))
    socket.write(lineOf(errorMessage(headingOf(handshake).id, { code: -32_000, message: messageOf(error) })))
    socket.destroySoon()
  }
  clearTimeout(timer)
}

export class RemoteSocket {
  readonly #served: Served
  readonly #sockets = new Set<Socket>()
  #server: Server | undefined

  constructor(served: Served) {
    this.#served = served
  }

  /** Opens or closes it, as the agents now need. Node has no such sockets on Windows. */
  async follow(): Promise<void> {
    const { settings, log } = this.#served.engine
    if (process.platform === 'win32' || !settings.current.agents.some(({ remote }) => remote)) return this.#stop()
    if (this.#server) return
    try {
      await this.#listen()
    } catch (error) {
      this.#stop()
      log.error('The socket for remote agents could not be opened', error)
    }
  }

  async close(): Promise<void> {
    this.#stop()
    await Promise.all([...this.#sockets].map((socket) => new Promise((done) => socket.once('close', done).destroy())))
  }

  async #listen(): Promise<void> {
    const { host, log } = this.#served.engine
    const path = host.places.remoteSocket
    // A container's user may have any ID. On this computer, the private folder around this one keeps others out.
    mkdirSync(dirname(path), { recursive: true })
    chmodSync(dirname(path), 0o755)
    rmSync(path, { force: true })
    const server = (this.#server = createServer((socket) => {
      this.#sockets.add(socket)
      socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket))
      void welcome(this.#served, socket)
    }))
    await once(server.listen({ path, readableAll: true, writableAll: true }), 'listening')
    server.on('error', (error) => log.error('The socket for remote agents failed', error))
  }

  #stop(): void {
    this.#server?.close()
    this.#server = undefined
  }
}
