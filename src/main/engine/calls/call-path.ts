// The one way to a tool. Direct calls, broker calls, scripts and "Try it" all pass through `#run`.
import { messageOf, Refusal } from '#shared/errors.ts'
import type { JsonObject, ToolResult } from '#shared/tool.ts'
import { encodeAhead, isLarge } from '../../json/encode.ts'
import { inTurns } from '../../wire/in-turns.ts'
import type { Run } from '../agents/run.ts'
import type { Link, Pool } from '../pool/pool.ts'
import { Notifier } from '../notifier.ts'
import { fingerprintAhead } from '../safety/fingerprint.ts'
import type { Log } from '../storage/log.ts'
import type { Connection } from '../storage/records.ts'
import type { TraceRow } from '../storage/trace/trace.ts'
import { Call, type CallRequest } from './call.ts'
import { AgentCaller } from './caller.ts'
import { FloodControl } from './flood-control.ts'
import { OpenBytes } from './open-bytes.ts'
import { prepareArguments } from '../policy/arguments/reading.ts'
import { Denials } from '../policy/denials.ts'
import { slugsOf } from '../policy/flow/carried.ts'
import { judge, type JudgeParts, nameOf, type Ruling } from '../policy/judge.ts'
import { refusalFor, refusalResult } from '../policy/refusals.ts'
import { outputMismatch } from '../tools/schemas/validate.ts'
import { freeMetaIn } from './request-meta.ts'
import { askAboutRequest, type RelayedRequest } from './request-prompt.ts'
import { toolResult } from './tool-result.ts'
import { bytesHeldBy, weightOf } from '../prompts/waiting-bytes.ts'
import { WaitingCalls, type WaitingParts } from '../prompts/waiting-calls.ts'

type Parts = JudgeParts & WaitingParts & { pool: Pool; log: Log }

const ROOTS_MISSING =
  'Patchbay asked this agent which folders it works in (roots/list) and got no list, so it cannot tell what is switched on here. Nothing ran. Try again, and tell the person if this goes on.'

function isServersOwn(error: unknown): error is Error & { code: number; data?: unknown } {
  return error instanceof Error && 'code' in error && typeof error.code === 'number'
}

export class Calls {
  /** An agent met a service that needs signing in to. The event is the connection's id. */
  readonly metSignedOut = new Notifier<string>()
  readonly #parts: Parts
  readonly #waiting: WaitingCalls
  readonly #flood: FloodControl
  readonly #open: OpenBytes

  constructor(parts: Omit<Parts, 'denials'>) {
    this.#parts = { ...parts, denials: new Denials() }
    this.#waiting = new WaitingCalls(this.#parts)
    this.#flood = new FloodControl(parts.limits)
    this.#open = new OpenBytes(parts.limits)
  }

