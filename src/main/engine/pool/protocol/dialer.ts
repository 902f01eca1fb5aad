// Turns a saved connection into an SDK client and a transport, and does the handshake with its server.
import { isDeepStrictEqual } from 'node:util'
import { Client as SdkClient, type Transport } from '@modelcontextprotocol/client'
import type { DraftTransport } from '#shared/connection-draft.ts'
import type { Host } from '../../host.ts'
import type { Limits } from '../../limits.ts'
import type { Endpoint, SignIns } from '../../oauth/sign-ins.ts'
import { Cookies } from '../../safety/cookies.ts'
import type { Connection } from '../../storage/records.ts'
import type { Dropped } from './dropped.ts'
import type { Pins } from '../../tools/pins.ts'
import type { Place } from '../run-scope.ts'
import { ServerError } from '../server-error.ts'
import { type Dialled, handshake } from './handshake.ts'
import { launchOf } from '../local/bundle-launch.ts'
import { WRONG_FRAMING } from '../local/framing.ts'
import { LoginPath } from '../local/login-path.ts'
import type { OutputWriter } from '../local/output-tail.ts'
import type { Sandboxes } from '../local/sandbox/sandboxes.ts'
import { StdioTransport } from '../local/stdio-transport.ts'
import { withSessionCheck } from '../remote/forgotten-session.ts'
import { RetryAfter } from '../remote/retry-after.ts'
import { SseTransport } from '../remote/sse-transport.ts'
import { StreamableTransport } from '../remote/streamable-transport.ts'
import { capabilitiesAt, type Offer, versionsAt } from './offers.ts'
import type { ServerRequests } from './server-requests.ts'
import { untilAborted } from '../../until-aborted.ts'

/** Where a connection's secrets and its remembered era come from. A draft that is not saved has its own. */
interface Sources {
  transportOf(id: string): Promise<DraftTransport>
  endpointOf(id: string, transport: DraftTransport & { kind: 'http' }): Promise<Endpoint>
  fetchFor: SignIns['fetchFor']
  eras: Pick<Pins, 'eraOf' | 'rememberEra'>
}

interface Parts extends Sources {
  host: Host
  limits: Limits
  sandboxes: Pick<Sandboxes, 'confine'>
}

interface DialOptions {
  connection: Connection
  place: Place
  requests: ServerRequests
  signal: AbortSignal
  output(): OutputWriter
  onDropped(message: Dropped): void
  onGap(): void
  onLost(error: unknown): void
}

/** The SDK would print servers' error text, unredacted. */
const SILENT = { debug() {}, info() {}, warn() {}, error() {} }

/** How a local server ended, if it did so by itself, such as "exited with code 1". */
export function endingOf(transport: Transport | undefined): string | undefined {
  return transport instanceof StdioTransport ? transport.ending : undefined
}

function refuseFraming(transport: Transport | undefined): void {
  if (transport instanceof StdioTransport && transport.isFramed) throw new ServerError(WRONG_FRAMING)
}

export class Dialer {
  readonly clientInfo: { name: string; version: string }
  readonly #parts: Parts
  readonly #loginPath: LoginPath
  // These two go by a connection's saved transport, so an edit makes a new start.
  readonly #retryAfter = new WeakMap<Connection['transport'], RetryAfter>()
  /** Local servers whose crashes are known not to come from what they are offered. */
  readonly #offerChecked = new WeakSet<Connection['transport']>()

  constructor(parts: Parts, loginPath = new LoginPath(parts.host, parts.limits)) {
    this.#parts = parts
    this.#loginPath = loginPath
    this.clientInfo = { name: 'patchbay', version: parts.host.version }
  }

  with(sources: Sources): Dialer {
    return new Dialer({ ...this.#parts, ...sources }, this.#loginPath)
  }

  async dial(options: DialOptions): Promise<Dialled> {
    const { limits, eras } = this.#parts
    const { connection, requests, signal } = options
    const makeTransport = await untilAborted(this.#transports(options), signal)
    const remembered = eras.eraOf(connection.id)
    const { capabilities } = requests
    let transport: Transport | undefined
    const dial = (sse: boolean, offer: Offer): Dialled => {
      const sdkClient = new SdkClient(this.clientInfo, {
        capabilities: capabilitiesAt(offer, capabilities),
        supportedProtocolVersions: versionsAt(offer),
        logger: SILENT,
      })
      requests.serve(sdkClient)
      refuseFraming(transport)
      transport = makeTransport(sse)
      return { sdkClient, transport }
    }
    const isLocal = connection.transport.kind !== 'http'
    const checked = this.#offerChecked
    const mayBlameOffer = (): boolean =>
      !isLocal || (!checked.has(connection.transport) && Boolean(checked.add(connection.transport)))
    try {
      const { memory, ...dialled } = await handshake({
        isLocal,
        remembered,
        capabilities,
        limits,
        signal,
        dial,
        mayBlameOffer,
      })
      if (!isDeepStrictEqual(memory, remembered)) eras.rememberEra(connection.id, memory)
      if (memory === 'legacy') checked.add(connection.transport)
      else checked.delete(connection.transport)
      return dialled
    } catch (error) {
      refuseFraming(transport)
      // Some old servers stop answering after the probe for the modern protocol, so the next start sends none.
      const timedOut = signal.reason instanceof ServerError && signal.reason.timedOut
      if (isLocal && timedOut && typeof remembered !== 'object') eras.rememberEra(connection.id, 'legacy')
      const ending = endingOf(transport)
      throw ending && !signal.aborted ? new ServerError(`The server ${ending} before it was ready.`) : error
    }
  }

  close(): Promise<void> {
    return this.#loginPath.close()
  }

  async #transports(options: DialOptions): Promise<(sse: boolean) => Transport> {
    const { host, limits, fetchFor, eras } = this.#parts
    const { connection, signal } = options
    const transport = await this.#parts.transportOf(connection.id)
    signal.throwIfAborted()
    if (transport.kind === 'http') {
      const endpoint = await this.#parts.endpointOf(connection.id, transport)
      const fetch = fetchFor({
        ...endpoint,
        searchPath: () => this.#loginPath.read(),
        // Each session has its own, since two may be kept on different machines behind one load balancer.
        cookies: new Cookies(),
        around: (sending) => withSessionCheck(sending, this.clientInfo),
      })
      const retryAfter = this.#retryAfter.get(connection.transport) ?? new RetryAfter()
      this.#retryAfter.set(connection.transport, retryAfter)
      const remote = { ...options, url: endpoint.url, fetch, limits, retryAfter }
      return (sse) => (sse ? new SseTransport(remote) : new StreamableTransport(remote))
    }
    const launch = await launchOf(connection, transport, {
      host,
      loginPath: this.#loginPath,
      folder: options.place.folder,
    })
    const confined = await this.#parts.sandboxes.confine(connection, launch, {
      project: options.place.project ?? null,
      loginPath: this.#loginPath,
      signal,
    })
    let starts = eras.eraOf(connection.id) ? 1 : 0
    return () =>
      new StdioTransport(confined, { ...options, limits, output: options.output(), isFirstStart: ++starts === 1 })
  }
}
