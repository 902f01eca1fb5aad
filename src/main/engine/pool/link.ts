// What callers get of a running server. It hides the protocol's version, and resends only what provably did not run.
import { setTimeout as delay } from 'node:timers/promises'
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client'
import type { Refusal } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tool.ts'
import type { Limits } from '../limits.ts'
import { LastLook } from '../oauth/check-before-sending.ts'
import { untilAborted } from '../until-aborted.ts'
import type { OnProgress } from './protocol/exchange.ts'
import { requestErrorOf } from './protocol/request-error.ts'
import { withoutWireDetails } from './protocol/result-meta.ts'
import type { Caller } from './protocol/caller.ts'
import { ServerError, serverErrorOf } from './server-error.ts'
import { headersFor } from './remote/param-headers.ts'
import type { Session } from './protocol/session.ts'
import { taskIn } from './protocol/task-state.ts'
import { FollowedTask, missingInput } from './protocol/tasks.ts'
import type { Subscriptions } from './subscriptions.ts'

interface RequestOptions {
  signal: AbortSignal
  onProgress?: OnProgress
  caller?: Caller
  /** Runs before a request leaves after a wait: for a new session, a token, the person or another run. It may throw to stop that. */
  beforeResend?: (link: Link) => void
}

/** What a link needs of its `ServerInstance`. */
export interface LinkOwner {
  limits: Limits
  firstRunId: string
  subscriptions: Subscriptions
  /** The link to go on with, which may be this one. Throws a `Refusal` if the server has been stopped since. */
  reacquire(link: Link, signal: AbortSignal): Promise<Link>
  /** The server sent a result, or an error of its own. */
  onAnswer(link: Link, method: string): void
  onToolError(result: JsonObject): void
  onRequestError(link: Link, error: ServerError, method: string): void
  refusalOf(error: ServerError): Refusal
}

const MOST_ROUNDS = 100
/** Between rounds in which the server asks for nothing, and only wants to be called again. */
const ROUND_PAUSE_MS = 250

/** Whatever went wrong, a call that has become a task has begun. */
function afterTaskBegan(error: ServerError): ServerError {
  return error.with({ outcome: 'unknown', refusal: error.refusal?.code === 'too_large' ? error.refusal : undefined })
}

export class Link {
  readonly session: Session
  /** How often its server instance had been stopped before this link was made. */
  readonly generation: number
  readonly #owner: LinkOwner

  constructor(session: Session, owner: LinkOwner, generation: number) {
    this.session = session
    this.generation = generation
    this.#owner = owner
  }

  get capabilities(): JsonObject {
    return this.session.capabilities
  }

  /** The run that the server was started for. With `run` sharing, no other uses it. */
  get firstRunId(): string {
    return this.#owner.firstRunId
  }

  get closed(): AbortSignal {
    return this.session.closed
  }

  /** The hash of each tool as this live server defines it. */
  get toolHashes(): ReadonlyMap<string, string> {
    return this.session.toolHashes
  }

