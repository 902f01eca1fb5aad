// Serves well-formed calls, and reads of resources and prompt templates, beside the SDK. That costs more per message
// than the whole call path, and writes a large answer in one go. A request that is unusual in any way is left to it.
import {
  classifyInboundRequest,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server'
import { isJsonObject, type JsonObject } from '#shared/tool.ts'
import { BusyMap } from '../wire/busy-map.ts'
import { isRequestId, type RequestId } from '../wire/outline.ts'
import { type Era, errorMessage, MODERN_REVISION, resultMessage } from '../wire/json-rpc.ts'
import type { Incoming } from './agent-line.ts'
import type { Write } from './agent-requests.ts'
import type { Attachment } from './attachment.ts'
import { templateFor } from './content.ts'
import { protocolErrorOf } from './messages.ts'
import type { Round } from './rounds.ts'

export interface QuickCall {
  id: RequestId
  era: Era
  method: keyof typeof PARAMS_KEYS
  /** Of a resource, its address. */
  name: string
  arguments: JsonObject
  progressToken: RequestId | undefined
  meta: JsonObject
  round: Pick<Round, 'capabilities' | 'requestState' | 'inputResponses'>
}

const MESSAGE_KEYS = new Set(['jsonrpc', 'id', 'method', 'params'])
const ROUND_KEYS = ['_meta', 'requestState', 'inputResponses']
const PARAMS_KEYS = {
  'tools/call': new Set(['name', 'arguments', ...ROUND_KEYS]),
  'prompts/get': new Set(['name', 'arguments', ...ROUND_KEYS]),
  'resources/read': new Set(['uri', ...ROUND_KEYS]),
}
/** A 2026 agent is told that no answer may be kept, since the person may switch its connection off at any time. */
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' }
/** The SDK, too, answers with the newer code in both eras. */
const OLD_NOT_FOUND = -32_002
const ENVELOPE_KEYS = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
]

/** An agent sends the same envelope with every request, so the SDK judges each distinct one once. */
const validEnvelopes = new Set<string>()

function hasOnly(object: JsonObject, keys: Set<string>): boolean {
  for (const key in object) if (!keys.has(key)) return false
  return true
}

function hasValidEnvelope(message: JsonObject, meta: JsonObject): boolean {
  if (meta[PROTOCOL_VERSION_META_KEY] !== MODERN_REVISION) return false
  const envelope = JSON.stringify(ENVELOPE_KEYS.map((key) => (key in meta ? [meta[key]] : [])))
  if (validEnvelopes.has(envelope)) return true
  if (envelope.length > 4096 || classifyInboundRequest({ httpMethod: 'POST', body: message }).kind !== 'modern') {
    return false
  }
  if (validEnvelopes.size >= 64) validEnvelopes.clear()
  validEnvelopes.add(envelope)
  return true
}

export function readQuickCall(message: unknown): QuickCall | undefined {
  if (!isJsonObject(message) || message.jsonrpc !== '2.0') return undefined
  const { id, method, params } = message
  if (method !== 'tools/call' && method !== 'prompts/get' && method !== 'resources/read') return undefined
  if (!isRequestId(id) || !hasOnly(message, MESSAGE_KEYS)) return undefined
  if (!isJsonObject(params) || !hasOnly(params, PARAMS_KEYS[method])) return undefined
  const { uri, name = uri, arguments: args = {}, _meta: meta = {} } = params
  if (typeof name !== 'string' || !isJsonObject(args) || !isJsonObject(meta)) return undefined
  if (method === 'prompts/get' && Object.values(args).some((value) => typeof value !== 'string')) return undefined
  const { progressToken } = meta
  if (progressToken !== undefined && !isRequestId(progressToken)) return undefined
  const era = PROTOCOL_VERSION_META_KEY in meta ? 'modern' : 'legacy'
  if (era === 'modern' && !hasValidEnvelope(message, meta)) return undefined
  const { requestState, inputResponses = {} } = params
  if (!isJsonObject(inputResponses) || (requestState !== undefined && typeof requestState !== 'string'))
    return undefined
  const declared = meta[CLIENT_CAPABILITIES_META_KEY]
  const round = { capabilities: isJsonObject(declared) ? declared : {}, requestState, inputResponses }
  return { id, era, method, name, arguments: args, progressToken, meta, round }
}

