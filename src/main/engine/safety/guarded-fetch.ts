// The one way that the engine makes an HTTP request. No server can point it to a more private network than its own.
// It follows redirects itself, because fetch cannot check each hop and passes custom headers on to other origins.
import { lookup } from 'node:dns/promises'
import type { FetchLike } from '@modelcontextprotocol/client'
import { Failure } from '#shared/errors.ts'
import type { ClientCertificate } from './client-certificate.ts'
import { explainBreak } from './connect-failure.ts'
import type { Cookies } from './cookies.ts'
import { type Network, type RouteHost, Routes } from './routes.ts'
import { mostPublic, urlProblem, type Zone, zoneOfAddress } from './url-policy.ts'

const MOST_REDIRECTS = 10
const REDIRECTS = new Set([301, 302, 303, 307, 308])
/** The only headers that follow a redirect to another origin. None of them identifies the sender. */
const CROSS_ORIGIN_HEADERS = new Set(['accept', 'content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'])

const SYSTEM_NETWORK: Network = { resolve: (hostname) => lookup(hostname, { all: true }), zoneOf: zoneOfAddress }

/** A server that the person named. Each of the optional fields holds for its origin, and for no other. */
export interface NamedServer {
  url: string
  /** The person allowed plain HTTP to this private address. */
  allowHttp?: boolean
  certificate?: ClientCertificate
  cookies?: Cookies
  /** True for a redirect that the caller wants to see, and not to follow. */
  stopsAt?: (redirect: Response) => boolean
}

function named(server: string | NamedServer): NamedServer {
  return typeof server === 'string' ? { url: server } : server
}

function allowed(url: string, server: NamedServer, redirectedBy?: URL): URL {
  const problem = urlProblem(url, server.allowHttp ? server.url : undefined)
  if (!problem) return new URL(url)
  const parsed = URL.parse(url)
  const shown = parsed ? `${parsed.protocol}//${parsed.host}` : url.slice(0, 80)
  const how = redirectedBy ? `, to which ${redirectedBy.host} redirects` : ''
  throw new Failure('failed', `Patchbay will not use "${shown}"${how}. ${problem}`)
}

export interface GuardedInit extends RequestInit {
  /** True if this 301 or 302 only says where the server is. Otherwise the POST goes on as a GET, as in a browser. */
  keepsPost?: (from: URL, to: URL) => boolean
}

/** A server behind a proxy that ends TLS takes itself for plain HTTP, as when it adds a slash to the path. */
function target(location: string, from: URL): string {
  const to = URL.parse(location, from)
  const isDowngrade = from.protocol === 'https:' && to?.protocol === 'http:' && to.hostname === from.hostname
  return isDowngrade ? from.origin + to.pathname + to.search : (to?.href ?? location)
}

function redirected(init: RequestInit, becomesGet: boolean, sameOrigin: boolean): RequestInit {
  const kept = [...new Headers(init.headers)].filter(([name]) => sameOrigin || CROSS_ORIGIN_HEADERS.has(name))
  if (!becomesGet) return { ...init, headers: kept }
  return { ...init, method: 'GET', body: null, headers: kept.filter(([name]) => !name.startsWith('content-')) }
}

export class GuardedFetch {
  readonly #routes: Routes

  constructor({ host, network = SYSTEM_NETWORK }: { host: RouteHost; network?: Network }) {
    this.#routes = new Routes(host, network)
  }

  /**
   * A fetch for the server that the person named, and for whatever it points to. `via` are further servers that had
   * a say in the URL, such as its sign-in provider. Apart from the signal's own reason, it throws a `Failure` only
   * when the request did not run: `offline` if the host cannot be reached, and `failed` if Patchbay or TLS refused.
   */
  for(given: string | NamedServer, ...via: string[]): FetchLike {
    const server = named(given)
    return async (input, init = {}) => {
      const progress = { mayHaveRun: false }
      try {
        const referrers = [server.url, ...via].map((referrer) => allowed(referrer, server))
        return await this.#follow(server, referrers, allowed(String(input), server), init, progress)
      } catch (error) {
        // A TypeError with a cause is how fetch itself reports a request that broke off.
        throw progress.mayHaveRun && error instanceof Failure ? new TypeError(error.message, { cause: error }) : error
      }
    }
  }

  /** The same rules for a URL that the browser is to open. */
  async checkLink(link: string, given: string | NamedServer, ...via: string[]): Promise<void> {
    const server = named(given)
    const url = allowed(link, server)
    const referrers = [server.url, ...via].map((referrer) => allowed(referrer, server))
    await this.#routes.check(url, await this.#reach(referrers, url))
  }

  close(): Promise<void> {
    return this.#routes.close()
  }

  async #follow(
    server: NamedServer,
    referrers: URL[],
    start: URL,
    first: GuardedInit,
    progress: { mayHaveRun: boolean },
  ): Promise<Response> {
    let url = start
    let init: RequestInit = first
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const own = url.origin === referrers[0]?.origin ? server : {}
      const response = await this.#send(url, init, await this.#reach(referrers, url), own)
      const location = REDIRECTS.has(response.status) ? response.headers.get('location') : null
      const isLast = location === null || first.redirect === 'manual' || server.stopsAt?.(response)
      if (isLast && hop === 0) return response
      // The status of the GET says nothing of the POST before it, so no caller may take it for a refusal of that.
      if (isLast && (response.ok || !progress.mayHaveRun))
        return Object.defineProperty(response, 'redirected', { value: true })
      await response.body?.cancel()
      if (isLast)
        throw new Failure(
          'failed',
          `The server redirected to a page on ${url.host} that answered HTTP ${response.status}.`,
        )
      if (first.redirect === 'error') throw new Failure('failed', `${url.host} answered with a redirect.`)
      const { status } = response
      const address = target(location, url)
      const isPost = init.method?.toUpperCase() === 'POST'
      const to = URL.parse(address)
      const becomesGet = status === 303 || (status < 303 && isPost && !(to && first.keepsPost?.(url, to)))
      // A server may answer 302 or 303 after it has acted on a POST.
      progress.mayHaveRun ||= isPost && becomesGet && status !== 301
      const next = allowed(address, server, url)
      init = redirected(init, becomesGet, next.origin === url.origin)
      referrers.push(url)
      url = next
    }
    throw new Failure('failed', `${url.host} redirects more than ${MOST_REDIRECTS} times.`)
  }

  /**
   * The most private zone that a request may reach. `referrers` are the servers that had a say in its URL.
   * The person chose the first of them, so that one may be in any zone.
   */
  async #reach(referrers: URL[], url: URL): Promise<Zone> {
    if (referrers.every((referrer) => referrer.origin === url.origin)) return 'loopback'
    return mostPublic(await Promise.all(referrers.map((referrer) => this.#routes.zoneOf(referrer))))
  }

  async #send(url: URL, init: RequestInit, from: Zone, own: Partial<NamedServer>): Promise<Response> {
    const dispatcher = await this.#routes.to(url, from, own.certificate)
    const headers = own.cookies?.addTo(init.headers, url) ?? init.headers
    const routed = { ...init, headers, redirect: 'manual' as const, dispatcher }
    try {
      const response = await fetch(url, routed)
      own.cookies?.keep(response.headers, url)
      return response
    } catch (error) {
      if (!(error instanceof TypeError)) throw error
      throw error.cause instanceof Failure ? error.cause : explainBreak(url, error)
    }
  }
}
