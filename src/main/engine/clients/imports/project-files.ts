// Offers a project's own servers to the runs in it, once the person has trusted each exact entry.
import { basename, join, resolve } from 'node:path'
import type { ProjectServers } from '#shared/contract/clients.ts'
import { Failure, messageOf } from '#shared/errors.ts'
import { sameOrigin } from '#shared/exceptions.ts'
import { freeName, takenNames } from '#shared/free-name.ts'
import type { SettingsPrompt } from '#shared/prompt.ts'
import { isContainerEngine, NEW_SANDBOX } from '#shared/sandbox.ts'
import type { Agents } from '../../agents/agents.ts'
import { ProjectNesting } from '../../agents/project-nesting.ts'
import type { Connection } from '../../storage/records.ts'
import { watchFiles } from '../files/watch-files.ts'
import type { Run, Runs } from '../../agents/runs.ts'
import type { Connections } from '../../connections/connections.ts'
import { withHttpWord } from '../../connections/exceptions.ts'
import type { Pins } from '../../tools/pins.ts'
import type { Pool } from '../../pool/pool.ts'
import type { Host } from '../../host.ts'
import { Notifier } from '../../notifier.ts'
import type { Log } from '../../storage/log.ts'
import type { Settings } from '../../storage/settings.ts'
import type { Trace } from '../../storage/trace/trace.ts'
import { isPatchbay } from './plan.ts'
import { type ProjectEntry, type ProjectContent, projectFilesIn, readProject } from './project-entries.ts'
import { missingIn, serverOf } from './server.ts'
import { secretsOf } from './shown.ts'
import type { ServerTransport } from './transport.ts'

/** So that a file with a hundred servers does not flood the queue of prompts. */
const MOST_PROMPTS_A_PROJECT = 8

interface Parts {
  host: Host
  settings: Settings
  log: Log
  trace: Trace
  pins: Pins
  connections: Connections
  pool: Pool
  agents: Agents
  runs: Runs
  prompts: { confirm(prompt: Pick<SettingsPrompt, 'summary' | 'details'>, signal: AbortSignal): Promise<boolean> }
}

interface Watched extends ProjectContent {
  stop(): void
  /** The open prompts, by the hash of their entry. */
  asking: Map<string, AbortController>
}

/** Trusting an entry allows plain HTTP only if the entry as it was shown had that warning, and no variable hid it. */
function asTrusted(transport: ServerTransport & { kind: 'http' }, shown: ServerTransport) {
  const headers = transport.headers.map((header) => ({ ...header, asTyped: true }))
  const wasWarned = shown.kind === 'http' && sameOrigin(shown.url, transport.url)
  // A changed entry keeps none of the exceptions of the earlier one, since the prompt did not show them.
  const { auth: given, certificate = { cert: '', key: '' } } = transport
  const auth = given?.kind === 'oauth' ? { issuer: '', redirectUri: '', params: {}, ...given } : given
  return withHttpWord({ transport: { ...transport, headers, auth, certificate, allowHttp: false } }, wasWarned)
}

