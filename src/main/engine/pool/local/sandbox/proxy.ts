// The one way out of a connection's sandbox: the library's HTTP and SOCKS proxies, which ask before each connection.
import { randomBytes } from 'node:crypto'
import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { createServer as createHttpServer, type RequestListener } from 'node:http'
import { createServer, isIP, type LookupFunction, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'
import { createSocksProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/socks-proxy.js'
import { type Destination, isOnThisComputer } from './hosts.ts'
import { MIRROR_HOST } from './npm-mirror.ts'

/** They count against Patchbay's own file handles. */
const MOST_CONNECTIONS = 256
const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
]

export interface ProxyParts {
  /** Patchbay's own, which may name the person's proxy. */
  env: NodeJS.ProcessEnv
  folder: string
  /** May wait for the person. */
  allows(destination: Destination): Promise<boolean>
  isOwnPort(port: number): boolean
  /** Answers requests for `MIRROR_HOST`. */
  mirror: RequestListener
}

const portOf = (server: Server) => {
  const address = server.address()
  return typeof address === 'object' && address ? address.port : 0
}

/** An accepted name that leads to this computer, or to a cloud's metadata, needs a yes for that address too. */
async function addressesOf({ host, port }: Destination, parts: ProxyParts) {
  if (isOnThisComputer(host)) return LOOPBACK
  const addresses = await lookup(host, { all: true })
  const guard = createResolvedAddressGuard()
  const outward = addresses.filter(({ address }) => guard.permits(host, address, port))
  if (outward.length > 0) return outward
  const inward = addresses.toSorted((a, b) => a.family - b.family).slice(0, 1)
  if (inward[0] && (await parts.allows({ host: canonicalizeHost(inward[0].address) ?? host, port }))) return inward
  throw new Error(`${host} leads to an address that was not accepted.`)
}

function optionsFor(parts: ProxyParts) {
  const read = (name: string) => parts.env[name] || parts.env[name.toUpperCase()] || ''
  const lookupFor =
    (port: number): LookupFunction =>
    (host, _options, done) =>
      void addressesOf({ host, port }, parts).then(
        (addresses) => done(null, addresses),
        (error: Error) => done(error, []),
      )
  async function filter(port: number, named: string): Promise<boolean> {
    const host = isValidHost(named) ? canonicalizeHost(named) : undefined
    if (host === MIRROR_HOST) return true
    if (!host || !(await parts.allows({ host, port }))) return false
    // The person's own proxy would look the name up by itself, and may run on this computer.
    if (!parts.isOwnPort(port) || isIP(host)) return true
    return addressesOf({ host, port }, parts).then(Boolean, () => false)
  }
  const http = read('http_proxy') || read('all_proxy')
  const https = read('https_proxy') || http
  return { filter, lookupFor, parentProxy: resolveParentProxy({ http, https, noProxy: read('no_proxy') }) }
}

export async function openProxy(parts: ProxyParts) {
  // Seatbelt has no private network, so there the proxy has ports, which every program on the computer can reach.
  const token = process.platform === 'darwin' ? randomBytes(16).toString('hex') : undefined
  const name = join(parts.folder, randomBytes(6).toString('hex'))
  const sockets = { http: `${name}.http`, socks: `${name}.socks` }
  const getMitmSocketPath = (host: string) => (host === MIRROR_HOST ? `${name}.npm` : undefined)
  const options = { ...optionsFor(parts), proxyAuthToken: token, getMitmSocketPath }
  const open = new Set<Socket>()
  async function listen(server: Server, path: string, onPort = token !== undefined): Promise<Server> {
    server.maxConnections = MOST_CONNECTIONS
    server.on('connection', (socket) => open.add(socket.on('error', () => {}).once('close', () => open.delete(socket))))
    await once(server.listen(onPort ? { host: '127.0.0.1', port: 0 } : { path }), 'listening')
    return server.on('error', () => {})
  }
  const socksProxy = createSocksProxyServer(options)
  const [http, socks, mirror] = await Promise.all([
    // An upload may take longer than the five minutes that Node allows a request.
    listen(Object.assign(createHttpProxyServer(options), { requestTimeout: 0 }), sockets.http),
    listen(
      createServer((socket) => socksProxy.handleConnection(socket)),
      sockets.socks,
    ),
    listen(createHttpServer(parts.mirror), `${name}.npm`, false),
  ])
  const ports = { http: portOf(http), socks: portOf(socks) }
  const url = `http://srt:${token}@localhost:${ports.http}`
  const names = token ? ['http_proxy', 'https_proxy', 'all_proxy', 'grpc_proxy'] : []
  const disconnect = () => open.forEach((socket) => socket.destroy())
  return {
    sockets,
    ports,
    /** The library would put the token in a command line. */
    env: Object.fromEntries([...names, ...names.map((each) => each.toUpperCase())].map((each) => [each, url])),
    disconnect,
    close(): void {
      for (const server of [http, socks, mirror]) server.close()
      disconnect()
    },
  }
}

export type SandboxProxy = Awaited<ReturnType<typeof openProxy>>