  /** Throws the refusal when this run may ask for nothing at all just now. */
  admit(run: Run): void {
    run.signal.throwIfAborted()
    if (this.#parts.access.isPaused(run)) throw refusalFor('paused')
    if (run.roots.areMissing) throw new Refusal('unavailable', ROOTS_MISSING)
    this.#flood.take(run.agent)
  }

  /** A refusal is a result. Only the agent's own cancel and the server's own protocol error are thrown. */
  async call(request: CallRequest): Promise<ToolResult> {
    const { catalog, trace, redactor } = this.#parts
    const { run, target, parent } = request
    const tool = catalog.lookUp(target)
    const call = new Call(request, tool, redactor)
    const row = trace.begin({
      kind: 'call',
      agent: run.agent,
      run: run.id,
      position: run.nextPosition(),
      project: run.project,
      connection: tool?.connection ?? ('slug' in target ? catalog.bySlug(target.slug) : null) ?? null,
      tool: tool?.definition.name ?? nameOf(target),
      arguments: request.arguments,
      parent,
    })
    try {
      return await this.#run(call, row)
    } catch (error) {
      return this.#fail(call, row, error)
    } finally {
      call.release()
    }
  }

  askAboutRequest(request: RelayedRequest): Promise<void> {
    return askAboutRequest(this.#parts, this.#waiting, request)
  }

  async #run(call: Call, row: TraceRow): Promise<ToolResult> {
    const { pool, approvals, redactor, flows } = this.#parts
    this.admit(call.run)
    // The checks below must not pause, and neither may the step from the last of them to the wire.
    if (isLarge(call.arguments)) {
      await encodeAhead(call.arguments, call.signal)
      call.freeRoom = this.#open.take(call.run.agent, bytesHeldBy(call.arguments))
      await fingerprintAhead(call.arguments, call.signal)
    } else call.freeRoom = this.#open.take(call.run.agent, weightOf(call.arguments))

    let link: Link
    let ruling: Ruling
    let meta = freeMetaIn(call.sender?.meta)
    do {
      // Policy is checked before a server is started. Connecting comes before asking, because it may find changed tools
      // or a service that is signed out, and nobody should be asked about a call that cannot run.
      const first = judge(this.#parts, call)
      call.isChange = first.isChange
      if (first.kind === 'ask') await prepareArguments(first.tool.definition, call.arguments)
      link = await pool.acquire(first.tool.connection, call.run, call.signal)
      if (call.sender?.logLevel) await link.session.turnOnLogs()
      call.carried = await flows.carriedBy(call.run, first.tool.connection, call.arguments, call.signal)
      row.carries(slugsOf(call.carried))
      if (call.carried.length > 0) await prepareArguments(first.tool.definition, call.arguments)
      if (meta && !(await this.#isHarmless(call, first.tool.connection, meta))) meta = undefined
      // Policy again, on the live connection. After a prompt the loop brings us back here.
      ruling = judge(this.#parts, call, link.toolHashes)
      if (ruling.kind === 'ask') await this.#ask(call, ruling)
    } while (ruling.kind === 'ask')

    const { tool, by, approval } = ruling
    call.isChange = ruling.isChange
    row.allow(by, { waitedMs: call.waitedMs, approval })
    if (call.isChange) {
      await this.#persist(row)
      this.#confirm(call, ruling, link)
    }

    call.signal.throwIfAborted()
    for (const id of new Set([approval, ...ruling.flowApprovals])) if (id) approvals.countUse(id)
    flows.rememberSent(call.run, call.arguments)
    const caller = new AgentCaller(this.#parts, call, tool.connection, tool.definition.name)
    // A yes covers what the dialog showed, and a standing approval what its conditions saw. Neither saw `_meta`.
    if (meta && by !== 'person' && by !== 'standing') {
      caller.meta = { ...meta, ...caller.meta }
      call.note = `Sent with _meta: ${JSON.stringify(tool.connection.keepBodies ? meta : Object.keys(meta))}`
    }
    call.sent = true
    const answer = await link.request(
      'tools/call',
      { name: tool.definition.name, arguments: call.arguments },
      {
        signal: call.signal,
        onProgress: call.progress?.fromServer,
        caller,
        beforeResend: (again) => this.#confirm(call, ruling, again),
      },
    )

    const result = await inTurns(toolResult(answer))
    const mismatch = outputMismatch(tool.definition, result)
    const note = mismatch && call.note ? `${mismatch} ${call.note}` : (mismatch ?? call.note)
    row.close({ outcome: result.isError ? 'error' : 'ok', change: call.isChange, result, note })
    return this.#remember(call, await redactor.forAgentInTurns(result))
  }

  async #isHarmless({ run, signal }: Call, to: Connection, meta: JsonObject): Promise<boolean> {
    const { flows, redactor } = this.#parts
    const json = JSON.stringify(meta)
    return redactor.text(json) === json && (await flows.carriedBy(run, to, meta, signal)).length === 0
  }

  #remember<Result extends JsonObject>({ run, tool }: Call, result: Result): Result {
    if (tool) this.#parts.flows.rememberResult(run, tool.connection, tool.definition.name, result)
    return result
  }

  async #ask(call: Call, { tool, offersStanding, flow }: Ruling & { kind: 'ask' }): Promise<void> {
    const { agents, limits } = this.#parts
    const { run, target, arguments: args, connectionId, script, onShown, carried } = call
    const stillAsks = () => {
      try {
        const now = judge(this.#parts, { run, target, arguments: args, connectionId, carried, yes: null })
        return now.kind === 'ask' && now.tool.hash === tool.hash
      } catch {
        return false
      }
    }
    const question = {
      run,
      tool,
      arguments: args,
      offersStanding: offersStanding && run.via !== 'window',
      script,
      flow,
      onShown,
      stillAsks,
    }
    const patienceMs = call.patienceLeft(agents.get(run.agent)?.patienceSeconds)
    const stopWaiting = call.startWaiting(limits.waitingProgressMs)
    try {
      const yes = await this.#waiting.wait(question, call.signal, patienceMs)
      const until = Date.now() + limits.lateAnswerMs
      await call.afterPrompt()
      call.yes = until < Date.now() ? null : yes
    } finally {
      stopWaiting()
    }
  }

  async #persist(row: TraceRow): Promise<void> {
    try {
      await row.persist()
    } catch (error) {
      const cause = `Patchbay could not write this change into its trace (${messageOf(error)})`
      throw new Refusal('unavailable', `${cause}, so it did not run. Tell the person.`)
    }
  }

  /** Checks policy once more, with no await between here and sending: a permission may have ended during a wait. */
  #confirm(call: Call, earlier: Ruling, link: Link): void {
    const now = judge(this.#parts, call, link.toolHashes)
    if (now.kind === 'allow' && now.tool.hash === earlier.tool.hash && (call.isChange || !now.isChange)) return
    throw new Refusal(
      'not_allowed',
      'The permission for this call ended just before it was sent, and nothing ran. Call it again.',
    )
  }

  #fail(call: Call, row: TraceRow, error: unknown): ToolResult {
    const { redactor } = this.#parts
    const end = { change: call.isChange, waitedMs: call.waitedMs, note: call.note }
    if (call.cancelled) {
      row.close({
        ...end,
        outcome: 'cancelled',
        message: call.sent ? 'Cancelled after it was sent.' : 'Cancelled before it ran.',
      })
      throw call.signal.reason
    }
    if (call.sent && isServersOwn(error)) {
      row.close({ ...end, outcome: 'error', message: error.message, result: { code: error.code, data: error.data } })
      throw Object.assign(error, this.#remember(call, redactor.forAgent({ message: error.message, data: error.data })))
    }
    const refusal = this.#refusalOf(call, error)
    row.close({ ...end, outcome: refusal.code, message: refusal.message })
    if (refusal.code === 'sign_in_required' && call.connectionId && call.run.via !== 'window') {
      this.metSignedOut.notify(call.connectionId)
    }
    return redactor.forAgent(refusalResult(refusal))
  }

  #refusalOf(call: Call, error: unknown): Refusal {
    const cutOff = call.sent && call.isChange && error === call.run.signal.reason
    if (error instanceof Refusal && error === call.run.signal.reason && !call.sent && call.waitedMs > 0)
      return new Refusal(error.code, `${error.message} Nothing ran: this call was still waiting for their answer.`)
    if (error instanceof Refusal && !cutOff) return error
    if (!cutOff) this.#parts.log.error('A call failed inside Patchbay.', error)
    return call.sent
      ? new Refusal(
          'outcome_unknown',
          `This call may or may not have run, so check before you repeat it. ${messageOf(error)}`,
        )
      : new Refusal('unavailable', `Patchbay could not make this call, and nothing ran. ${messageOf(error)}`)
  }
}
