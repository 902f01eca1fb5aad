// 2026 agents over HTTP. They have no session, so one token's requests for one project and endpoint are a run
// until they go idle.
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, type McpHttpHandler } from '@modelcontextprotocol/server'
import { Refusal } from '#shared/errors.ts'
import { isJsonObject } from '#shared/tool.ts'
import { MODERN_REVISION } from '../../wire/json-rpc.ts'
import { projectOf, statedFolder } from '../../engine/agents/projects.ts'
import type { Root } from '../../engine/agents/run-roots.ts'
import type { Run } from '../../engine/agents/runs.ts'
import { Attachment, type Served } from '../attachment.ts'
import { createServer } from '../mcp-server.ts'
import { answerCall } from '../quick-calls.ts'
import { Subscriptions } from '../subscriptions.ts'
import type { Caller } from './guard.ts'
import { IdleClock, makeRoom } from './idle-clock.ts'
import { checkParamHeaders } from './param-headers.ts'
import { HttpRefusal, replyToCall, whenAbandoned } from './reply.ts'
import type { Exchange } from './sessions.ts'

const SPELLINGS_PER_RUN = 100
const ROOT_LISTS_PER_RUN = 100

class StatelessRun {
  readonly run: Run
  readonly clock: IdleClock
  /** The values of X-Patchbay-Project that led here, which saves a look at the disk for each request. */
  readonly folders = new Set<string | null>()
  readonly #served: Served
  readonly #onClose: () => void
  readonly #attachment: Attachment
  readonly #handler: McpHttpHandler
  /** Processes that share a token may work in different folders, so each list of roots has a run of its own. */
  readonly #byRoots = new Map<string, Attachment>()
  #isClosed = false

  constructor(served: Served, { agent, folder, only }: Caller, session: string | undefined, onClose: () => void) {
    this.#served = served
    this.#onClose = onClose
    this.run = served.engine.runs.start({ agent: agent.id, folder, via: 'http', endpoint: only, session })
    this.#attachment = new Attachment(served, this.run, (roots) => this.#attachmentFor(roots))
    this.#handler = createMcpHandler(() => createServer(this.#attachment, 'modern'), { legacy: 'reject' })
    this.#attachment.events.on((event) => this.#handler.bus.publish(event))
    // An ended run stays until it goes idle too, or the person lifts the block, so its agent cannot get a new one by trying again.
    this.clock = new IdleClock(served.engine.limits.idleSessionMs, () => this.close())
    this.run.signal.addEventListener('abort', () => {
      if (this.run.endedByPerson) served.engine.blockedRuns.add(this.run, () => this.close())
      else this.close()
    })
  }

  async serve({ request, response, body, call }: Exchange): Promise<void> {
    this.clock.busyWith(response)
    const attachment = this.#attachment
    const { headers } = request
    if (isJsonObject(body) && body.method === 'tools/call') checkParamHeaders(attachment.tools(), body.params, headers)
    const headersAgree = headers['mcp-protocol-version'] === MODERN_REVISION && headers['mcp-method'] === call?.method
    if (call && headersAgree && headers['mcp-name'] === call.name && !call.name.startsWith('=?')) {
      const controller = new AbortController()
      whenAbandoned(response, () => controller.abort())
      return replyToCall({ response, outlet: attachment.outlet, era: 'modern' }, (send) =>
        answerCall(attachment, call, controller.signal, send),
      )
    }
    attachment.outlet.watch(response, attachment.events)
    let message = body
    if (isJsonObject(body) && body.method === 'subscriptions/listen') {
      const subscriptions = new Subscriptions(attachment)
      response.once('close', () => subscriptions.close())
      message = await subscriptions.honour(body)
    }
    await toNodeHandler(this.#handler)(request, response, message)
  }

  close(): void {
    if (this.#isClosed) return
    this.#isClosed = true
    this.#onClose()
    this.#served.engine.blockedRuns.remove(this.run)
    this.clock.stop()
    for (const attachment of [this.#attachment, ...this.#byRoots.values()]) {
      attachment.run.close()
      attachment.close()
    }
    // Open requests first get their answer from the end of the run.
    setImmediate(() => void this.#handler.close())
  }

  #attachmentFor(roots: Root[] | undefined): Attachment {
    const key = JSON.stringify(roots ?? null)
    const known = this.run.signal.aborted ? this.#attachment : this.#byRoots.get(key)
    if (known) return known
    if (this.#byRoots.size >= ROOT_LISTS_PER_RUN)
      throw new Refusal('rate_limited', 'This agent has named too many different roots. Try again in half an hour.')
    const { agent, folder, endpoint, session } = this.run
    const run = this.#served.engine.runs.start({ agent, folder, via: 'http', endpoint, session })
    const attachment = new Attachment(this.#served, run)
    this.#byRoots.set(key, attachment)
    return attachment
  }
}

export class StatelessRuns {
  readonly #served: Served
  readonly #byToken = new Map<string, Set<StatelessRun>>()

  constructor(served: Served) {
    this.#served = served
  }

  serve(exchange: Exchange): Promise<void> {
    return this.#runOf(exchange.caller).serve(exchange)
  }

  close(): void {
    for (const runs of this.#byToken.values()) for (const run of runs) run.close()
  }

  #runOf(caller: Caller): StatelessRun {
    const runs = this.#byToken.get(caller.agent.tokenHash) ?? new Set()
    for (const run of runs) if (run.folders.has(caller.folder) && run.run.endpoint === caller.only) return run
    const { settings, host } = this.#served.engine
    const known = settings.current.projects.map(({ path }) => path)
    const project = projectOf(statedFolder(caller.folder, known, host.home), known, host.home)
    const siblings = [...runs].filter(({ run }) => run.project === project)
    const found =
      siblings.find(({ run }) => run.endpoint === caller.only) ?? this.#start(caller, runs, siblings[0]?.run)
    if (found.folders.size < SPELLINGS_PER_RUN) found.folders.add(caller.folder)
    return found
  }

  #start(caller: Caller, runs: Set<StatelessRun>, sibling: Run | undefined): StatelessRun {
    if (!makeRoom([...runs], this.#served.engine.limits)) {
      throw new HttpRefusal(429, `This agent already works in ${runs.size} projects. Try again in a minute.`)
    }
    const { tokenHash } = caller.agent
    const run: StatelessRun = new StatelessRun(this.#served, caller, sibling?.session, () => {
      if (runs.delete(run) && runs.size === 0) this.#byToken.delete(tokenHash)
    })
    this.#byToken.set(tokenHash, runs.add(run))
    // Another URL must be no way around the end of a run.
    if (sibling?.endedByPerson) this.#served.engine.runs.end(run.run.id)
    return run
  }
}
