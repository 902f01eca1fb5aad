// Opens bundles, and turns them into connections: a new one, an update of one, or one with other settings.
import type { BundleProgress, BundleValues, OpenedBundle } from '#shared/bundle.ts'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import type { Health, Sharing } from '#shared/connection.ts'
import { Failure } from '#shared/errors.ts'
import { freeName, takenNames } from '#shared/free-name.ts'
import { NEW_SANDBOX, type Sandbox } from '#shared/sandbox.ts'
import type { Log } from '../../storage/log.ts'
import type { Bundle, Connection } from '../../storage/records.ts'
import type { Settings } from '../../storage/settings.ts'
import type { Trace } from '../../storage/trace/trace.ts'
import type { Vault } from '../../storage/vault.ts'
import { untilAborted } from '../../until-aborted.ts'
import type { Connections } from '../connections.ts'
import { checkedSandbox } from '../sandbox-check.ts'
import { type Bundled, Secrets } from '../vault-entry.ts'
import { transportOf } from './command.ts'
import { BundleFolders, hasFiles } from './folders.ts'
import type { Source, Work } from './receive.ts'
import { carriedOver, fill, isOfAnotherMaker, withChosenPaths } from './settings.ts'
import { startInWords } from './start-in-words.ts'
import type { Unpacked } from './unpack.ts'

/** A window may close with a bundle open. One more than this closes the oldest. */
const OPEN_AT_ONCE = 16

interface Parts extends Pick<Work, 'host' | 'limits' | 'fetch'> {
  settings: Settings
  vault: Vault
  trace: Trace
  log: Log
  closing: AbortSignal
  connections: Connections
  pool: { test(id: string): Promise<Health> }
  sandboxes: { check(): Promise<{ reason: string; advice: string } | null> }
  missingRuntime(host: Work['host'], limits: Work['limits'], unpacked: Unpacked): Promise<string | null>
}

interface Opening {
  ending: AbortController
  folder: ReturnType<BundleFolders['hold']>
  progress: BundleProgress | null
  unpacked: Promise<Unpacked>
}

interface Choices {
  /** Of an open bundle. Without it, only the settings of the connection change. */
  ticket?: string
  /** Without it, a new connection is made. */
  id?: string
  name?: string
  values: BundleValues
  /** Left out, a new connection gets the narrowest sandbox, and a saved one keeps what it has. */
  sandbox?: Sandbox | null
  private?: boolean
  sharing?: Sharing
  cwd?: string
}

/** A checked change that is not yet saved. */
export interface BundlePlan extends Bundled {
  draft: ConnectionDraft
  before: Connection | undefined
}

