// One live attachment of an agent.
import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import type { RunView } from '#shared/agent.ts'
import { Refusal } from '#shared/errors.ts'
import { RunRoots } from './run-roots.ts'

/** The agent of the person's own calls. No real agent can have this id, because of its space. */
export const TRY_IT = 'Try it'

type Start = Pick<Run, 'agent' | 'via' | 'folder' | 'project'> & Partial<Pick<Run, 'endpoint' | 'session' | 'isRemote'>>

export class Run {
  readonly id: string = randomUUID()
  readonly startedAt = Date.now()
  readonly agent: string
  readonly via: RunView['via']
  /** The folder that the agent stated. */
  readonly folder: string | null
  /** Its agent runs elsewhere, so `folder` is the person's choice, and its roots are never asked for. */
  readonly isRemote: boolean
  /** The slug of the connection that its bridge or its URL serves alone. */
  readonly endpoint: string | null
  /** The same for all the bridges of one agent process. Any other run has its own id here. */
  readonly session: string
  /** Aborts when the run ends, with the refusal that its calls get from then on. */
  readonly signal: AbortSignal
  /** Several if they come from the agent's roots. Replaced whole when they change. */
  projects: readonly string[]
  readonly roots = new RunRoots()
  /** If not, its projects come from its roots. */
  readonly hasProjectByFolder: boolean
  endedByPerson = false
  /** Its agent lets servers use its model. */
  offersSampling = false
  readonly #ending = new AbortController()
  #calls = 0

  constructor(start: Start) {
    this.agent = start.agent
    this.via = start.via
    this.folder = start.folder
    this.isRemote = start.isRemote ?? false
    this.endpoint = start.endpoint ?? null
    this.session = start.session ?? this.id
    this.projects = start.project === null ? [] : [start.project]
    this.hasProjectByFolder = start.project !== null
    this.signal = this.#ending.signal
    // Every call in flight listens.
    setMaxListeners(0, this.signal)
  }

  get project(): string | null {
    return this.projects[0] ?? null
  }

  /** Where its projects come from its roots, the first of those. */
  get firstRoot(): string | undefined {
    return this.hasProjectByFolder ? undefined : this.roots.current?.[0]?.uri
  }

  nextPosition(): number {
    return ++this.#calls
  }

  close(why = 'This run has ended. Ask the person to reconnect you to Patchbay.'): void {
    this.#ending.abort(new Refusal('run_ended', why))
  }

  view(): RunView {
    const { id, session, agent, project, via, startedAt } = this
    return { id, session, agent, project, via, startedAt, calls: this.#calls }
  }
}
