// Decides when an agent's roots are needed, and asks it for them. They give the project of a run whose folder is none,
// and they are passed on to a server that follows its agent.
import { setTimeout as delay } from 'node:timers/promises'
import { type Root, RootList } from '../engine/agents/run-roots.ts'
import type { Run } from '../engine/agents/runs.ts'
import type { Engine } from '../engine/engine.ts'
import { followsAgent } from '../engine/pool/run-scope.ts'
import type { Ask } from './agent-requests.ts'

/** A request waits much less long. An answer that comes after that still counts for the next one. */
const LATE_ANSWER_MS = 60_000

export class Roots {
  readonly #engine: Engine
  readonly #run: Run
  /** Goes up whenever a 2025 agent says that its roots have changed. */
  #version = 1
  #answeredVersion = 0
  #unansweredVersion = 0

  constructor(engine: Engine, run: Run) {
    this.#engine = engine
    this.#run = run
  }

  /** A server is offered roots from its start, and that may come before the agent can be asked. */
  noteCapability(): void {
    if (!this.#run.isRemote) this.#run.roots.current ??= []
  }

  invalidate(): void {
    this.#version++
  }

  /** Whether a request must wait for a 2025 agent's roots. A list of tools does not depend on a server. */
  areAwaited({ reachesServer }: { reachesServer: boolean }): boolean {
    if (this.#answeredVersion === this.#version || this.#isNeverAsked()) return false
    if (this.#run.hasProjectByFolder) return reachesServer && this.#hasFollower()
    if (this.#unansweredVersion !== this.#version || this.#couldNarrow()) return true
    this.#run.roots.areMissing = false
    return false
  }

  /** A 2026 agent announces no change, so it is asked at each request. That is done only where the answer has an effect. */
  haveEffect(): boolean {
    const { connections } = this.#engine.settings.current
    if (this.#isNeverAsked()) return false
    if (this.#couldNarrow()) return true
    this.#run.roots.areMissing = false
    return !this.#run.hasProjectByFolder && connections.some(({ sharing }) => sharing !== 'shared')
  }

  /** For a 2025 agent. Resolves once the roots are known, or the time is up. */
  async refresh(ask: Ask): Promise<void> {
    await this.#inTime(this.fetch(ask))
    if (this.#answeredVersion === this.#version) return
    this.#unansweredVersion = this.#version
    this.take(undefined)
  }

  /** The same without a wait, and nothing follows if no answer comes. */
  async fetch(ask: Ask): Promise<void> {
    const version = this.#version
    const roots = await this.#ask(ask)
    if (!roots || this.#answeredVersion === this.#version) return
    if (version !== this.#version) return this.fetch(ask)
    this.#answeredVersion = version
    this.take(roots)
  }

  /** For a 2026 agent. Undefined if it gives none in time. */
  read(ask: Ask): Promise<Root[] | undefined> {
    return this.#inTime(this.#ask(ask))
  }

  take(roots: Root[] | undefined): void {
    if (roots) this.#engine.runs.setRoots(this.#run, roots)
    else this.#run.roots.areMissing = this.#couldNarrow()
  }

  /** A remote agent's roots name another computer's folders. A server here would serve its own of the same name. */
  #isNeverAsked(): boolean {
    return this.#run.signal.aborted || this.#run.isRemote
  }

  #couldNarrow(): boolean {
    return (!this.#run.hasProjectByFolder && this.#engine.settings.current.projects.length > 0) || this.#hasFollower()
  }

  #hasFollower(): boolean {
    const { settings, access } = this.#engine
    const { endpoint } = this.#run
    return settings.current.connections.some(
      (connection) =>
        followsAgent(connection) &&
        (endpoint === null || connection.slug === endpoint) &&
        access.reaches(this.#run, connection),
    )
  }

  async #ask(ask: Ask): Promise<Root[] | undefined> {
    const withdrawn = new AbortController()
    const timer = setTimeout(() => withdrawn.abort(), LATE_ANSWER_MS).unref()
    const answer = await ask('roots/list', {}, { signal: withdrawn.signal }).catch(() => undefined)
    clearTimeout(timer)
    return RootList.safeParse(answer).data?.roots
  }

  #inTime<Value>(asking: Promise<Value>): Promise<Value | undefined> {
    return Promise.race([asking, delay(this.#engine.limits.rootsMs, undefined, { ref: false })])
  }
}
