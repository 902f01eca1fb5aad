// Decides how a request leaves this computer: directly or by a proxy, and to which addresses it may connect.
// undici makes the connections. It has no rule for addresses, so that is checked in the DNS lookup that it is given.
import type { LookupAddress } from 'node:dns'
import type { LookupFunction } from 'node:net'
import { createSecureContext, type SecureContext } from 'node:tls'
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici'
import { Failure, messageOf } from '#shared/errors.ts'
import type { Host } from '../host.ts'
import { authoritiesStamp, trustedAuthorities, type TrustSources } from './authorities.ts'
import { type ClientCertificate, secureContextWith, stampOf } from './client-certificate.ts'
import { connectFailure } from './connect-failure.ts'
import { proxyFromEnvironment } from './proxy.ts'
import { mayLead, mostPublic, type Zone, zoneOfAddress, zoneOfHost } from './url-policy.ts'

export type RouteHost = TrustSources & Pick<Host, 'proxyFor'>

export interface Network {
  resolve(hostname: string): Promise<LookupAddress[]>
  zoneOf: typeof zoneOfAddress
}

// A call may work, and an event stream stay quiet, for longer than undici's five minutes. Callers bring a signal.
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 }

// Many systems do not resolve names under `localhost`, and a DNS server must have no say in where they lead.
const THIS_COMPUTER: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
]
/** Servers print the address that they listen on, and Windows cannot connect to these. */
const UNSPECIFIED = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
])

function namingFailures(connect: buildConnector.connector, way = ''): buildConnector.connector {
  return (options, done) =>
    connect(options, (...outcome) => {
      if (outcome[0]) done(connectFailure(options.hostname + way, outcome[0]), null)
      else done(...outcome)
    })
}

function refusal(host: string, from: Zone, to: Zone): Failure {
  const place = to === 'loopback' ? 'this computer' : 'a private network'
  return new Failure('failed', `A ${from} server pointed Patchbay to ${host}, which is on ${place}. That is refused.`)
}

export class Routes {
  readonly #host: RouteHost
  readonly #network: Network
  readonly #dispatchers = new Map<string, Dispatcher>()
  /** The most public zone that each name was ever seen in, so a server gains nothing by changing its DNS answer. */
  readonly #zones = new Map<string, Zone>()
  #trust: { stamp: string; context: SecureContext } | undefined

  constructor(host: RouteHost, network: Network) {
    this.#host = host
    this.#network = network
  }

  /** A name that cannot be looked up here, as behind some proxies, counts as public. */
  async zoneOf(url: URL): Promise<Zone> {
    const known = zoneOfHost(url) ?? this.#zones.get(url.hostname)
    if (known) return known
    await this.#resolve(url.hostname).catch(() => [])
    return this.#zones.get(url.hostname) ?? 'public'
  }

  /** Refuses a URL in a more private zone than `from`. A direct connection is checked again, on the address it uses. */
  async check(url: URL, from: Zone): Promise<void> {
    if (from === 'loopback') return
    const to = await this.zoneOf(url)
    if (!mayLead(from, to)) throw refusal(url.hostname, from, to)
  }

  async to(url: URL, from: Zone, certificate?: ClientCertificate): Promise<Dispatcher> {
    await this.check(url, from)
    const isSecure = url.protocol === 'https:'
    // Plain HTTP never leaves the private network, so it takes no proxy.
    const proxy = isSecure && zoneOfHost(url) !== 'loopback' ? await this.#proxyFor(url) : null
    const identity = isSecure && certificate ? await stampOf(certificate) : ''
    const key = `${proxy ?? url.protocol + from} ${identity} ${isSecure ? authoritiesStamp(this.#host) : ''}`
    const known = this.#dispatchers.get(key)
    if (known) return known
    const tls = isSecure ? this.#secureContext(certificate) : undefined
    const dispatcher = proxy ? this.#through(proxy, tls) : this.#direct(from, tls)
    this.#dispatchers.set(key, dispatcher)
    return dispatcher
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()))
  }

  async #proxyFor(url: URL): Promise<string | null> {
    const named = proxyFromEnvironment(url, this.#host.env)
    return named === undefined ? ((await this.#host.proxyFor?.(url.href)) ?? null) : named
  }

  async #resolve(hostname: string): Promise<LookupAddress[]> {
    const addresses = await this.#network.resolve(hostname)
    const zones = addresses.map(({ address }) => this.#network.zoneOf(address))
    this.#zones.set(hostname, mostPublic([...zones, this.#zones.get(hostname) ?? 'loopback']))
    return addresses
  }

  async #allowedAddresses(hostname: string, from: Zone, isSecure: boolean): Promise<LookupAddress[]> {
    if (from === 'loopback' && /\.localhost\.?$/.test(hostname)) return THIS_COMPUTER
    const addresses = await this.#resolve(hostname)
    const zones = addresses.map(({ address }) => this.#network.zoneOf(address))
    const inward = zones.find((to) => !mayLead(from, to))
    if (inward) throw refusal(hostname, from, inward)
    if (isSecure) return addresses
    // A computer at home often has a public IPv6 address beside its private one.
    const near = addresses.filter((_, index) => zones[index] !== 'public')
    if (near.length > 0) return near
    throw new Failure('failed', `${hostname} is a public address, and plain http: is never used for those.`)
  }

  #direct(from: Zone, secureContext: SecureContext | undefined): Dispatcher {
    const lookup: LookupFunction = (hostname, _options, done) => {
      this.#allowedAddresses(hostname, from, secureContext !== undefined).then(
        (addresses) => done(null, addresses),
        (error: unknown) => done(connectFailure(hostname, error), []),
      )
    }
    const connect = namingFailures(buildConnector({ lookup, autoSelectFamily: true, secureContext }))
    return new Agent({
      ...NO_TIMEOUTS,
      connect: (options, done) =>
        connect({ ...options, hostname: UNSPECIFIED.get(options.hostname) ?? options.hostname }, done),
    })
  }

  #through(proxy: string, secureContext: SecureContext | undefined): Dispatcher {
    // The proxy is never shown a client certificate.
    const tls = { requestTls: { secureContext }, proxyTls: { secureContext: this.#secureContext() } }
    const factory = (origin: string | URL, options: Pool.Options) => {
      const { connect } = options
      return new Pool(origin, {
        ...options,
        connect: typeof connect === 'function' ? namingFailures(connect, ' (through the proxy)') : connect,
      })
    }
    try {
      if (!/^(https?|socks5?):/i.test(proxy)) throw new Error('Patchbay speaks to HTTP, HTTPS and SOCKS5 proxies only.')
      return new ProxyAgent({ ...NO_TIMEOUTS, uri: proxy, ...tls, factory })
    } catch (error) {
      throw new Failure('failed', `The proxy setting cannot be used: ${messageOf(error)}`)
    }
  }

  /** Reading the authorities waits for the first `https:` URL. */
  #secureContext(certificate?: ClientCertificate): SecureContext {
    if (certificate) return secureContextWith(certificate, trustedAuthorities(this.#host))
    const stamp = authoritiesStamp(this.#host)
    if (this.#trust?.stamp !== stamp)
      this.#trust = { stamp, context: createSecureContext({ ca: trustedAuthorities(this.#host) }) }
    return this.#trust.context
  }
}
