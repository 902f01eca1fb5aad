// What all the servers of one confined connection share: their proxy, its prompts, and the list of what was blocked.
import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { SettingsPrompt } from '#shared/prompt.ts'
import type { Sandbox } from '#shared/sandbox.ts'
import { setSandbox } from '../../../connections/sandbox-change.ts'
import type { Host } from '../../../host.ts'
import type { Limits } from '../../../limits.ts'
import type { GuardedFetch } from '../../../safety/guarded-fetch.ts'
import { isOwnPort } from '../../../safety/own-ports.ts'
import type { Redactor } from '../../../safety/redactor.ts'
import type { Connection } from '../../../storage/records.ts'
import type { Settings } from '../../../storage/settings.ts'
import type { Trace } from '../../../storage/trace/trace.ts'
import type { Launch } from '../started-tree.ts'
import { type Attempt, BlockedList } from './blocked.ts'
import { attemptsIn, mayNameFile } from './complaints.ts'
import type { Confinement } from './confine.ts'
import { HostPrompts } from './host-prompts.ts'
import { type Destination, entryFor, isNarrowed, isOnThisComputer, localPortsOf, mayReach } from './hosts.ts'
import { mirror, npmVariables } from './npm-mirror.ts'
import type { openProxy, SandboxProxy } from './proxy.ts'
import type { View } from './view.ts'

export interface SandboxParts {
  host: Host
  limits: Limits
  settings: Settings
  trace: Trace
  redactor: Redactor
  fetch: GuardedFetch
  /** Raises a settings prompt. If `onAccept` throws, the prompt stays. */
  confirm(
    change: Pick<SettingsPrompt, 'summary' | 'details' | 'connectionName'>,
    signal: AbortSignal,
    onAccept: () => void,
  ): Promise<boolean>
  onBlocked(): void
}

const BLOCKED = { host: 'a connection to', read: 'reading', write: 'writing to' }
const MOST_VIEWS = 8
/** Each look at an error reads the disk. */
const MOST_LOOKS_PER_SECOND = 20

export class ConnectionSandbox {
  readonly blocked = new BlockedList()
  readonly #parts: SandboxParts
  readonly #prompts: HostPrompts
  #connection: Connection
  #views: View[] = []
  #looks = { second: 0, count: 0 }
  #registry: URL | undefined
  #proxy: Promise<SandboxProxy> | undefined

  constructor(parts: SandboxParts, connection: Connection) {
    this.#parts = parts
    this.#connection = this.#saved(connection.id) ?? connection
    this.#prompts = new HostPrompts((destination, signal) => this.#ask(destination, signal), parts.limits.hostPromptMs)
  }