export class ProjectFiles {
  readonly changed = new Notifier()
  readonly #parts: Parts
  readonly #nesting: ProjectNesting
  /** Only projects with a live run are watched. */
  readonly #watched = new Map<string, Watched>()
  /** Entries that were declined, or are being saved. They are not asked about again while this engine runs. */
  readonly #answered = new Set<string>()
  readonly #failures = new Map<string, string>()
  readonly #stopListening: (() => void)[]
  #trusting: Promise<unknown> = Promise.resolve()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#nesting = new ProjectNesting(parts)
    const follow = () => this.#followRuns()
    this.#stopListening = [parts.runs.started.on(follow), parts.runs.changed.on(follow)]
  }

  offers({ origin }: Connection, run: Run): boolean {
    if (!origin || !this.#projectsOf(run).includes(origin.project)) return false
    const projectEntry = this.#watched.get(origin.project)?.projectEntries.find(({ hash }) => hash === origin.hash)
    return projectEntry !== undefined && this.#isFor(projectEntry, run)
  }

  view(project: string): ProjectServers {
    const { projectEntries, skipped } = readProject(project, this.#parts.host)
    const entries = projectEntries.map((projectEntry) => {
      const { server, hash, details } = projectEntry
      const connection = this.#connectionOf(project, projectEntry)
      const state = !connection ? 'new' : connection.origin?.hash === hash ? 'trusted' : 'changed'
      return {
        name: server.name,
        hash,
        state,
        details,
        asks: server.asks,
        canBeConfined: server.transport.kind === 'stdio' && !isContainerEngine(server.transport.command),
        connectionId: connection?.id ?? null,
      } as const
    })
    const failed = projectEntries.flatMap(({ server, file, hash }) => {
      const reason = this.#failures.get(hash)
      return reason ? [{ name: server.name, file, reason }] : []
    })
    const gone = this.#parts.settings.current.connections
      .filter(({ id, origin }) => origin?.project === project && !entries.some((entry) => entry.connectionId === id))
      .map(({ id, name }) => ({ connectionId: id, name }))
    return { entries, skipped: [...skipped, ...failed], gone }
  }

  /** Saves the entry as a connection, and starts it to learn its tools. One at a time, so none is saved twice. */
  async trust(project: string, hash: string, answers: Record<string, string> = {}, confine = false): Promise<string> {
    const saving = this.#trusting.then(() => this.#save(project, hash, answers, confine))
    this.#trusting = saving.catch(() => {})
    const { id } = await saving
    // If the entry is edited, trusted and then edited back, it must ask again.
    this.#answered.delete(hash)
    this.#failures.delete(hash)
    this.#reread(project)
    this.#parts.pool.connectSoon(id)
    return id
  }

  close(): void {
    for (const stop of this.#stopListening) stop()
    for (const project of this.#watched.keys()) this.#unwatch(project)
  }

  async #save(project: string, hash: string, answers: Record<string, string>, confine: boolean): Promise<Connection> {
    const { host, settings, connections, pins, trace } = this.#parts
    const projectEntry = readProject(project, host).projectEntries.find((each) => each.hash === hash)
    if (!projectEntry) throw new Failure('conflict', 'The entry was edited after it was shown, so it was not trusted.')
    const earlier = this.#connectionOf(project, projectEntry)
    if (earlier?.origin?.hash === hash) return earlier

    const server = serverOf(projectEntry.entry, { ...projectEntry.context, answers })
    const missing = missingIn(server)
    if (missing) throw new Failure('invalid', `${server.name} ${missing}.`)
    if (isPatchbay(server)) throw new Failure('invalid', `${server.name} is Patchbay itself.`)
    const origin = { project, file: projectEntry.file, entry: projectEntry.entry.name, hash }
    const name = earlier?.name ?? freeName(server.name, takenNames(settings.current.connections), basename(project))
    const draft =
      server.transport.kind === 'stdio'
        ? {
            transport: { ...server.transport, cwd: resolve(project, server.transport.cwd ?? '') },
            sharing: 'project' as const,
            // The paths in a repository's own entry give it nothing.
            sandbox: confine && !earlier?.sandbox ? NEW_SANDBOX : undefined,
          }
        : asTrusted(server.transport, projectEntry.server.transport)
    const connection = await connections.save(
      { ...draft, id: earlier?.id, name, secrets: secretsOf(server) },
      { origin },
    )
    if (earlier) pins.forget(earlier.id)
    settings.change((data) => {
      const saved = data.connections.find(({ id }) => id === connection.id)
      if (!saved) return
      // The changed entry loses the old one's modes that run unasked and its approvals, and keeps its restrictions.
      const kept = saved.modes.filter(
        ({ tool, mode }) => mode !== 'read' && mode !== 'allow' && !server.toolsOff.includes(tool),
      )
      const modes = [...kept, ...server.toolsOff.map((tool) => ({ tool, mode: 'off' as const }))]
      Object.assign(saved, { origin, modes, reviewed: false })
      data.approvals = data.approvals.filter((approval) => approval.connectionId !== connection.id)
    })
    trace.note({
      kind: 'settings',
      summary: `Trusted "${server.name}" in ${join(project, projectEntry.file)}`,
      connection,
    })
    return connection
  }

  #connectionOf(project: string, { file, entry }: ProjectEntry): Connection | undefined {
    return this.#parts.settings.current.connections.find(
      ({ origin }) => origin?.project === project && origin.file === file && origin.entry === entry.name,
    )
  }

  /** A run in a repository inside a known project works in that project too, and gets the servers of both. */
  #projectsOf(run: Run): string[] {
    return run.projects.flatMap((project) => [project, ...this.#nesting.around(project).map(({ path }) => path)])
  }

  #isFor(projectEntry: ProjectEntry, run: Run): boolean {
    return !projectEntry.readers.includes(this.#parts.agents.get(run.agent)?.client ?? run.agent)
  }

  #followRuns(): void {
    const projects = new Set(this.#parts.runs.list().flatMap((run) => this.#projectsOf(run)))
    for (const project of this.#watched.keys()) if (!projects.has(project)) this.#unwatch(project)
    for (const project of projects) {
      if (this.#watched.has(project)) this.#ask(project)
      else {
        const stop = watchFiles(projectFilesIn(project), () => this.#reread(project))
        this.#watched.set(project, { projectEntries: [], skipped: [], asking: new Map(), stop })
        this.#reread(project)
      }
    }
  }

  #unwatch(project: string): void {
    const watched = this.#watched.get(project)
    this.#watched.delete(project)
    watched?.stop()
    for (const asking of watched?.asking.values() ?? []) asking.abort()
  }

  #reread(project: string): void {
    const watched = this.#watched.get(project)
    if (!watched) return this.changed.notify()
    const content = readProject(project, this.#parts.host)
    const hadAny = watched.projectEntries.length + watched.skipped.length > 0
    for (const { name, file, reason } of content.skipped) {
      if (watched.skipped.some((each) => each.name === name && each.reason === reason)) continue
      this.#parts.log.info(`Skipped "${name}" of ${join(project, file ?? '')}. ${reason}`)
    }
    Object.assign(watched, content)
    this.#ask(project)
    if (hadAny || content.projectEntries.length + content.skipped.length > 0) this.changed.notify()
  }

  /** Keeps a prompt open for each entry that a live run would be offered, and for no other. */
  #ask(project: string): void {
    const watched = this.#watched.get(project)
    if (!watched) return
    const runs = this.#parts.runs.list().filter((run) => this.#projectsOf(run).includes(project))
    const open = watched.projectEntries.filter(
      (projectEntry) =>
        !this.#answered.has(projectEntry.hash) &&
        this.#connectionOf(project, projectEntry)?.origin?.hash !== projectEntry.hash &&
        !missingIn(projectEntry.server) &&
        runs.some((run) => this.#isFor(projectEntry, run)),
    )
    for (const [hash, asking] of watched.asking) {
      if (open.some((projectEntry) => projectEntry.hash === hash)) continue
      watched.asking.delete(hash)
      asking.abort()
    }
    for (const projectEntry of open) {
      if (watched.asking.has(projectEntry.hash) || watched.asking.size >= MOST_PROMPTS_A_PROJECT) continue
      const asking = new AbortController()
      watched.asking.set(projectEntry.hash, asking)
      void this.#confirm(project, projectEntry, asking.signal)
    }
  }

  async #confirm(project: string, projectEntry: ProjectEntry, signal: AbortSignal): Promise<void> {
    const summary = this.#connectionOf(project, projectEntry)
      ? 'A server that you trusted has changed in its project file. Trust it as it is now?'
      : 'A project file defines a server. Trust it, and offer it to the agents in that project?'
    const details = [
      { label: 'Server', value: `${projectEntry.server.name}, in ${basename(project)}` },
      ...projectEntry.details,
    ]
    try {
      const accepted = await this.#parts.prompts.confirm({ summary, details }, signal)
      this.#answered.add(projectEntry.hash)
      if (accepted) await this.trust(project, projectEntry.hash)
    } catch (error) {
      if (error === signal.reason) return
      this.#failures.set(projectEntry.hash, messageOf(error))
      this.#parts.log.error(`"${projectEntry.server.name}" of ${project} could not be trusted.`, error)
    }
    this.#reread(project)
  }
}
