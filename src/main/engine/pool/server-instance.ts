// One server of a connection: the shared one, or that of a project or a run. It starts, restarts and stops that server.
import { ProtocolError } from '@modelcontextprotocol/client'
import { Refusal } from '#shared/errors.ts'
import type { Question } from '#shared/prompt.ts'
import type { JsonObject } from '#shared/tool.ts'
import type { Limits } from '../limits.ts'
import type { Redactor } from '../safety/redactor.ts'
import type { Connection } from '../storage/records.ts'
import { untilAborted } from '../until-aborted.ts'
import { backOffMs } from './back-off.ts'
import { Link, type LinkOwner } from './link.ts'
import type { OutputTail, OutputWriter } from './local/output-tail.ts'
import type { Sandboxes } from './local/sandbox/sandboxes.ts'
import { OpenSessions } from './open-sessions.ts'
import { requestErrorOf } from './protocol/request-error.ts'
import type { Origin, Reply } from './protocol/server-requests.ts'
import { Session, type SessionParts } from './protocol/session.ts'
import { placeFor, type RunScope } from './run-scope.ts'
import { refusalOf, seconds, ServerError, serverErrorOf } from './server-error.ts'
import type { ServerState } from './server-state.ts'
import { Subscriptions } from './subscriptions.ts'

export interface InstanceParts extends SessionParts {
  redactor: Redactor
  sandboxes: Sandboxes
  askQuestion(connection: Connection, question: Question, signal: AbortSignal, origin: Origin): Promise<Reply>
  onNotification(event: { connectionId: string; link: Link; method: string; params: JsonObject }): void
  /** The connection's health may have changed. */
  onChange(): void
}

/** What the instances of one connection have in common. */
interface Group {
  readonly connection: Connection
  readonly output: OutputTail
  readonly lastError: ServerError | null
  setLastError(error: ServerError, needsCall?: boolean): void
  onSuccess(isCall: boolean): void
}

/** A server may die this often, with no answer in between, before restarts are delayed. */
const FREE_CRASHES = 2
/** A remote server has nothing to download first, and many agents give up after a minute. */
const REMOTE_START_MS = 45_000
const ONLY_CALLS_TELL = 'This happens only in calls, so a test cannot tell when it is mended.'

export class ServerInstance implements LinkOwner {
  readonly limits: Limits
  readonly subscriptions = new Subscriptions()
  readonly #parts: InstanceParts
  readonly #group: Group
  /** Of the first run that needed it. */
  readonly #scope: RunScope
  readonly #sessions = new OpenSessions()
  #state: ServerState = { kind: 'stopped' }
  /** Failures in a row. A start does not reset this, or a server that dies on every call would never be delayed. */
  #failures = 0
  /** Goes up with each stop. A call that was allowed before a stop is never sent to a server started after it. */
  #generation = 0
  /** What its latest process wrote. */
  #output: OutputWriter | undefined

  constructor(parts: InstanceParts, group: Group, scope: RunScope) {
    this.limits = parts.limits
    this.#parts = parts
    this.#group = group
    this.#scope = scope
  }

  get state(): ServerState {
    return this.#state
  }

  get firstRunId(): string {
    return this.#scope.id
  }

