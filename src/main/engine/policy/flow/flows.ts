// Keeps a memory of results for each session, and says from it where a call's arguments came from.
import { type Passage, SHORTEST_PASSAGE, type Source } from '#shared/flow.ts'
import type { JsonObject } from '#shared/tool.ts'
import { CUT_MARK } from '#shared/trace.ts'
import type { Run } from '../../agents/run.ts'
import type { Runs } from '../../agents/runs.ts'
import type { Limits } from '../../limits.ts'
import type { Redactor } from '../../safety/redactor.ts'
import type { Connection } from '../../storage/records.ts'
import type { Settings } from '../../storage/settings.ts'
import type { Approvals } from '../approvals.ts'
import { textsOf } from './argument-text.ts'
import type { Carried } from './carried.ts'
import { inTurns, type Work } from '../../../wire/in-turns.ts'
import { SessionMemory } from './memory.ts'
import { type Copy, copiesIn } from './passages.ts'
import { resultText } from './result-text.ts'
import { sourcesIn } from './sources.ts'

const LONGEST_SHOWN = 500

interface Parts {
  limits: Limits
  redactor: Redactor
  settings: Settings
  runs: Runs
  approvals: Approvals
}

/** A Folder only writes to this computer, and so does a server whose sandbox has no network. */
const canPassOn = ({ transport, sandbox }: Connection) =>
  transport.kind !== 'folder' && !(transport.kind === 'stdio' && sandbox?.network === 'none')

export class Flows {
  readonly #parts: Parts
  readonly #sessions = new Map<string, SessionMemory>()
  /** Private connections that were removed, by id. What they gave stays private. */
  readonly #removed = new Map<string, Connection>()

  constructor(parts: Parts) {
    this.#parts = parts
    parts.runs.changed.on(() => {
      const live = new Set(parts.runs.list().map(({ session }) => session))
      for (const session of this.#sessions.keys()) if (!live.has(session)) this.#sessions.delete(session)
      if (this.#sessions.size === 0) this.#removed.clear()
    })
    parts.settings.changed.on(({ before, after }) => {
      if (before.connections === after.connections) return
      for (const connection of before.connections) if (connection.private) this.#removed.set(connection.id, connection)
      for (const { id } of after.connections) this.#removed.delete(id)
    })
  }

  /** Call it as the arguments leave for a server. */
  rememberSent(run: Run, args: JsonObject): void {
    if (this.#parts.settings.current.connections.some((each) => each.private))
      this.#memoryOf(run)?.addSent(textsOf(args))
  }

  /** Call it before the agent gets the result, with what the agent gets. */
  rememberResult(run: Run, connection: Connection, tool: string, result: JsonObject): void {
    const from = { connectionId: connection.id, tool, at: Date.now() }
    this.#memoryOf(run)?.addResult(from, resultText(result), connection.private ?? false)
  }

  /** Compares the arguments with every private result that the session has had until now. */
  async carriedBy(run: Run, to: Connection, args: JsonObject, signal: AbortSignal): Promise<Carried[]> {
    const memory = this.#sessions.get(run.session)
    if (!memory || !canPassOn(to)) return []
    const others = this.#known().filter((each) => each.private && each.id !== to.id && memory.hasSeen(each.id))
    return others.length === 0 ? [] : inTurns(this.#compare(memory, others, args), signal)
  }

  /** As things are at this instant: the standing approvals that cover some of it, and what still needs a yes. */
  weigh(run: Run, to: Connection, carried: Carried[]): { approvals: string[]; unapproved: Carried[] } {
    const weighed = { approvals: new Array<string>(), unapproved: new Array<Carried>() }
    for (const each of carried) {
      if (!this.#known().find(({ id }) => id === each.from.id)?.private) continue
      const approval = this.#parts.approvals.coveringFlow(run, each.from.id, to.id)
      if (approval) weighed.approvals.push(approval)
      else weighed.unapproved.push(each)
    }
    return weighed
  }

  /** `args` have stored secrets masked. */
  sourcesOf(run: Run, to: Connection, args: JsonObject): Source[] {
    const recent = this.#sessions.get(run.session)?.recent ?? []
    const mask = (text: string) => this.#parts.redactor.storedOnly(text)
    return sourcesIn(args, to.id, recent, mask).flatMap(({ connectionId, ...source }) => {
      const from = this.#known().find(({ id }) => id === connectionId)
      return from ? { ...source, connection: from.slug, connectionName: from.name } : []
    })
  }

  #known(): readonly Connection[] {
    const { connections } = this.#parts.settings.current
    return this.#removed.size === 0 ? connections : [...connections, ...this.#removed.values()]
  }

  /** "Try it" makes one call in each run, so it has nothing to remember. */
  #memoryOf(run: Run): SessionMemory | undefined {
    if (!this.#sessions.has(run.session) && run.via !== 'window' && !run.signal.aborted) {
      this.#sessions.set(run.session, new SessionMemory(this.#parts.limits))
    }
    return this.#sessions.get(run.session)
  }

  *#compare(memory: SessionMemory, others: Connection[], args: JsonObject): Work<Carried[]> {
    const { redactor } = this.#parts
    if (textsOf(args).every((text) => text.length < SHORTEST_PASSAGE)) return []
    for (const { id } of others) memory.guardEarlier(id)
    yield* memory.index()
    const carried: Carried[] = []
    for (const from of others) {
      const text = memory.textOf(from.id)
      const copies = text ? yield* copiesIn(args, text) : []
      if (text && copies.length > 0) {
        // Ranges must fit the arguments as the prompt shows them, and no passage may show part of a secret.
        const masked = redactor.storedOnly(args)
        const shown = masked === args ? copies : yield* copiesIn(masked, text)
        carried.push({ from, unchecked: false, passages: shown.map((copy) => this.#passageOf(from, copy)) })
      } else if (memory.isIncomplete(from.id)) {
        carried.push({ from, unchecked: true, passages: [] })
      }
    }
    return carried
  }

  #passageOf({ slug, name }: Connection, copy: Copy): Passage {
    const whole = this.#parts.redactor.storedOnly(copy.text)
    const text = whole.length > LONGEST_SHOWN ? whole.slice(0, LONGEST_SHOWN).toWellFormed() + CUT_MARK : whole
    return { ...copy, text, connection: slug, connectionName: name }
  }
}