  async confine(
    { confine, openProxy: open }: typeof import('./confine.ts'),
    given: Omit<Confinement, 'host' | 'sandbox'> & { sandbox: Sandbox },
    registry: URL | undefined,
  ): Promise<Launch> {
    const { host } = this.#parts
    const { launch, sandbox } = given
    this.#registry = registry ?? this.#registry
    const confined = await confine({
      ...given,
      host,
      launch: { ...launch, env: { ...launch.env, ...(registry && npmVariables(registry, sandbox.network)) } },
      proxy: await this.#openProxy(open, given.sharedFolder),
      localPorts: localPortsOf(sandbox).filter((port) => !this.#isOwnPort(port)),
    })
    this.#views = [confined.view, ...this.#views].slice(0, MOST_VIEWS)
    return { ...confined.launch, onStderr: (text) => this.readError(text) }
  }

  /** Lists the files that an error of the server names, where the sandbox is the cause. */
  readError(text: string): void {
    const second = Math.floor(performance.now() / 1000)
    if (second !== this.#looks.second) this.#looks = { second, count: 0 }
    if (this.#views.length === 0 || !mayNameFile(text) || ++this.#looks.count > MOST_LOOKS_PER_SECOND) return
    for (const attempt of attemptsIn(text, this.#views)) this.#block(attempt)
  }

  async #openProxy(open: typeof openProxy, folder: string): Promise<SandboxProxy> {
    const earlier = this.#proxy
    const isUsable = (proxy: SandboxProxy) => proxy.ports.http > 0 || existsSync(proxy.sockets.http)
    const opening = async () => {
      const proxy = await earlier?.catch(() => undefined)
      if (proxy && isUsable(proxy)) return proxy
      // The system clears old files out of `/tmp`.
      proxy?.close()
      const { host, fetch } = this.#parts
      const registry = () => ((this.#connection.sandbox?.network ?? 'none') === 'none' ? undefined : this.#registry)
      return open({
        env: host.env,
        folder,
        allows: (destination) => this.#allows(destination),
        isOwnPort: (port) => this.#isOwnPort(port),
        mirror: (request, response) => void mirror(request, response, { registry: registry(), fetch }),
      })
    }
    return (this.#proxy = opening())
  }

  /** Undefined when it was removed. */
  follow(connection: Connection | undefined): void {
    const before = this.#connection.sandbox
    const sandbox = connection?.sandbox
    this.#connection = connection ?? { ...this.#connection, sandbox: undefined }
    // A listener may be inside the answer to one of these prompts.
    queueMicrotask(() => this.#prompts.follow(connection?.enabled ? sandbox : undefined))
    if (sandbox) this.blocked.dropAllowed(sandbox)
    if (!isDeepStrictEqual([before?.read, before?.write], [sandbox?.read, sandbox?.write])) this.#views = []
    if (before && isNarrowed(before, sandbox))
      void this.#proxy?.then(
        (proxy) => proxy.disconnect(),
        () => {},
      )
  }

  async close(): Promise<void> {
    this.#prompts.follow(undefined)
    await this.#proxy?.then(
      (proxy) => proxy.close(),
      () => {},
    )
  }

  #saved(id: string): Connection | undefined {
    return this.#parts.settings.current.connections.find((each) => each.id === id)
  }

  #isOwnPort(port: number): boolean {
    const { gatewayPort, redirectPort } = this.#parts.settings.current.preferences
    return port === gatewayPort || port === redirectPort || isOwnPort(port)
  }

  async #allows(destination: Destination): Promise<boolean> {
    const isAllowedBy = (sandbox: Connection['sandbox']) => sandbox !== undefined && mayReach(sandbox, destination)
    const canAllow = !(isOnThisComputer(destination.host) && this.#isOwnPort(destination.port))
    const { id, sandbox } = this.#connection
    // A connection that is not saved yet has nowhere to keep a yes.
    if (canAllow && sandbox?.network === 'hosts' && !isAllowedBy(sandbox) && this.#saved(id))
      await this.#prompts.settle(destination)
    if (canAllow && isAllowedBy(this.#connection.sandbox)) return true
    this.#block({ kind: 'host', target: entryFor(destination), canAllow, isAllowedBy })
    return false
  }

  #block(attempt: Attempt): void {
    const { trace, redactor } = this.#parts
    const connection = this.#saved(this.#connection.id)
    if (!connection) return
    const { kind } = attempt
    const target = redactor.storedOnly(attempt.target)
    if (this.blocked.add({ ...attempt, target })) {
      const summary = `The sandbox blocked ${BLOCKED[kind]} ${target}`
      trace.note({ kind: 'settings', summary, connection, outcome: 'not_allowed', detail: { [kind]: target } })
    }
    this.#parts.onBlocked()
  }

  #ask(destination: Destination, signal: AbortSignal): Promise<boolean> {
    const connection = this.#connection
    const entry = entryFor(destination)
    const where = isOnThisComputer(destination.host) ? 'a program on this computer' : 'a new host'
    const details = [
      { label: 'Server', value: connection.name },
      { label: 'Host', value: entry },
    ]
    const change = { summary: `Let a sandboxed server connect to ${where}`, details, connectionName: connection.name }
    return this.#parts.confirm(change, signal, () => {
      const { sandbox } = this.#connection
      if (sandbox) setSandbox(this.#parts, connection.id, { ...sandbox, hosts: [...sandbox.hosts, entry] })
    })
  }
}