export class Bundles {
  readonly #parts: Parts
  readonly #folders: BundleFolders
  readonly #open = new Map<string, Opening>()
  /** By connection. */
  readonly #updates = new Map<string, Promise<unknown>>()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#folders = new BundleFolders(parts)
  }

  async open(ticket: string, source: Source): Promise<OpenedBundle> {
    if (this.#open.has(ticket)) throw new Failure('conflict', 'This bundle is open already.')
    const [oldest] = this.#open.keys()
    if (oldest !== undefined && this.#open.size >= OPEN_AT_ONCE) void this.discard(oldest)
    const [ending, folder] = [new AbortController(), this.#folders.hold()]
    const work: Work = { ...this.#parts, signal: ending.signal, report: (progress) => (opening.progress = progress) }
    const unpacked = import('./unpack.ts').then(({ unpackBundle }) => unpackBundle(source, folder.path, work))
    const opening: Opening = { ending, folder, progress: null, unpacked }
    this.#open.set(ticket, opening)
    try {
      const opened = await this.#describe(await unpacked)
      ending.signal.throwIfAborted()
      return opened
    } catch (error) {
      await this.discard(ticket)
      throw error
    } finally {
      opening.progress = null
    }
  }

  progress(ticket: string): BundleProgress | null {
    return this.#open.get(ticket)?.progress ?? null
  }

  async discard(ticket: string): Promise<void> {
    const opening = this.#open.get(ticket)
    if (!opening) return
    opening.ending.abort(new Failure('cancelled', 'The bundle was closed.'))
    await opening.unpacked.catch(() => {})
    await opening.folder[Symbol.asyncDispose]()
    this.#open.delete(ticket)
  }

  /** Resolves once the files of removed connections are gone. */
  deleted(): Promise<void> {
    return this.#folders.deleted()
  }

  settingsOf(id: string) {
    const connection = this.#parts.connections.find(id)
    const bundle = this.#bundleOf(connection)
    return { about: bundle.about, fields: bundle.fields, filesMissing: !hasFiles(bundle, this.#parts.host.places) }
  }

  /** Checks everything, and changes nothing. */
  async plan({ ticket, id, values, cwd, ...choices }: Choices): Promise<BundlePlan> {
    const { host, connections, vault } = this.#parts
    const offered = ticket === undefined ? undefined : (await this.#unpacked(ticket)).bundle
    if (id !== undefined && connections.find(id).secrets) await vault.open()
    const before = id === undefined ? undefined : connections.find(id)
    const old = before && this.#bundleOf(before)
    const next = offered ?? old
    if (!next) throw new Failure('invalid', 'Open a bundle first.')
    if (old && old.about.name !== next.about.name)
      throw new Failure(
        'conflict',
        `${before.name} was made from ${old.about.title}. This is another bundle, ${next.about.title}, so it needs a name of its own.`,
      )
    const { sandbox: wanted = before ? (before.sandbox ?? null) : NEW_SANDBOX } = choices
    const { fields, secrets: settings } = fill(
      old && offered ? { ...offered, fields: carriedOver(old, offered) } : next,
      this.#savedSecrets(before),
      values,
      { ...host, cwd, confined: wanted !== null, hasNewMaker: old !== undefined && isOfAnotherMaker(old, next) },
    )
    const bundle = { ...next, fields }
    const sandbox =
      wanted && withChosenPaths(checkedSandbox(wanted, host, before?.sandbox), before?.sandbox && old, bundle)
    const name = choices.name ?? before?.name ?? bundle.about.title
    const draft = { ...choices, id: before?.id, name, sandbox, ...transportOf(bundle, settings, host.home) }
    connections.check(draft)
    const problem = sandbox && offered && (await this.#sandboxProblem())
    if (problem) throw new Failure('failed', problem, { fields: { sandbox: problem } })
    return { draft, bundle, settings, before }
  }

  /** A new version is started once, and the old one comes back if that fails. Anything else is only saved. */
  async apply(plan: BundlePlan): Promise<Connection> {
    const { connections, trace } = this.#parts
    const { draft, bundle, before } = plan
    if (!before?.bundle) {
      const connection = await connections.save(draft, {}, plan)
      const { about, sha256 } = bundle
      const summary = `Installed the bundle ${about.title} ${about.version}`
      trace.note({ kind: 'settings', summary, connection, detail: { ...about, sha256 } })
      return connection
    }
    const now = connections.find(before.id)
    const startOf = (one: Connection) => JSON.stringify([one.name, one.bundle, one.sandbox, one.secrets])
    if (this.#updates.has(before.id) || startOf(now) !== startOf(before))
      throw new Failure('conflict', `${before.name} was changed meanwhile, so nothing was done. Try again.`)
    if (before.bundle.folder === bundle.folder) return connections.save(draft, {}, plan)
    const updating = this.#update(plan, now, before.bundle).finally(() => this.#updates.delete(before.id))
    this.#updates.set(before.id, updating)
    return updating
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#updates.values())
    await Promise.all([...this.#open.keys()].map((ticket) => this.discard(ticket)))
    await this.deleted()
  }

  async #update(plan: BundlePlan, before: Connection, old: Bundle): Promise<Connection> {
    const { host, connections, pool, trace, closing } = this.#parts
    await using _oldFiles = this.#folders.hold(old.folder)
    await using _newFiles = this.#folders.hold(plan.bundle.folder)
    const settings = this.#savedSecrets(before)
    // Without its files or its secrets, there is no working version to go back to.
    const back = hasFiles(old, host.places) && (await connections.draftOf(before.id).catch(() => false as const))
    const connection = await connections.save(plan.draft, {}, plan)
    const { about, sha256 } = plan.bundle
    const cause = await untilAborted(pool.test(before.id), closing).then(
      ({ status, message }) => (status === 'error' || status === 'offline' ? (message ?? '') : null),
      () => 'Patchbay stopped meanwhile.',
    )
    if (back && cause !== null) {
      await connections.save({ ...back, sandbox: back.sandbox ?? null }, {}, { bundle: old, settings })
      const summary = `Version ${about.version} of ${before.name} did not start, so ${old.about.version} stays`
      trace.note({ kind: 'settings', summary, connection })
      throw new Failure('failed', `${summary}. ${cause}`)
    }
    const summary = `Updated the bundle ${about.title} from ${old.about.version} to ${about.version}`
    trace.note({ kind: 'settings', summary, connection, detail: { ...about, sha256 } })
    return connection
  }

  async #describe(unpacked: Unpacked): Promise<OpenedBundle> {
    const { file, tools, unpackedBytes, bundle } = unpacked
    const { about, sha256, fields, start } = bundle
    const [missing, { updateWarnings }] = await Promise.all([
      this.#parts.missingRuntime(this.#parts.host, this.#parts.limits, unpacked),
      import('./warnings.ts'),
    ])
    const { connections } = this.#parts.settings.current
    const installed = connections.flatMap((connection) => {
      if (connection.bundle?.about.name !== about.name) return []
      const [{ id, name }, old] = [connection, this.#bundleOf(connection)]
      const warnings = updateWarnings(old, bundle)
      return { id, name, version: old.about.version, warnings, fields: carriedOver(old, bundle) }
    })
    const runs = startInWords(start)
    const suggestedName = freeName(about.title.slice(0, 90), new Set(takenNames(connections)))
    return {
      file,
      sha256,
      unpackedBytes,
      about,
      tools,
      runs,
      fields,
      suggestedName,
      missing,
      installed,
    }
  }

  async #sandboxProblem(): Promise<string | null> {
    const problem = await this.#parts.sandboxes.check()
    return problem && `${problem.reason} ${problem.advice}`
  }

  #unpacked(ticket: string): Promise<Unpacked> {
    const opening = this.#open.get(ticket)
    if (opening && !opening.ending.signal.aborted) return opening.unpacked
    throw new Failure('not_found', 'This bundle is no longer open. Open its file again.')
  }

  /** A secret that the vault has lost is asked for again. */
  #bundleOf({ name, bundle, secrets }: Connection): Bundle {
    if (!bundle) throw new Failure('invalid', `${name} was not installed from a bundle.`)
    const { vault } = this.#parts
    const isLost = secrets !== undefined && (vault.isOpen ? vault.get(secrets) === undefined : !vault.exists)
    return isLost ? { ...bundle, fields: bundle.fields.map((field) => ({ ...field, inVault: false })) } : bundle
  }

  #savedSecrets(connection: Connection | undefined): Bundled['settings'] {
    const entry = connection?.secrets && this.#parts.vault.get(connection.secrets)
    return Secrets.safeParse(entry).data?.settings ?? []
  }
}
