// Listens for HTTP on loopback. A taken port is a state to show, and is tried again until it is free.
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { messageOf } from '#shared/errors.ts'
import type { GatewayState } from '#shared/state.ts'
import { markAsOwn } from '../../engine/safety/own-ports.ts'
import type { Router } from './router.ts'

const RETRY_MS = 5000
/** Longer than agents keep an idle connection, so that a call is never sent into one that is closing. */
const KEEP_ALIVE_MS = 120_000

function problemOf(port: number, error: unknown): string {
  const taken = error instanceof Error && 'code' in error && error.code === 'EADDRINUSE'
  const cause = taken ? `Port ${port} is taken by another program` : `Port ${port} cannot be used (${messageOf(error)})`
  return `${cause}, so agents cannot attach by HTTP. Close that program or choose another port. The bridge works anyway.`
}

export class Listener {
  readonly #router: Router
  readonly #onState: (state: GatewayState) => void
  #server: Server | undefined
  #retry: NodeJS.Timeout | undefined
  #turn: Promise<void> = Promise.resolve()

  constructor(router: Router, onState: (state: GatewayState) => void) {
    this.#router = router
    this.#onState = onState
  }

  /** Null stops listening. Moves happen one after another, in the order asked. */
  moveTo(port: number | null): Promise<void> {
    this.#turn = this.#turn.then(async () => {
      await this.#stop()
      if (port !== null) await this.#listen(port)
    })
    return this.#turn
  }

  async #listen(port: number): Promise<void> {
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
      void this.#router.serve(request, response)
    })
    try {
      await once(markAsOwn(server).listen(port, '127.0.0.1'), 'listening')
    } catch (error) {
      const turn = this.#turn
      this.#retry = setTimeout(() => turn === this.#turn && void this.moveTo(port), RETRY_MS).unref()
      return this.#onState({ url: null, problem: problemOf(port, error) })
    }
    // Running out of file handles fails one connection, and must not end the engine.
    this.#server = server.on('error', () => {})
    const address = server.address()
    this.#onState({ url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}/mcp`, problem: null })
  }

  async #stop(): Promise<void> {
    clearTimeout(this.#retry)
    const server = this.#server
    this.#server = undefined
    if (!server) return
    const closed = once(server.close(), 'close')
    server.closeAllConnections()
    await closed
  }
}
