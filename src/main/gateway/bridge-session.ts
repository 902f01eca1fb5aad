// Serves one bridge over its socket, in whichever era its agent speaks, for as long as its run lasts.
import type { Socket } from 'node:net'
import { type JSONRPCMessage, parseJSONRPCMessage, type Server, type Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { isJsonObject } from '#shared/tool.ts'
import type { TooLarge } from '../wire/bounded-message.ts'
import type { Encoded } from '../json/encode.ts'
import { LineTurns } from '../wire/line-turns.ts'
import { gatherWrites, lineOf } from '../wire/lines.ts'
import { invalidRequest, isAnswer } from '../wire/malformed.ts'
import { type BridgeNotice, waitsForHandshake } from '../wire/local-socket.ts'
import { type Heading, headingOf, type RequestId } from '../wire/outline.ts'
import { type Era, errorMessage, type Reason, refusalMessage, resultMessage } from '../wire/json-rpc.ts'
import type { Attachment } from './attachment.ts'
import { announce, createServer } from './mcp-server.ts'
import { NOT_JSON, type Parsed, parseMessage, requestLimits } from './messages.ts'
import { cancelledId, OpenCalls, readQuickCall, type Send } from './quick-calls.ts'
import { Subscriptions } from './subscriptions.ts'

function inWireOrder(message: JSONRPCMessage): object {
  if ('result' in message) return resultMessage(message.id, message.result)
  return 'error' in message ? errorMessage(message.id, message.error) : { ...message, jsonrpc: '2.0' }
}

function drained(socket: Socket): Promise<void> {
  return new Promise((resolve) => {
    const done = () => resolve(void socket.off('drain', done).off('close', done))
    socket.on('drain', done).on('close', done)
  })
}

export function tell(socket: Socket, notice: BridgeNotice): void {
  socket.write(lineOf(notice))
}

export class BridgeSession {
  readonly #socket: Socket
  readonly #attachment: Attachment
  readonly #calls: OpenCalls
  readonly #listens = new Map<RequestId, Subscriptions>()
  readonly #transport: Transport
  readonly #hasBridge: boolean
  #serving: { server: Server; era: Era } | undefined

  /** Without a bridge, the agent itself reads the socket, and gets nothing but MCP. */
  constructor(socket: Socket, attachment: Attachment, { hasBridge = true } = {}) {
    this.#hasBridge = hasBridge
    this.#socket = socket
    this.#attachment = attachment
    this.#calls = new OpenCalls(attachment)
    this.#transport = {
      start: async () => {},
      send: async (message) => this.#send(inWireOrder(message)),
      close: async () => void socket.destroy(),
    }
  }

  start(): void {
    const [socket, attachment] = [this.#socket, this.#attachment]
    const { run, engine } = attachment
    const notify = (notice: BridgeNotice) => this.#hasBridge && tell(socket, notice)
    serveStdio(
      ({ era }) => {
        this.#serving = { server: createServer(attachment, era), era }
        return this.#serving.server
      },
      { transport: this.#transport },
    )
    attachment.events.on((event) => this.#serving && announce(this.#serving.server, event))
    // A run that the person ended stays attached, so that what it still tries is refused and shows in the trace.
    run.signal.addEventListener('abort', () => {
      if (run.endedByPerson) notify({ kind: 'ended' })
      else if (engine.agents.get(run.agent)) socket.destroy()
      // The calls of a removed agent first get their answers, which say whether they ran.
      else setImmediate(() => socket.destroySoon())
    })
    notify({ kind: 'attached' })
    socket.on('close', () => this.#close())
    // The handshake carries the server's instructions, and an agent reads them only once.
    void (waitsForHandshake(run.agent) ? attachment.pinned() : Promise.resolve()).then(
      () => new LineTurns(socket, engine.limits.messageBytes, (line) => this.#read(line)),
    )
  }

  #read(line: Buffer | TooLarge): Promise<void> | void {
    const socket = this.#socket
    const { limits } = this.#attachment.engine
    if (socket.destroyed) return
    // An agent that does not read its answers gets no more work done.
    if (socket.writableLength > limits.messageBytes) return drained(socket).then(() => this.#read(line))
    const parsed = parseMessage(line, requestLimits(limits))
    if (!(parsed instanceof Promise)) return this.#receive(parsed)
    return parsed
      .then((large) => (socket.destroyed ? undefined : this.#receive(large)))
      .catch(() => void socket.destroy())
  }

  #receive(parsed: Parsed): void {
    if (parsed.kind === 'refused') return this.#refuse(parsed.heading, parsed.reason)
    if (parsed.kind === 'broken') return parsed.isBlank ? undefined : this.#send(NOT_JSON)
    const { message } = parsed
    const call = readQuickCall(message)
    if (call && call.era === this.#serving?.era) {
      return void this.#calls.answer(call, this.#write).then((answer) => answer && this.#send(answer))
    }
    if (this.#attachment.agent.hear(message, this.#write)) return
    const cancelled = cancelledId(message)
    if (cancelled !== undefined) this.#cancel(cancelled)
    const { id, method } = headingOf(message)
    if (isJsonObject(message) && method === 'subscriptions/listen' && id !== undefined) void this.#listen(id, message)
    else this.#toSdk(message)
  }

  #cancel(id: RequestId): void {
    this.#calls.cancel(id)
    this.#listens.get(id)?.close()
    this.#listens.delete(id)
  }

  async #listen(id: RequestId, request: Record<string, unknown>): Promise<void> {
    this.#listens.get(id)?.close()
    const subscriptions = new Subscriptions(this.#attachment)
    this.#listens.set(id, subscriptions)
    const honoured = await subscriptions.honour(request)
    if (this.#listens.get(id) === subscriptions) this.#toSdk(honoured)
  }

  #toSdk(message: unknown): void {
    try {
      this.#transport.onmessage?.(parseJSONRPCMessage(message))
    } catch {
      if (!isAnswer(message)) this.#send(invalidRequest(message))
    }
  }

  #refuse(heading: Heading, reason: Reason): void {
    this.#send(refusalMessage(heading, this.#serving?.era ?? 'modern', reason))
  }

  readonly #write: Send = (message, how) => (how?.mayDrop && this.#socket.writableNeedDrain) || this.#send(message)

  #send(message: object): void {
    if (!this.#socket.writable) return
    // A listen that is answered is over.
    if (this.#listens.size > 0 && 'error' in message) this.#endListen(headingOf(message).id)
    void this.#attachment.outlet.send(this.#socket, message, this.#serving?.era ?? 'modern', this.#writeLine)
  }

  readonly #writeLine = (json: Encoded): void => {
    if (!this.#socket.writable) return
    if (this.#calls.size > 0) gatherWrites(this.#socket)
    this.#attachment.outlet.write(this.#socket, '', json, '\n')
  }

  #endListen(id: RequestId | undefined): void {
    if (id !== undefined && this.#listens.has(id)) this.#cancel(id)
  }

  #close(): void {
    this.#calls.cancelAll()
    for (const id of this.#listens.keys()) this.#cancel(id)
    this.#transport.onclose?.()
    this.#attachment.close()
    this.#attachment.run.close()
  }
}