  /** The result, whole and unvalidated. Throws a `Refusal`, the server's own `ProtocolError`, or the signal's reason. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    const { requests, isModern, isRemote } = this.session
    // A remote server of the modern protocol always says which request it means.
    const caller = isModern && isRemote ? undefined : options.caller
    const waitMs = caller && requests.origins.waitMsFor(caller, { mayAsk: !isModern })
    if (waitMs)
      return untilAborted(delay(waitMs), options.signal).then(() => this.#resend(method, params, options, true))
    // The server may have announced a change of its tools while the caller was writing its trace row.
    if (method === 'tools/call' && this.session.freshness.isInvalidated)
      return this.#resend(method, params, options, true)
    return this.#send(method, params, options, true)
  }

  /** Returns the function that ends the subscription. */
  subscribe(uri: string): Promise<() => void> {
    return this.#owner.subscriptions.add(uri, this.session).catch((thrown: unknown) => {
      const error = requestErrorOf(thrown, this.session)
      throw error instanceof ServerError ? this.#owner.refusalOf(error) : error
    })
  }

  async #resend(method: string, params: JsonObject, options: RequestOptions, mayResend: boolean): Promise<JsonObject> {
    const link = await this.#owner.reacquire(this, options.signal)
    options.beforeResend?.(link)
    return link.#send(method, params, options, mayResend)
  }

  async #send(method: string, params: JsonObject, options: RequestOptions, mayResend: boolean): Promise<JsonObject> {
    const { session } = this
    const { signal, onProgress, caller } = options
    const isCall = method === 'tools/call'
    const declared = isCall ? session.paramHeaders.get(String(params.name)) : undefined
    const headers = declared && headersFor(declared, params.arguments)
    let timeoutMs = this.#owner.limits.callMs
    let roundParams =
      isCall && session.capabilities.tasks && session.toolsNeedingTasks.has(params.name)
        ? { ...params, task: {} }
        : params
    let task: FollowedTask | undefined
    const follow = (answer: JsonObject) => {
      const first = isCall ? taskIn(answer) : undefined
      return (task = first && new FollowedTask(session, this.#owner.limits, first, options))
    }
    const send = () =>
      session.exchange.send(method, roundParams, { signal, timeoutMs, onProgress, headers, caller, follow })
    const lookAgain = () => options.beforeResend?.(this)
    // A remote request may wait for a new token before it leaves.
    const lastLook = session.isRemote ? new LastLook(lookAgain) : undefined
    for (let round = 1; round <= MOST_ROUNDS; round++) {
      const sentAt = performance.now()
      let result: JsonObject
      try {
        result = await (lastLook ? lastLook.guard(send) : send())
      } catch (thrown) {
        signal.throwIfAborted()
        if (lastLook?.threw(thrown)) throw thrown
        const error = task && thrown instanceof ProtocolError ? thrown : requestErrorOf(thrown, session)
        if (error instanceof ProtocolError) {
          this.#owner.onAnswer(this, method)
          throw await this.#explained(error, options)
        }
        this.#owner.onRequestError(this, error, method)
        if (task) throw this.#owner.refusalOf(afterTaskBegan(error))
        // From the second round on, the server has already begun the work.
        const nothingRan = error.outcome === 'session_rejected' && round === 1
        if (nothingRan && mayResend) return this.#resend(method, params, options, false)
        throw this.#owner.refusalOf(error)
      }
      this.#owner.onAnswer(this, method)
      if (result.isError) this.#owner.onToolError(result)
      if (task || result.resultType !== 'input_required' || !session.isModern) return withoutWireDetails(result)
      timeoutMs = Math.max(timeoutMs - (performance.now() - sentAt), 1)
      roundParams = { ...params, ...(await this.#answers(result, options)) }
      lookAgain()
    }
    throw this.#owner.refusalOf(
      new ServerError(`It asked for more input ${MOST_ROUNDS} times.`, { outcome: 'unknown' }),
    )
  }

  async #answers(result: JsonObject, { signal, caller }: RequestOptions): Promise<JsonObject> {
    const until = AbortSignal.any([signal, this.closed])
    try {
      const answers = await untilAborted(this.session.requests.nextRound(result, until, caller), until)
      if (!answers.inputResponses) await delay(ROUND_PAUSE_MS, undefined, { signal: until })
      return answers
    } catch (error) {
      signal.throwIfAborted()
      const cause = this.closed.aborted
        ? new ServerError(serverErrorOf(this.closed.reason).message, { outcome: 'unknown', cause: error })
        : missingInput(error)
      throw this.#owner.refusalOf(cause)
    }
  }

  async #explained(error: ProtocolError, { signal, caller }: RequestOptions): Promise<Error> {
    const needsLinks = error.code === Number(ProtocolErrorCode.UrlElicitationRequired)
    return needsLinks ? this.session.requests.showLinks(error, signal, caller) : error
  }
}
