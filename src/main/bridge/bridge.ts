// The stdio bridge: passes an agent's messages to the engine, and outlives that engine's restarts.
import type { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import { type Places, placesIn } from '../places.ts'
import type { TooLarge } from '../wire/bounded-message.ts'
import { type BridgeHello, REPLAY_PREFIX, SOCKET_VERSION, waitsForHandshake } from '../wire/local-socket.ts'
import { attach, NOT_RUNNING } from './attach.ts'
import { readStdin } from './chunks.ts'
import { Conversation } from './conversation.ts'
import { APP_START_MS } from './launch-app.ts'
import { hasAppDied, launchOnce } from './launch-once.ts'
import { hasMovedIn } from './moved-in.ts'
import { lineOf, lineReader, writeLine } from '../wire/lines.ts'
import { faultIn, invalidRequest, isAnswer } from '../wire/malformed.ts'
import { headingOf, isObject, isRequestId, Outline, parseObject, type RequestId } from '../wire/outline.ts'
import { type AgentMessage, StandIn } from './stand-in.ts'
import { CUT_OFF, type Reason, refusalMessage, errorMessage, tooLarge } from '../wire/json-rpc.ts'

/** Above the engine's own limit, which is the one that agents normally meet. */
const LONGEST_LINE = 64 * 2 ** 20
/** A longer line is a call with large arguments, and its heading is all that the bridge needs. */
const LONGEST_PARSED = 256 * 2 ** 10
const MOST_UNREAD = 4 * 2 ** 20
const APP_POLL_MS = 50
/** How long a handshake waits for the engine, where the stand-in's answer will do. */
const GREETING_MS = 1000
const RETRY_MS = 2000
/** An app that keeps dying is then started again only for a request. */
const MOST_UNASKED_LAUNCHES = 3
const LAST_ANSWERS_MS = 2000

const RUN_ENDED: Reason = {
  code: 'run_ended',
  message: 'The person ended this run in Patchbay. Stop using its tools, and tell them where you got to.',
}

export interface BridgeOptions {
  agent: string
  connection?: string | undefined
  dataFolder: string
  version?: string
}

function readMessage(line: Buffer): AgentMessage {
  if (line.length > LONGEST_PARSED) return { ...Outline.of([line]).heading(), params: {}, line }
  const message = parseObject(line.toString())
  const { id, method } = headingOf(message)
  return { id, method, params: isObject(message?.params) ? message.params : {}, line }
}

function answerIfMalformed(line: string): object | undefined {
  try {
    const message: unknown = JSON.parse(line)
    return !isAnswer(message) && faultIn(message) ? invalidRequest(message) : undefined
  } catch {
    return line.trim() === '' ? undefined : errorMessage(undefined, { code: -32_700, message: 'This is not JSON.' })
  }
}

function workingFolder(): string | null {
  try {
    return process.cwd()
  } catch {
    // The folder was deleted under the agent.
    return null
  }
}

class Bridge {
  readonly #places: Places
  readonly #hello: BridgeHello
  readonly #standIn: StandIn
  readonly #stdin: Readable
  readonly #conversation = new Conversation()
  /** Requests that the engine has and has not answered, with their methods. */
  readonly #sent = new Map<RequestId, string>()
  /** Listens that were sent again: the agent has had their acknowledgement. */
  readonly #relistening = new Set<unknown>()
  readonly #finish: (status: number) => void
  #waiting: AgentMessage[] = []
  #engine: Socket | undefined
  /** `slow` is an attempt that the handshake no longer waits for. */
  #attempt: 'none' | 'quick' | 'slow' = 'none'
  #ended = false
  #leaving = false
  #stopped = false
  #lastReason: Reason | null = null
  #unaskedLaunches = 0
  #retry: NodeJS.Timeout | undefined

  constructor({ agent, connection, dataFolder, version = '0' }: BridgeOptions, finish: (status: number) => void) {
    this.#places = placesIn(dataFolder)
    const folder = workingFolder()
    this.#hello = {
      kind: 'bridge',
      version: SOCKET_VERSION,
      agent,
      connection: connection ?? null,
      folder,
      parent: process.ppid,
      token: process.env.PATCHBAY_TOKEN,
    }
    this.#standIn = new StandIn({ version, oneConnection: connection !== undefined })
    this.#finish = finish
    const line = (bytes: Buffer) => this.#fromAgent(readMessage(bytes))
    const refuse = ({ outline }: TooLarge) =>
      this.#toAgent(refusalMessage(outline.heading(), this.#conversation.era, tooLarge(LONGEST_LINE)))
    this.#stdin = readStdin(lineReader({ messageBytes: LONGEST_LINE }, { line, tooLarge: refuse }))
    this.#stdin.on('end', () => this.#leave()).on('error', () => this.#leave())
    process.stdout.on('error', () => this.#stop())
    process.stderr.on('error', () => {})
  }

  start(): void {
    void this.#reach(() => this.#attachOrLaunch(() => true))
  }

  #fromAgent(message: AgentMessage): void {
    if (message.method === 'notifications/cancelled') this.#forget(message.params.requestId)
    if (this.#engine) return this.#toEngine(this.#engine, message)
    if (this.#ended) return this.#answerAlone(message, RUN_ENDED)
    this.#waiting.push(message)
    if (this.#attempt === 'slow') this.#greetWaiting()
    void this.#reach(() => this.#attachOrLaunch(() => hasAppDied(this.#places)))
  }

  #forget(id: unknown): void {
    if (!isRequestId(id)) return
    this.#sent.delete(id)
    this.#conversation.settle(id)
    this.#waiting = this.#waiting.filter((message) => message.id !== id)
  }

  #toEngine(engine: Socket, message: AgentMessage): void {
    if (message.id !== undefined && message.method !== undefined) this.#sent.set(message.id, message.method)
    this.#conversation.note(message)
    writeLine(engine, message.line, this.#sent.size > 1)
    if (engine.writableLength < MOST_UNREAD || this.#stdin.isPaused()) return
    this.#stdin.pause()
    engine.once('drain', () => this.#stdin.resume())
  }

  #fromEngine(line: Buffer, answers: RequestId | undefined): void {
    if (answers === undefined) {
      if (this.#relistening.size > 0 && this.#repeatsAcknowledgement(line)) return
    } else {
      if (typeof answers === 'string' && answers.startsWith(REPLAY_PREFIX)) return
      this.#sent.delete(answers)
      this.#conversation.settle(answers)
    }
    this.#write(line, this.#sent.size > 0)
    if (this.#leaving) this.#stopIfDone()
  }

  #repeatsAcknowledgement(line: Buffer): boolean {
    const { method, params } = readMessage(line)
    if (method !== 'notifications/subscriptions/acknowledged' || !isObject(params._meta)) return false
    return this.#relistening.delete(params._meta['io.modelcontextprotocol/subscriptionId'])
  }

  #toAgent(message: object): void {
    this.#write(lineOf(message), false)
  }

  /** While the agent does not read, neither does the bridge: the engine holds what is unread, within its limit. */
  #write(line: string | Buffer, busy: boolean): void {
    writeLine(process.stdout, line, busy)
    const source = this.#engine ?? this.#stdin
    if (process.stdout.writableLength < MOST_UNREAD || source.isPaused()) return
    source.pause()
    process.stdout.once('drain', () => source.resume())
  }

  /** One attempt at a time. Whatever waits for it is then sent, or answered with the reason why not. */
  async #reach(attempt: () => Promise<Reason | null>): Promise<void> {
    if (this.#attempt !== 'none' || this.#engine || this.#ended) return
    this.#attempt = 'quick'
    const greeting = setTimeout(() => this.#stopHoldingGreetings(), GREETING_MS)
    const reason = await attempt()
    clearTimeout(greeting)
    this.#attempt = 'none'
    if (reason && reason.message !== this.#lastReason?.message) process.stderr.write(`patchbay: ${reason.message}\n`)
    this.#lastReason = reason
    if (reason) for (const message of this.#waiting.splice(0)) this.#answerAlone(message, reason)
    if (this.#leaving) this.#stopIfDone()
    else if (!this.#engine) this.#retryLater()
  }

  /** An agent with no tools sends no requests, so the bridge also looks for the engine unasked. */
  #retryLater(): void {
    clearTimeout(this.#retry)
    const mayLaunch = () => hasAppDied(this.#places) && this.#unaskedLaunches++ < MOST_UNASKED_LAUNCHES
    this.#retry = setTimeout(() => void this.#reach(() => this.#attachOrLaunch(mayLaunch)), RETRY_MS).unref()
  }

  /** After the bridge's own start, only an app that died is launched. One that the person quit stays quit. */
  async #attachOrLaunch(mayLaunch: () => boolean): Promise<Reason | null> {
    let reason = await this.#attach()
    const failureOfLaunch = reason === NOT_RUNNING && mayLaunch() && launchOnce(this.#places)
    if (!failureOfLaunch) return reason
    this.#stopHoldingGreetings()
    const deadline = Date.now() + APP_START_MS
    while (reason === NOT_RUNNING && !this.#ended && Date.now() < deadline) {
      const failure = failureOfLaunch()
      if (failure) return { ...reason, message: `The Patchbay app could not start: ${failure}. ${reason.message}` }
      await delay(APP_POLL_MS)
      reason = await this.#attach()
    }
    return reason
  }

  #attach(): Promise<Reason | null> {
    return attach(this.#places, this.#hello, {
      attached: (socket) => this.#attached(socket),
      message: (line, answers) => this.#fromEngine(line, answers),
      ended: () => (this.#ended = true),
      lost: () => this.#lost(),
    })
  }

  #attached(engine: Socket): void {
    this.#engine = engine
    for (const id of this.#conversation.listens) this.#relistening.add(id)
    for (const line of this.#conversation.replay()) writeLine(engine, line)
    for (const announcement of this.#conversation.announcements()) this.#toAgent(announcement)
    for (const message of this.#waiting.splice(0)) this.#toEngine(engine, message)
  }

  #lost(): void {
    this.#engine = undefined
    this.#relistening.clear()
    for (const [id, method] of this.#sent) {
      if (!this.#conversation.isListening(id)) {
        this.#toAgent(refusalMessage({ id, method }, this.#conversation.era, CUT_OFF))
      }
    }
    this.#sent.clear()
    this.#stdin.resume()
    if (this.#leaving) this.#stop()
    else this.#retryLater()
  }

  /** An agent reads instructions only once, and the stand-in has not those that its model must get after a move. */
  #stopHoldingGreetings(): void {
    const { agent, connection } = this.#hello
    if (waitsForHandshake(agent) && (connection !== null || hasMovedIn(this.#places, agent))) return
    this.#attempt = 'slow'
    this.#greetWaiting()
  }

  #greetWaiting(): void {
    this.#waiting = this.#waiting.filter((message) => !this.#greet(message))
  }

  #greet(message: AgentMessage, reason?: Reason): boolean {
    const greeting = this.#standIn.greet(message, reason)
    if (!greeting && message.id !== undefined) return false
    this.#conversation.note(message)
    if (greeting) this.#toAgent(greeting)
    return true
  }

  #answerAlone(message: AgentMessage, reason: Reason): void {
    const malformed = message.line.length > LONGEST_PARSED ? undefined : answerIfMalformed(message.line.toString())
    if (malformed) return this.#toAgent(malformed)
    if (message.method === undefined) return
    // A wrong entry fails its handshake, which is the one error that agents show to the person.
    const wrongEntry = reason.code === 'not_allowed' && ['initialize', 'server/discover'].includes(message.method)
    if (!wrongEntry && this.#greet(message, reason)) return
    this.#toAgent(this.#standIn.refuse(message, this.#conversation.era, reason))
  }

  /** The agent closed stdin. Its calls are withdrawn at once; a list that it asked for may still arrive. */
  #leave(): void {
    this.#leaving = true
    const open = [...this.#sent, ...this.#waiting.map(({ id, method }) => [id, method] as const)]
    for (const [requestId, method] of open) {
      if (method !== 'tools/call' && method !== 'subscriptions/listen') continue
      this.#forget(requestId)
      this.#engine?.write(lineOf({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }))
    }
    setTimeout(() => this.#stop(), LAST_ANSWERS_MS).unref()
    this.#stopIfDone()
  }

  #stopIfDone(): void {
    if (this.#sent.size === 0 && this.#waiting.length === 0 && this.#attempt !== 'quick') this.#stop()
  }

  #stop(): void {
    // Node never closes stdout, so each write to a broken one fails anew and would lead back here.
    if (this.#stopped) return
    this.#stopped = true
    this.#ended = true
    this.#engine?.destroy()
    this.#stdin.destroy()
    const status = this.#lastReason?.code === 'not_allowed' ? 1 : 0
    process.stdout.write('', () => this.#finish(status))
  }
}

/** Resolves with the exit status once the agent has left and stdout is flushed. */
export function runBridge(options: BridgeOptions): Promise<number> {
  return new Promise((resolve) => new Bridge(options, resolve).start())
}