  get #isRemote(): boolean {
    return this.#group.connection.transport.kind === 'http'
  }

  /** A link whose tools have been compared with the pins recently enough. Throws a `Refusal` or the signal's reason. */
  async acquire(signal: AbortSignal | undefined): Promise<Link> {
    try {
      signal?.throwIfAborted()
      const link = await untilAborted(this.#freshLink(), signal)
      if (link.session.takingRoots) await untilAborted(link.session.takingRoots, signal)
      return link
    } catch (error) {
      signal?.throwIfAborted()
      throw this.refusalOf(serverErrorOf(error).with({ outcome: 'not_run' }))
    }
  }

  async reacquire(link: Link, signal: AbortSignal): Promise<Link> {
    if (link.generation === this.#generation) return this.acquire(signal)
    throw new Refusal('unavailable', 'The connection was stopped or changed before this ran. Try again.')
  }

  refusalOf(error: ServerError): Refusal {
    return refusalOf(error, this.#group.connection.name, this.#parts.redactor.text(error.message))
  }

  onAnswer(link: Link, method: string): void {
    if (!this.#isCurrent(link)) return
    this.#failures = 0
    this.#group.onSuccess(method === 'tools/call')
  }

  onToolError(result: JsonObject): void {
    this.#parts.sandboxes.readToolError(this.#group.connection.id, result)
  }

  onRequestError(link: Link, error: ServerError, method: string): void {
    if (!this.#isCurrent(link)) return
    const isUnreachable = error.kind === 'offline' && error.outcome === 'not_run'
    // Most errors concern one request. A credential that cannot be had or used stops all of them, so the person sees it.
    const isCredentialUnusable = error.refusal?.code === 'unavailable'
    if (isUnreachable || error.outcome === 'session_rejected') this.#onSessionLost(link, error)
    else if (isCredentialUnusable && method === 'tools/call' && error.remedy === 'edit')
      void this.#onCallRefused(link, error)
    else if (isCredentialUnusable) this.#group.setLastError(error)
  }

  /** The next caller may start the server at once. A planned retry is dropped. */
  resetBackOff(): void {
    this.#failures = 0
    if (this.#state.kind === 'failed') this.#setState({ kind: 'stopped' })
  }

  /** The next caller has the server's tools read and compared again. */
  invalidateTools(): void {
    if (this.#state.kind === 'running') this.#state.link.session.freshness.invalidate()
  }

  /** After the computer has slept. */
  wake(): void {
    const before = this.#state
    this.invalidateTools()
    this.resetBackOff()
    // A planned retry comes after the shortest wait, and not at once: the network needs a moment to come back.
    if (before.kind === 'failed' && before.retryTimer) this.#fail(before.error)
  }

  /** New requests get a new session, and those under way finish on this one. */
  retireSession(): void {
    if (this.#state.kind !== 'running') return
    this.#state.link.session.drain()
    this.#setState({ kind: 'stopped' })
  }

  /** Resolves when every process has ended. The instance can be used again at once, and then waits for that. */
  stop(why: string): Promise<void> {
    const reason = new ServerError(why, { kind: 'temporary' })
    const start = this.#state.kind === 'starting' ? this.#state : undefined
    this.#generation++
    this.#failures = 0
    this.#setState({ kind: 'stopped' })
    start?.cancel.abort(reason)
    return this.#sessions.closeAll(reason, start?.ready)
  }

  #setState(next: ServerState): void {
    if (this.#state.kind === 'failed') clearTimeout(this.#state.retryTimer)
    this.#state = next
    this.#parts.onChange()
  }

  #isCurrent(link: Link): boolean {
    return this.#state.kind === 'running' && this.#state.link === link
  }

  async #freshLink(): Promise<Link> {
    if (this.#state.kind === 'running') {
      const { link } = this.#state
      await this.#refreshTools(link)
      if (link.generation !== this.#generation)
        throw new ServerError('It was stopped or changed.', { kind: 'temporary' })
    }
    const state = this.#state
    if (state.kind === 'running') return state.link
    if (state.kind === 'starting') return state.ready
    if (state.kind === 'failed' && performance.now() < state.retryAt) throw state.error
    return this.#start()
  }

  async #refreshTools(link: Link): Promise<void> {
    try {
      await link.session.freshness.ensure()
    } catch (thrown) {
      if (!this.#isCurrent(link)) return
      const error = toolListErrorOf(thrown, link.session)
      // A socket that died during sleep shows only now. No call was sent on it, so a new session is tried at once.
      if (error.kind === 'offline' || error.outcome === 'session_rejected') return this.retireSession()
      this.#group.setLastError(error)
      throw error
    }
  }

  #start(): Promise<Link> {
    const cancel = new AbortController()
    const startMs = Math.min(this.limits.startMs, this.#isRemote ? REMOTE_START_MS : Infinity)
    const kind = this.#isRemote ? 'offline' : 'permanent'
    const timer = setTimeout(() => {
      cancel.abort(new ServerError(`The server was not ready within ${seconds(startMs)}.`, { kind, timedOut: true }))
    }, startMs)
    const ready = this.#connect(cancel.signal)
      .catch((thrown: unknown) => {
        const error = serverErrorOf(cancel.signal.aborted ? cancel.signal.reason : thrown)
        // A start that was stopped is no failure, and a newer one may be under way by now.
        if (this.#state.kind === 'starting' && this.#state.cancel === cancel) this.#fail(error)
        throw error
      })
      .finally(() => clearTimeout(timer))
    this.#output = undefined
    this.#setState({ kind: 'starting', ready, cancel, lastLine: () => this.#output?.lastLine() })
    return ready
  }

  async #connect(signal: AbortSignal): Promise<Link> {
    await this.#sessions.ended
    signal.throwIfAborted()
    const { connection } = this.#group
    let link: Link | undefined = undefined
    const session = await Session.open(this.#parts, {
      connection,
      place: placeFor(connection, this.#scope),
      signal,
      ask: (question, withdrawn, origin) =>
        this.#parts.askQuestion(this.#group.connection, question, withdrawn, origin),
      output: () => this.#newOutput(),
      onNotification: (method, params) =>
        link && this.#parts.onNotification({ connectionId: connection.id, link, method, params }),
      onLost: (error) => link && this.#onSessionLost(link, error),
    })
    this.#sessions.add(session)
    try {
      await untilAborted(session.freshness.ensure(), signal)
      signal.throwIfAborted()
      session.closed.throwIfAborted()
    } catch (thrown) {
      const error = toolListErrorOf(thrown, session)
      await session.close(error)
      throw error
    }
    link = new Link(session, this, this.#generation)
    this.#setState({ kind: 'running', link })
    this.subscriptions.renew(session)
    this.#group.onSuccess(false)
    return link
  }

  #newOutput(): OutputWriter {
    this.#output = this.#group.output.writer(() => {
      if (this.#state.kind === 'starting') this.#parts.onChange()
    })
    return this.#output
  }

  /** A test only lists tools. Whether it can tell that this is mended depends on whether the list is refused too. */
  async #onCallRefused({ session }: Link, error: ServerError): Promise<void> {
    this.#group.setLastError(error, true)
    session.freshness.invalidate()
    const listError = await session.freshness.ensure().catch(serverErrorOf)
    if (this.#group.lastError !== error) return
    if (!listError) this.#group.setLastError(error.with({ detail: ONLY_CALLS_TELL }), true)
    else if (listError.message === error.message) this.#group.setLastError(error)
  }

  #onSessionLost(link: Link, error: ServerError): void {
    if (!this.#isCurrent(link)) return
    link.session.drain()
    // A server that ran for this long is not in a crash loop.
    if (Date.now() - link.session.startedAt > this.limits.longestRetryMs) this.#failures = 0
    this.#fail(error, error.kind === 'offline' ? 0 : FREE_CRASHES)
  }

  /** The first `freeFailures` in a row delay nothing, and the person is not shown them. */
  #fail(cause: ServerError, freeFailures = 0): void {
    const printed = cause.detail === undefined ? this.#output?.cause() : undefined
    const error = cause.with({ detail: cause.detail ?? printed?.line, remedy: printed?.remedy ?? cause.remedy })
    const counted = ++this.#failures - freeFailures
    const backsOff = counted > 0
    const waitMs = Math.max(backsOff ? backOffMs(counted, this.limits) : 0, (error.retryAt ?? 0) - Date.now())
    // As a rule the next call is the next attempt. But a subscriber makes no calls, and an outage should end unaided.
    const isOutage = backsOff && this.#isRemote && error.kind !== 'permanent'
    const retry = (): void => void this.#start().catch(() => {})
    const retryTimer = isOutage || !this.subscriptions.isEmpty ? setTimeout(retry, waitMs).unref() : undefined
    this.#setState({ kind: 'failed', error, retryAt: performance.now() + waitMs, retryTimer })
    if (backsOff) this.#group.setLastError(error)
  }
}

function toolListErrorOf(thrown: unknown, session: Session): ServerError {
  const error = requestErrorOf(thrown, session)
  return error instanceof ProtocolError
    ? new ServerError('The server would not list its tools.', { detail: error.message })
    : error
}
