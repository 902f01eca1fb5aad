// The running servers of every connection. They start on first use, and follow the settings, sign-ins and the vault.
//
//   Pool             has a ServerGroup for each connection
//   ServerGroup      has a ServerInstance for everyone, for each project or for each run, as the sharing says
//   ServerInstance   has one ServerState: stopped, starting, running or failed
//   Link             is what callers get of a running instance, and sends their requests over its Session
//   Session          speaks MCP with one process or one remote session, from the handshake to the end
import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Health } from '#shared/connection.ts'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import { Refusal } from '#shared/errors.ts'
import type { Host } from '../host.ts'
import { Notifier } from '../notifier.ts'
import type { SignIns } from '../oauth/sign-ins.ts'
import type { GuardedFetch } from '../safety/guarded-fetch.ts'
import type { Pins } from '../tools/pins.ts'
import type { Log } from '../storage/log.ts'
import type { Connection } from '../storage/records.ts'
import type { Settings } from '../storage/settings.ts'
import type { Vault } from '../storage/vault.ts'
import type { Connections } from '../connections/connections.ts'
import { Dialer } from './protocol/dialer.ts'
import { DISABLED, healthOf } from './health.ts'
import { LastErrors, startSettingsOf } from './last-errors.ts'
import type { Link } from './link.ts'
import { missingPartOf } from './missing-parts.ts'
import { Probe, type Probed } from './probe.ts'
import type { RunScope } from './run-scope.ts'
import { type GroupParts, type LastError, ServerGroup } from './server-group.ts'

export type { Link, RunScope }

interface Parts extends Omit<GroupParts, 'dialer' | 'onNotification' | 'onChange' | 'onLastError'> {
  host: Host
  settings: Settings
  vault: Vault
  signIns: SignIns
  connections: Connections
  pins: Pins
  fetch: GuardedFetch
  log: Log
  /** Why no agent is offered a connection that was made from a project's file. */
  entryProblemOf(connection: Connection): string | null
}

export class Pool {
  readonly changed = new Notifier()
  /** A server's `resources/updated`, and changes of its lists of resources and prompt templates. */
  readonly notifications = new Notifier<Parameters<GroupParts['onNotification']>[0]>()
  readonly #parts: Parts
  readonly #groupParts: GroupParts
  readonly #lastErrors: LastErrors
  /** Errors that only said what a look finds too. They end when the folder or the program is back. */
  readonly #seenWithoutStart = new WeakSet<object>()
  readonly #groups = new Map<string, ServerGroup>()
  readonly #probes = new Set<Probe>()
  readonly #stopping = new Set<Promise<void>>()
  readonly #signingIn = new Set<string>()
  readonly #unfollow: (() => void)[]
  #startsUnpinned = false
  #isClosed = false

  constructor(parts: Parts) {
    const { settings, signIns, vault, connections } = parts
    this.#parts = parts
    this.#lastErrors = new LastErrors(parts)
    this.#groupParts = {
      ...parts,
      dialer: new Dialer({
        ...parts,
        transportOf: async (id) => (await connections.draftOf(id)).transport,
        endpointOf: (id) => connections.endpoint(id),
        fetchFor: (endpoint) => signIns.fetchFor(endpoint),
        eras: parts.pins,
      }),
      onNotification: (event) => this.notifications.notify(event),
      onChange: () => this.changed.notify(),
      onLastError: (connection, last) => this.#keep(connection, last),
    }
    this.#unfollow = [
      settings.changed.on(({ before, after }) => {
        if (before.connections !== after.connections) this.#followSettings(before.connections, after.connections)
      }),
      parts.sandboxes.changed.on(() => this.changed.notify()),
      signIns.changed.on((id) => this.#followSignIn(id)),
      vault.changed.on(() => {
        for (const group of vault.isOpen ? this.#groups.values() : [])
          if (group.lastError?.remedy === 'unlock') this.#clearErrors(group)
      }),
    ]
  }

