// Listens on loopback for browsers that come back from a provider, for just as long as a sign-in waits for one.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { finished } from 'node:stream/promises'
import { Failure, messageOf } from '#shared/errors.ts'
import { markAsOwn } from '../safety/own-ports.ts'
import { CALLBACK_PATH } from '#shared/sign-in.ts'
import { sendPage } from './callback-page.ts'

/** One sign-in that waits for the browser to come back. */
export interface PendingCallback {
  port: number
  state: string
  /** Resolves to the query that the browser brings. */
  query: Promise<URLSearchParams>
  /** Shows the browser, if it came, how the sign-in ended or where it goes on. The last to finish closes the listener. */
  finish(page: { status: number; title: string; text: string } | { next: string }): Promise<void>
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined
}

function portOf(server: Server | undefined): number {
  const address = server?.address()
  return typeof address === 'object' && address ? address.port : 0
}

class PortListener {
  readonly #paths = new Set([CALLBACK_PATH])
  readonly #waiting = new Map<string, (query: URLSearchParams, response: ServerResponse) => void>()
  readonly #servers: Server[] = []
  #listening: Promise<void> | undefined
  #users = 0

  /** Sign-ins to several connections share the port, and are told apart by `state`. `ownPath` is from a connection's own redirect URI. */
  async register(port: number, ownPath?: string): Promise<PendingCallback> {
    this.#users++
    if (ownPath) this.#paths.add(ownPath)
    try {
      await (this.#listening ??= this.#listen(port))
    } catch (error) {
      this.#release()
      const cause = codeOf(error) === 'EADDRINUSE' ? 'another program is using it' : messageOf(error)
      const otherWay = ownPath ? 'give the connection another OAuth client' : 'choose another sign-in port in Settings'
      throw new Failure('conflict', `Signing in needs port ${port}, but ${cause}. Close that program, or ${otherWay}.`)
    }
    const state = randomBytes(32).toString('base64url')
    const { promise: arrived, resolve } = Promise.withResolvers<URLSearchParams>()
    let browser: ServerResponse | undefined
    this.#waiting.set(state, (query, response) => {
      this.#waiting.delete(state)
      browser = response
      resolve(query)
    })
    const finish: PendingCallback['finish'] = async (page) => {
      this.#waiting.delete(state)
      if (browser && !browser.destroyed) {
        if ('next' in page) browser.writeHead(302, { location: page.next, 'referrer-policy': 'no-referrer' }).end()
        else sendPage(browser, page.status, page.title, page.text)
        await finished(browser, { signal: AbortSignal.timeout(2000) }).catch(() => {})
      }
      this.#release()
    }
    return { port: portOf(this.#servers[0]), state, query: arrived, finish }
  }

  async #listen(port: number): Promise<void> {
    await this.#bind('127.0.0.1', port)
    // A browser may take `localhost` to be ::1, where another program must not be the one that answers.
    await this.#bind('::1', portOf(this.#servers[0])).catch((error: unknown) => {
      if (codeOf(error) === 'EADDRINUSE' && port !== 0) throw error
    })
  }

  async #bind(host: string, port: number): Promise<void> {
    const server = createServer((request, response) => this.#answer(request, response))
    await once(markAsOwn(server).listen({ host, port, exclusive: true }), 'listening')
    this.#servers.push(server)
  }

  #release(): void {
    if (--this.#users > 0) return
    this.#listening = undefined
    for (const server of this.#servers.splice(0)) server.close().closeAllConnections()
  }

  #answer({ method, url = '' }: IncomingMessage, response: ServerResponse): void {
    // Not parsed as a URL, which would throw for a path such as `//`.
    const [path = ''] = url.split('?', 1)
    if (!this.#paths.has(path)) return sendPage(response, 404, 'Nothing here', 'This address only finishes sign-ins.')
    if (method !== 'GET') return sendPage(response, 405, 'Nothing here', 'This address only answers a browser.')
    const query = new URLSearchParams(url.slice(path.length))
    const arrive = this.#waiting.get(query.get('state') ?? '')
    if (arrive) return arrive(query, response)
    sendPage(
      response,
      400,
      'This sign-in is out of date',
      'Use the newest tab that Patchbay opened, or start again in Patchbay.',
    )
  }
}

export class CallbackListener {
  readonly #ports = new Map<number, PortListener>()

  /** A connection's own redirect URI takes the place of `usualPort`. */
  register(usualPort: number, redirectUri?: string): Promise<PendingCallback> {
    const own = redirectUri === undefined ? undefined : new URL(redirectUri)
    const port = own ? Number(own.port || 80) : usualPort
    const listener = this.#ports.get(port) ?? new PortListener()
    this.#ports.set(port, listener)
    return listener.register(port, own?.pathname)
  }
}
