// The runs that are live now, each with its project.
import { isDeepStrictEqual } from 'node:util'
import { Failure, Refusal } from '#shared/errors.ts'
import type { Host } from '../host.ts'
import { Notifier } from '../notifier.ts'
import type { Log } from '../storage/log.ts'
import type { Settings } from '../storage/settings.ts'
import type { SettingsData } from '../storage/settings-format.ts'
import type { Agents } from './agents.ts'
import { projectOf, statedFolder } from './projects.ts'
import { Run } from './run.ts'
import type { Root } from './run-roots.ts'

export type { Run }

/** An agent that attaches again and again does not cost a save each time. */
const ATTACHMENT_PRECISION_MS = 60_000

interface Parts {
  host: Host
  settings: Settings
  agents: Agents
  log: Log
}

interface Start {
  agent: string
  folder: string | null
  via: 'bridge' | 'http'
  endpoint?: string | null
  /** The id of the process that started the bridge. */
  parent?: number | undefined
  session?: string | undefined
  /** Of a bridge. Over HTTP the guard has checked it. */
  token?: string | undefined
}

export class Runs {
  readonly changed = new Notifier()
  readonly started = new Notifier<Run>()
  readonly #parts: Parts
  readonly #live = new Map<string, Run>()
  readonly #parents = new WeakMap<Run, number>()

  constructor(parts: Parts) {
    this.#parts = parts
    parts.settings.changed.on(({ before, after }) => {
      if (before.agents !== after.agents) this.#endUnwelcome(before)
      if (before.projects !== after.projects) this.#findProjectsAgain()
    })
  }

  list(): Run[] {
    return [...this.#live.values()]
  }

  start(stated: Start): Run {
    const { agents } = this.#parts
    const { agent, parent, via, token = '' } = stated
    const record = agents.get(agent)
    if (!record) {
      throw new Refusal('not_allowed', `Patchbay has no agent "${agent}". Ask the person to add it under Agents.`)
    }
    const { remote } = record
    if (remote && via === 'bridge' && agents.byToken(token) !== record) {
      throw new Refusal('not_allowed', `"${agent}" is a remote agent, and PATCHBAY_TOKEN does not hold its token.`)
    }
    const folder = remote ? (remote.project ?? null) : this.#statedFolder(stated.folder)
    const start = { ...stated, folder }
    const run = new Run({
      ...start,
      isRemote: remote !== undefined,
      session: start.session ?? this.#sessionToJoin(start),
      project: this.#projectOf(folder),
    })
    if (parent !== undefined) this.#parents.set(run, parent)
    this.#live.set(run.id, run)
    run.signal.addEventListener('abort', () => {
      this.#live.delete(run.id)
      this.changed.notify()
    })
    this.#noteAttachment(agent)
    this.started.notify(run)
    this.changed.notify()
    return run
  }

  setRoots(run: Run, roots: readonly Root[]): void {
    const isSame = isDeepStrictEqual(roots, run.roots.current)
    if (isSame && !run.roots.areMissing) return
    run.roots.current = roots
    run.roots.areMissing = false
    this.#findProjects(run)
    run.roots.changed.notify()
    this.changed.notify()
  }

  /** The person's "End run". */
  end(id: string): Run {
    const run = this.#live.get(id)
    if (!run) throw new Failure('not_found', 'That run has already ended.')
    run.endedByPerson = true
    run.close(
      'The person ended this run in Patchbay, so it reaches nothing any more. Stop, and tell them where you got to.',
    )
    return run
  }

  close(): void {
    for (const run of this.list()) run.close('Patchbay is shutting down. Ask the person to open it again.')
  }

  /**
   * One process, or over HTTP one token, may hold several conversations, each with its own runs. So a session takes
   * each endpoint once.
   */
  #sessionToJoin({ agent, folder, via, parent, endpoint = null }: Start): string | undefined {
    if (via === 'bridge' && parent === undefined) return undefined
    const siblings = this.list().filter(
      (run) => run.via === via && this.#parents.get(run) === parent && run.agent === agent && run.folder === folder,
    )
    const taken = new Set(siblings.filter((run) => run.endpoint === endpoint).map(({ session }) => session))
    return siblings.findLast(({ session }) => !taken.has(session))?.session
  }

  #statedFolder(folder: string | null): string | null {
    const known = this.#parts.settings.current.projects.map(({ path }) => path)
    return statedFolder(folder, known, this.#parts.host.home)
  }

  #projectOf(folder: string | null): string | null {
    const known = this.#parts.settings.current.projects.map(({ path }) => path)
    return projectOf(folder, known, this.#parts.host.home)
  }

  #findProjects(run: Run): void {
    const folders = run.hasProjectByFolder ? [run.folder] : run.roots.folders.map((root) => this.#statedFolder(root))
    const projects = [...new Set(folders.flatMap((folder) => this.#projectOf(folder) ?? []))]
    if (!isDeepStrictEqual(projects, run.projects)) run.projects = projects
  }

  /** A switch for a folder must also reach the runs that were already working inside it. */
  #findProjectsAgain(): void {
    for (const run of this.#live.values()) this.#findProjects(run)
    this.changed.notify()
  }

  #endUnwelcome(before: SettingsData): void {
    for (const run of this.list()) {
      const agent = this.#parts.agents.get(run.agent)
      const oldHash = before.agents.find(({ id }) => id === run.agent)?.tokenHash
      if (!agent) run.close('The person removed this agent from Patchbay.')
      else if ((run.via === 'http' || run.isRemote) && agent.tokenHash !== oldHash)
        run.close('The person replaced this agent’s token.')
    }
  }

  #noteAttachment(id: string): void {
    const { agents, log } = this.#parts
    const now = Date.now()
    if (now - (agents.get(id)?.attachedAt ?? 0) < ATTACHMENT_PRECISION_MS) return
    try {
      agents.change(id, (agent) => (agent.attachedAt = now))
    } catch (error) {
      log.error(`The attachment of ${id} could not be saved.`, error)
    }
  }
}
