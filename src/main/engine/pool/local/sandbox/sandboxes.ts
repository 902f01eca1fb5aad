// The sandboxes of all connections: whether one can be had, each one's private home and proxy, and what it blocked.
import { createHash } from 'node:crypto'
import { existsSync, mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '#shared/errors.ts'
import type { BlockedAccess } from '#shared/sandbox.ts'
import { isJsonObject, type JsonObject } from '#shared/tool.ts'
import { Notifier } from '../../../notifier.ts'
import type { Log } from '../../../storage/log.ts'
import type { Connection } from '../../../storage/records.ts'
import { ServerError } from '../../server-error.ts'
import type { LoginPath } from '../login-path.ts'
import type { Launch } from '../started-tree.ts'
import { ConnectionSandbox, type SandboxParts } from './connection-sandbox.ts'
import { registryFor } from './npm-mirror.ts'
import { failedTrial, problemOfSystem, type SandboxProblem } from './support.ts'

interface Parts extends Omit<SandboxParts, 'onBlocked'> {
  log: Log
  /** The config files of the person's agents. */
  agentFiles(): string[]
}

/** Repeats of what was blocked are announced this much later, together. */
const ANNOUNCE_MS = 250

function notStarted({ reason, advice }: SandboxProblem): ServerError {
  return new ServerError(`It is set to run in a sandbox, so it was not started. ${reason} ${advice}`)
}

export class Sandboxes {
  readonly changed = new Notifier()
  readonly #parts: Parts
  readonly #byId = new Map<string, ConnectionSandbox>()
  readonly #unfollow: () => void
  #problem = problemOfSystem()
  #trial: Promise<SandboxProblem | null> | undefined
  #folder: string | undefined
  #announcing: NodeJS.Timeout | undefined
  #isClosed = false

  constructor(parts: Parts) {
    this.#parts = parts
    this.#unfollow = parts.settings.changed.on(({ before, after }) => {
      if (before.connections === after.connections) return
      for (const was of before.connections)
        this.#byId.get(was.id)?.follow(after.connections.find(({ id }) => id === was.id))
    })
  }

  /** Why no sandbox can be had here, as last found. The first call starts a trial, and `changed` tells its result. */
  problem(): SandboxProblem | null {
    if (!this.#trial) void this.check()
    return this.#problem
  }

  /** Tries again now, unless a sandbox has worked. */
  check(): Promise<SandboxProblem | null> {
    if (this.#trial && !this.#problem) return this.#trial
    return (this.#trial = this.#try().then((problem) => {
      const isNew = problem?.reason !== this.#problem?.reason
      this.#problem = problem
      if (isNew && !this.#isClosed) this.changed.notify()
      return problem
    }))
  }

  blocked(connectionId: string): BlockedAccess[] {
    return this.#byId.get(connectionId)?.blocked.list() ?? []
  }

  /** What to start for a connection. One that is set to be confined gets its sandbox, or this throws. */
  async confine(
    connection: Connection,
    launch: Launch,
    { project, loginPath, signal }: { project: string | null; loginPath: LoginPath; signal: AbortSignal },
  ): Promise<Launch> {
    const { id, sandbox, origin } = connection
    if (!sandbox) return launch
    const problem = await this.check()
    if (problem) throw notStarted(problem)
    const [library, registry] = await Promise.all([
      import('./confine.ts'),
      registryFor(launch, this.#parts.host, loginPath),
    ])
    signal.throwIfAborted()
    const places = { privateHome: this.#homeOf(id), sharedFolder: this.#sharedFolder() }
    const work = { project: origin?.project ?? project, isProjectEntry: origin !== undefined }
    const given = { ...places, ...work, launch, sandbox, agentFiles: this.#parts.agentFiles() }
    return this.#sandboxOf(connection).confine(library, given, registry)
  }

  /** What would stop every start of this connection, as far as is known. */
  errorOf({ sandbox }: Connection): ServerError | null {
    const problem = sandbox && this.problem()
    return problem ? notStarted(problem) : null
  }

  /** A tool's error may name a file that the sandbox kept from it. */
  readToolError(connectionId: string, { content }: JsonObject): void {
    const [first] = Array.isArray(content) ? content : []
    if (isJsonObject(first) && typeof first.text === 'string') this.#byId.get(connectionId)?.readError(first.text)
  }

  /** Deletes the private home of a connection that is gone, once its servers have ended. */
  async remove(id: string): Promise<void> {
    await this.#byId.get(id)?.close()
    this.#byId.delete(id)
    await rm(this.#homeOf(id), { recursive: true, force: true, maxRetries: 2 }).catch((error: unknown) =>
      this.#parts.log.error('The private home of a removed connection could not be deleted', error),
    )
  }

  async close(): Promise<void> {
    this.#isClosed = true
    this.#unfollow()
    clearTimeout(this.#announcing)
    await Promise.all([this.#trial, ...[...this.#byId.values()].map((sandbox) => sandbox.close())])
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true })
  }

  async #try(): Promise<SandboxProblem | null> {
    try {
      return problemOfSystem() ?? (await (await import('./confine.ts')).trial(this.#parts.host, this.#sharedFolder()))
    } catch (error) {
      return failedTrial(messageOf(error))
    }
  }

  #sandboxOf(connection: Connection): ConnectionSandbox {
    const onBlocked = (): void => {
      this.#announcing ??= setTimeout(() => {
        this.#announcing = undefined
        this.changed.notify()
      }, ANNOUNCE_MS).unref()
    }
    const sandbox = this.#byId.get(connection.id) ?? new ConnectionSandbox({ ...this.#parts, onBlocked }, connection)
    this.#byId.set(connection.id, sandbox)
    return sandbox
  }

  /** An id from a backup may be any text. */
  #homeOf(id: string): string {
    return join(this.#parts.host.places.sandboxes, createHash('sha256').update(id).digest('hex').slice(0, 16))
  }

  /** For the proxies' sockets, whose paths must be short and plain. No sandbox sees more of it than its own. */
  #sharedFolder(): string {
    if (this.#isClosed) throw new ServerError('Patchbay is quitting.', { kind: 'temporary' })
    if (!this.#folder || !existsSync(this.#folder)) this.#folder = mkdtempSync('/tmp/patchbay-sandboxes-')
    return this.#folder
  }
}
