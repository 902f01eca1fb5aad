// Carries Patchbay's requests over a transport, beside the SDK's client, which keeps the handshake and servers' requests.
// That client validates every result and cannot pause a time limit. Results must arrive as they are, and fast.
import { AsyncLocalStorage } from 'node:async_hooks'
import { type JSONRPCMessage, ProtocolError, ProtocolErrorCode, type Transport } from '@modelcontextprotocol/client'
import { withDoubles } from '#shared/long-integers.ts'
import { isJsonObject, type JsonObject } from '#shared/tool.ts'
import { BusyMap } from '../../../wire/busy-map.ts'
import type { Limits } from '../../limits.ts'
import type { Caller } from './caller.ts'
import { type Dropped, droppedAnswer } from './dropped.ts'
import { ServerError, seconds } from '../server-error.ts'
import { type Task, taskIn } from './task-state.ts'

export type OnProgress = (progress: { progress: number; total?: number; message?: string }) => void

export interface SendOptions {
  signal?: AbortSignal
  timeoutMs: number
  onProgress?: OnProgress
  headers?: Record<string, string>
  caller?: Caller
  /** If the answer is a task, the request stays under way until that ends, with its caller, progress and time limit. */
  follow?: (answer: JsonObject) => Task | undefined
}

interface Pending {
  options: SendOptions
  resolve(result: JsonObject): void
  reject(error: unknown): void
  onAbort: () => void
  timer: NodeJS.Timeout
  /** `waitedMs()` when the timer was set. Time spent waiting for the person since then extends the time limit. */
  waitedMs: number
  /** Over HTTP, each request has a stream of its own. */
  stream: AbortController | undefined
  asksForTask: boolean
  task?: Task
}

interface Parts {
  transport: Transport
  limits: Limits
  /** What the modern protocol wants in the `_meta` of every message. Undefined for the legacy one. */
  envelopeFor: ((caller?: Caller) => JsonObject) | undefined
  /** How long the server has spent, in all, waiting for the person. */
  waitedMs(): number
  /** True when the notification has been dealt with. */
  onNotification(method: string, params: JsonObject): boolean
  onSettled(id: number, wasGivenUp: boolean, caller: Caller | undefined): void
}

/** The SDK's client numbers its own few requests from 0. */
const FIRST_ID = 100

/** While a question is open, the timer of a call with little time left would otherwise fire every millisecond. */
const SHORTEST_EXTENSION_MS = 250

/** A transport does not say which response a message came on, but reads each in the context of its request. */
const streams = new AsyncLocalStorage<{ exchange: Exchange; id: number }>()

function noAnswerWithin(ms: number): ServerError {
  return new ServerError(`It did not answer within ${seconds(ms)}.`, { outcome: 'unknown', timedOut: true })
}

export class Exchange {
  /** How many messages the server has sent. */
  received = 0
  /** Set once a task has been cancelled. The transport must not close before the server has been told. */
  cancelsSent: Promise<unknown> | undefined
  readonly #parts: Parts
  readonly #pending = new BusyMap<number, Pending>()
  /** The ids of `tasks/cancel` requests, whose answers are of no use. */
  readonly #cancelIds = new Set<number>()
  #nextId = FIRST_ID
  #closedBy: ServerError | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    const toSdkClient = parts.transport.onmessage
    parts.transport.onmessage = (message, extra) => {
      this.received++
      if (!this.#take(message)) toSdkClient?.(withDoubles(message), extra)
    }
  }

  /** Oldest first. */
  get pendingIds(): MapIterator<number> {
    return this.#pending.keys()
  }