/** The id that a `notifications/cancelled` names. */
export function cancelledId(message: unknown): RequestId | undefined {
  if (!isJsonObject(message) || message.method !== 'notifications/cancelled' || !isJsonObject(message.params))
    return undefined
  return isRequestId(message.params.requestId) ? message.params.requestId : undefined
}

/** Sends a message on the call's own stream. Progress and log messages may be dropped while the agent reads slowly. */
export type Send = (message: object, options?: { mayDrop: boolean }) => void

function resultOf(attachment: Attachment, call: QuickCall, request: Incoming): Promise<JsonObject> {
  const { method, name, arguments: args } = call
  if (method === 'tools/call') return attachment.call(call, request)
  const { relay } = attachment.engine
  const { agent } = attachment
  return agent.serve(request, async (target, options) =>
    method === 'resources/read'
      ? relay.read(target, name, options)
      : templateFor(await relay.getPromptTemplate(target, { name, arguments: args }, options), agent.revision),
  )
}

/** Resolves with the answer, or with nothing if the call was withdrawn. It never rejects. */
export async function answerCall(
  attachment: Attachment,
  call: QuickCall,
  signal: AbortSignal,
  send: Send,
): Promise<object | undefined> {
  const { id, era, progressToken } = call
  let open = true
  const write: Write = (message, how) => open && send(message, how)
  const request: Incoming =
    era === 'legacy'
      ? { era, signal, meta: call.meta, write }
      : {
          era,
          signal,
          meta: call.meta,
          write,
          logLevel: call.meta[LOG_LEVEL_META_KEY],
          subject: `${call.method} ${call.name}`,
          ...call.round,
        }
  if (progressToken !== undefined) {
    request.onProgress = (progress) => {
      if (!open || signal.aborted) return
      send(
        { jsonrpc: '2.0', method: 'notifications/progress', params: { ...progress, progressToken } },
        { mayDrop: true },
      )
    }
  }
  try {
    const result = await resultOf(attachment, call, request)
    if (signal.aborted) return undefined
    if (era === 'legacy') return resultMessage(id, result)
    const meta = { ...(isJsonObject(result._meta) && result._meta), [SERVER_INFO_META_KEY]: attachment.serverInfo }
    const { resultType = 'complete' } = result
    const caching = call.method === 'resources/read' && resultType === 'complete' && NOT_CACHED
    return resultMessage(id, { ...result, ...caching, resultType, _meta: meta })
  } catch (error) {
    if (signal.aborted) return undefined
    const { code, message, data } = protocolErrorOf(attachment.engine, error)
    const isRenumbered = code === OLD_NOT_FOUND && call.method !== 'tools/call'
    return errorMessage(id, { code: isRenumbered ? ProtocolErrorCode.InvalidParams : code, message, data })
  } finally {
    open = false
  }
}

/** The calls in flight on a connection whose agent cancels them by id. */
export class OpenCalls {
  readonly #attachment: Attachment
  readonly #open = new BusyMap<RequestId, AbortController>()

  constructor(attachment: Attachment) {
    this.#attachment = attachment
  }

  get size(): number {
    return this.#open.size
  }

  async answer(call: QuickCall, send: Send): Promise<object | undefined> {
    if (this.#open.get(call.id)) {
      return errorMessage(call.id, { code: ProtocolErrorCode.InvalidRequest, message: 'This id is already in use.' })
    }
    const controller = new AbortController()
    this.#open.set(call.id, controller)
    const answer = await answerCall(this.#attachment, call, controller.signal, send)
    this.#open.delete(call.id)
    return answer
  }

  cancel(id: RequestId): void {
    this.#open.get(id)?.abort()
  }

  cancelAll(): void {
    for (const controller of this.#open.values()) controller.abort()
  }
}