  health(connection: Connection): Health {
    if (!connection.enabled) return DISABLED
    const { signIns, vault, pins, redactor } = this.#parts
    const group = this.#groupOf(connection.id)
    const lastError = group?.lastError ?? null
    const signIn = signIns.view(connection).state
    const needsVault = connection.secrets !== undefined || signIn === 'signed_in'
    const shutVault = needsVault && !vault.isOpen ? vault.state() : undefined
    const facts = {
      states: group?.instances.map(({ state }) => state) ?? [],
      lastError: lastError && this.#seenWithoutStart.has(lastError) ? null : lastError,
      missingPart: missingPartOf(connection, this.#parts) ?? this.#parts.sandboxes.errorOf(connection),
      entryProblem: this.#parts.entryProblemOf(connection),
      signIn,
      waitsForVault: shutVault?.status === 'opening',
      vaultProblem: shutVault?.message ?? null,
      hasPins: pins.serverOf(connection.id) !== undefined,
    }
    return healthOf(facts, (text) => redactor.text(text))
  }

  /** A link whose tools have been compared with the pins recently enough. Throws a `Refusal` or the signal's reason. */
  async acquire(connection: Connection, scope: RunScope, signal: AbortSignal): Promise<Link> {
    const group = this.#groupOf(connection.id)
    if (!group)
      throw this.#isClosed
        ? new Refusal('unavailable', 'Patchbay is quitting. Try again later.')
        : new Refusal('not_allowed', `"${connection.name}" is switched off. Tell the person.`)
    const refusal = group.connection.transport.kind === 'http' && this.#parts.signIns.refusalFor(group.connection)
    if (refusal) throw refusal
    if (scope.signal.aborted) throw new Refusal('run_ended', 'This run has ended. Do not try again.')
    const instance = group.instanceFor(scope)
    const { state } = instance
    return state.kind === 'running' && state.link.session.isReady ? state.link : instance.acquire(signal)
  }

  isStartedFor(id: string, scope: RunScope): boolean {
    return this.#groups.get(id)?.isStartedFor(scope) ?? false
  }

  /**
   * Connects now, whatever the back-off, and pins its tools or compares them. What goes wrong shows in the health.
   * `folder` is where to start a server that follows its agent.
   */
  async test(id: string, folder?: string): Promise<Health> {
    const connection = this.#parts.connections.find(id)
    await this.#connect(connection.id, folder)
    return this.health(this.#parts.settings.current.connections.find((now) => now.id === connection.id) ?? connection)
  }

  /** The same, for a caller that does not wait. */
  connectSoon(id: string): void {
    void this.#connect(id)
  }

  /** The tools of a connection that is not saved, with the hashes that pinning would give them. */
  async probe(draft: ConnectionDraft, folder?: string): Promise<Probed> {
    const probe = this.#isClosed ? 'Patchbay is quitting.' : Probe.of({ ...this.#parts, ...this.#groupParts }, draft)
    if (typeof probe === 'string') return { tools: [], needsSignIn: false, problem: probe }
    this.#probes.add(probe)
    return probe.run(folder).finally(() => this.#probes.delete(probe))
  }

  /**
   * Starts each connection that has no pins, now and from now on. Agents see none of its tools, so no call would.
   * The retries of an outage that outlasted the last engine go on too.
   */
  pinMissing(): void {
    this.#startsUnpinned = true
    for (const { id } of this.#parts.settings.current.connections) this.#pinIfMissing(id)
  }

  /** Also cancels a start. The next call starts the server again. */
  async stop(id: string): Promise<void> {
    await this.#groups.get(this.#parts.connections.find(id).id)?.stop('The person stopped it.')
  }

  output(id: string): string {
    const text = this.#groups.get(this.#parts.connections.find(id).id)?.output.text ?? ''
    // It was redacted as it arrived, but a secret may have been saved since.
    return this.#parts.redactor.text(text)
  }

  /** After sleep, sockets may be dead and announcements missed, and the network that was down may be up. */
  wake(): void {
    for (const group of this.#groups.values()) {
      if (group.connection.transport.kind !== 'http') continue
      for (const instance of group.instances) instance.wake()
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true
    for (const unfollow of this.#unfollow) unfollow()
    for (const group of this.#groups.values()) this.#stop(group, 'Patchbay quit.')
    this.#groups.clear()
    const probes = [...this.#probes].map((probe) => probe.stop())
    await Promise.all([...this.#stopping, ...probes, this.#groupParts.dialer.close()])
  }

  /** Undefined when the connection is switched off or removed. It goes by id, as a caller's copy may be out of date. */
  #groupOf(id: string): ServerGroup | undefined {
    let group = this.#groups.get(id)
    if (!group && !this.#isClosed) {
      const connection = this.#parts.settings.current.connections.find((each) => each.id === id)
      group = connection && new ServerGroup(connection, this.#groupParts, this.#lastErrors.of(connection))
      if (group) this.#groups.set(id, group)
    }
    return group?.connection.enabled ? group : undefined
  }

  async #connect(id: string, folder?: string): Promise<void> {
    const group = this.#groupOf(id)
    if (group && !this.#parts.signIns.refusalFor(group.connection))
      await group.test(folder ?? this.#projectFor(group.connection))
  }

  /** A server that is meant for some projects alone may not start anywhere else. */
  #projectFor({ id, origin, everyone }: Connection): string | undefined {
    const { agents, projects } = this.#parts.settings.current
    if (origin || everyone || agents.some(({ switches }) => switches[id] === 'on')) return undefined
    return projects.find(
      ({ path, switches, agents: own = {} }) =>
        [switches, ...Object.values(own)].some((each) => each[id] === 'on') && existsSync(path),
    )?.path
  }

  #keep(connection: Connection, last: LastError | null): void {
    if (this.#isClosed) return
    const isSeen = last !== null && last.error.message === missingPartOf(connection, this.#parts)?.message
    if (isSeen) this.#seenWithoutStart.add(last.error)
    this.#lastErrors.keep(connection, isSeen ? null : last)
  }

  #pinIfMissing(id: string): void {
    if (!this.#startsUnpinned) return
    const { kind = 'permanent' } = this.#groupOf(id)?.lastError ?? {}
    if (kind !== 'permanent' || !this.#parts.pins.serverOf(id)) this.connectSoon(id)
  }

  #clearErrors(group: ServerGroup): void {
    for (const instance of group.instances) instance.resetBackOff()
    group.setLastError(null)
    // Deferred, because the code that changed the vault or the sign-in may have more changes to make.
    queueMicrotask(() => this.#pinIfMissing(group.connection.id))
  }

  #stop(group: ServerGroup, why: string): void {
    this.#awaitAtClose(group.stop(why))
  }

  #awaitAtClose(work: Promise<void>): void {
    const stopping = work.finally(() => this.#stopping.delete(stopping))
    this.#stopping.add(stopping)
  }

  /** Its private home goes once nothing writes there any more. */
  async #remove(id: string): Promise<void> {
    const group = this.#groups.get(id)
    this.#groups.delete(id)
    await group?.stop('The person switched it off.')
    await this.#parts.sandboxes.remove(id)
  }

  #followSettings(before: readonly Connection[], after: readonly Connection[]): void {
    const now = new Map(after.map((connection) => [connection.id, connection]))
    for (const was of before) {
      const connection = now.get(was.id)
      if (connection === was) continue
      if (connection?.enabled && !was.enabled) queueMicrotask(() => this.#pinIfMissing(was.id))
      const isOtherServer = !connection || !isDeepStrictEqual(startSettingsOf(was), startSettingsOf(connection))
      if (isOtherServer) this.#lastErrors.forget(was.id)
      const group = this.#groups.get(was.id)
      if (!connection) this.#awaitAtClose(this.#remove(was.id))
      if (!group || !connection) continue
      group.connection = connection
      if (!connection.enabled) this.#stop(group, 'The person switched it off.')
      else if (isOtherServer) this.#stop(group, 'The person edited it.')
      if (isOtherServer) group.setLastError(null)
      // A host that it may now reach can be all that it lacked.
      else if (group.lastError && !isDeepStrictEqual(was.sandbox, connection.sandbox)) this.#clearErrors(group)
    }
  }

  #followSignIn(id: string): void {
    const group = this.#groupOf(id)
    if (!group) return
    const { state, waitingAt } = this.#parts.signIns.view(group.connection)
    const hasSignInJustEnded = waitingAt === null && this.#signingIn.delete(id)
    if (waitingAt !== null) this.#signingIn.add(id)
    // A session may be bound to the account that opened it.
    if (hasSignInJustEnded || state === 'signed_out' || state === 'expired')
      for (const instance of group.instances) instance.retireSession()
    if (state === 'signed_in' && (hasSignInJustEnded || group.lastError?.remedy === 'sign_in')) this.#clearErrors(group)
    this.changed.notify()
  }
}