  /** Of the requests under way. Patchbay's own have none. */
  get callers(): Caller[] {
    return [...new Set(this.#pending.values().map(({ options }) => options.caller))].filter((one) => one !== undefined)
  }

  /** While a message is handled that came on the HTTP response to a request. */
  get currentStream(): { caller: Caller | undefined } | undefined {
    const stream = streams.getStore()
    return stream?.exchange === this ? { caller: this.#pending.get(stream.id)?.options.caller } : undefined
  }

  get isIdle(): boolean {
    return this.#pending.size === 0
  }

  /** Of the requests that these callers have under way. */
  idsOf(callers: Caller[]): number[] {
    const wanted = new Set<unknown>(callers)
    return [...this.#pending.entries()].flatMap(([id, { options }]) => (wanted.has(options.caller) ? id : []))
  }

  callerOfTask(taskId: unknown): Caller | undefined {
    return this.#withTask(taskId)?.options.caller
  }

  /** Rejects with the server's `ProtocolError`, the signal's reason, a `ServerError`, or what the transport threw. */
  send(method: string, params: JsonObject, options: SendOptions): Promise<JsonObject> {
    const { transport } = this.#parts
    const { signal } = options
    if (signal?.aborted) return Promise.reject(signal.reason)
    if (this.#closedBy) return Promise.reject(this.#closedBy.with({ outcome: 'session_rejected' }))
    const id = this.#nextId++
    const envelope = this.#parts.envelopeFor?.(options.caller)
    let _meta = options.onProgress ? { ...envelope, progressToken: id } : envelope
    if (options.caller?.meta) _meta = { ...options.caller.meta, ..._meta }
    if (isJsonObject(params._meta)) _meta = { ...params._meta, ..._meta }
    const message = { jsonrpc: '2.0' as const, id, method, params: { ...params, _meta } }
    return new Promise((resolve, reject) => {
      const onAbort = (): void => this.#giveUp(id, signal?.reason)
      const stream = transport.hasPerRequestStream ? new AbortController() : undefined
      const timer = setTimeout(this.#onTimer, options.timeoutMs, id)
      const waitedMs = this.#parts.waitedMs()
      this.#pending.set(id, {
        options,
        resolve,
        reject,
        onAbort,
        timer,
        stream,
        waitedMs,
        asksForTask: 'task' in params,
      })
      signal?.addEventListener('abort', onAbort)
      const overHttp = stream && {
        headers: options.headers,
        requestSignal: stream.signal,
        onRequestStreamEnd: () => {
          if (!this.#pending.get(id)?.task)
            this.#settle(id)?.reject(new ServerError('It hung up.', { outcome: 'unknown' }))
        },
      }
      const sent = stream
        ? streams.run({ exchange: this, id }, () => transport.send(message, overHttp))
        : transport.send(message)
      sent.catch((error: unknown) => this.#settle(id)?.reject(error))
    })
  }

  drop({ id, reason }: Dropped): void {
    const pending = id === undefined ? undefined : this.#settle(id)
    pending?.stream?.abort()
    pending?.reject(droppedAnswer(reason, this.#parts.limits))
  }

  close(error: ServerError): void {
    this.#closedBy ??= error
    for (const { task } of this.#pending.values()) if (task) this.#cancelTask(task.id)
    for (const id of this.#pending.keys())
      this.#settle(id)?.reject(error.with({ outcome: 'unknown', refusal: undefined }))
  }

  readonly #onTimer = (id: number): void => {
    const pending = this.#pending.get(id)
    if (!pending) return
    const waitedMs = this.#parts.waitedMs() + (pending.task?.waitedMs ?? 0)
    const extensionMs = waitedMs - pending.waitedMs
    const { timeoutMs } = pending.options
    if (extensionMs <= 0) return this.#giveUp(id, noAnswerWithin(timeoutMs))
    pending.waitedMs = waitedMs
    pending.timer = setTimeout(this.#onTimer, Math.max(extensionMs, SHORTEST_EXTENSION_MS), id)
  }

  #settle(id: number, wasGivenUp = false): Pending | undefined {
    const pending = this.#pending.get(id)
    if (!pending) return undefined
    this.#pending.delete(id)
    clearTimeout(pending.timer)
    pending.task?.stop()
    pending.options.signal?.removeEventListener('abort', pending.onAbort)
    this.#parts.onSettled(id, wasGivenUp, pending.options.caller)
    return pending
  }

  #giveUp(id: number, reason: unknown): void {
    const { transport } = this.#parts
    const envelope = this.#parts.envelopeFor?.()
    const { stream, task, asksForTask } = this.#pending.get(id) ?? {}
    if (task) this.#cancelTask(task.id)
    // Only its id can cancel a task, so an answer that is still to bring the id is let through.
    if (task || asksForTask) return this.#settle(id, true)?.reject(reason)
    // In the modern protocol, closing a request's stream is its cancellation.
    if (!stream || !envelope) {
      const params = { requestId: id, _meta: envelope }
      transport.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params }).catch(() => {})
    }
    stream?.abort()
    this.#settle(id, true)?.reject(reason)
  }

  #cancelTask(taskId: string): void {
    const { transport } = this.#parts
    const envelope = this.#parts.envelopeFor?.()
    const id = this.#nextId++
    this.#cancelIds.add(id)
    const sent = transport.send({ jsonrpc: '2.0', id, method: 'tasks/cancel', params: { taskId, _meta: envelope } })
    this.cancelsSent = Promise.allSettled([this.cancelsSent, sent]).then(() => {})
  }

  #withTask(taskId: unknown): Pending | undefined {
    return this.#pending.values().find(({ task }) => task !== undefined && task.id === taskId)
  }

  #onResult(id: number, result: JsonObject): void {
    const pending = this.#pending.get(id)
    if (!pending) {
      const unwanted = taskIn(result)
      if (unwanted && !this.#withTask(unwanted.taskId)) this.#cancelTask(unwanted.taskId)
      return
    }
    pending.task ??= pending.options.follow?.(result)
    if (!pending.task) return this.#settle(id)?.resolve(result)
    pending.task.result.then(
      (final) => this.#settle(id)?.resolve(final),
      (error: unknown) => {
        // The server's own error is how its task ended. After any other, the task may still be running.
        if (error instanceof ProtocolError) this.#settle(id)?.reject(error)
        else if (this.#pending.get(id)) this.#giveUp(id, error)
      },
    )
  }

  #take(message: JSONRPCMessage): boolean {
    if ('method' in message) {
      return (
        !('id' in message) && this.#onNotification(message.method, isJsonObject(message.params) ? message.params : {})
      )
    }
    const id = Number(message.id)
    if (!(id >= FIRST_ID)) return false
    if (this.#cancelIds.delete(id)) return true
    if ('result' in message && isJsonObject(message.result)) this.#onResult(id, message.result)
    else this.#settle(id)?.reject(errorIn(message))
    return true
  }

  #onNotification(method: string, params: JsonObject): boolean {
    if (method === 'notifications/tasks/status') this.#withTask(params.taskId)?.task?.take(params)
    if (method !== 'notifications/progress') return this.#parts.onNotification(method, params)
    const { progressToken, progress, total, message } = params
    if (typeof progress !== 'number') return true
    this.#pending.get(Number(progressToken))?.options.onProgress?.({
      progress,
      ...(typeof total === 'number' && { total }),
      ...(typeof message === 'string' && { message }),
    })
    return true
  }
}

/** The server's own error, if this holds one. A JSON-RPC message may be sloppy about its form. */
export function errorIn(message: unknown): ProtocolError | ServerError {
  const { jsonrpc, error } = isJsonObject(message) ? message : {}
  const { code, message: text, data } = isJsonObject(error) ? error : { message: error }
  if (typeof text === 'string' && typeof code === 'number') return new ProtocolError(code, text, data)
  if (typeof text === 'string' && jsonrpc) return new ProtocolError(ProtocolErrorCode.InternalError, text, data)
  return new ServerError('Its answer was neither a result nor an error.', { outcome: 'unknown' })
}
