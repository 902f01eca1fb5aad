// Saves and removes connections: the settings file gets everything but the secrets, and the vault gets those.
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { ConnectionDraft, DraftTransport, ValueMark } from '#shared/connection-draft.ts'
import { Failure } from '#shared/errors.ts'
import { takenNames } from '#shared/free-name.ts'
import type { Sandbox } from '#shared/sandbox.ts'
import { MASK } from '#shared/trace.ts'
import type { Host } from '../host.ts'
import type { Endpoint, SignIns } from '../oauth/sign-ins.ts'
import type { Redactor } from '../safety/redactor.ts'
import type { Log } from '../storage/log.ts'
import { Connection, type Transport } from '../storage/records.ts'
import type { Settings } from '../storage/settings.ts'
import type { Trace } from '../storage/trace/trace.ts'
import type { Vault } from '../storage/vault.ts'
import type { Pins } from '../tools/pins.ts'
import { draftProblems, keepsSaved, tidyDraft } from './draft-check.ts'
import { valuesIn } from './draft-parts.ts'
import { endpointOf } from './endpoint-of.ts'
import { withSavedExceptions } from './exceptions.ts'
import { judgedTransport, marksOf, withMarks } from './marks.ts'
import { followVault, maskedByWordAlone, secretStrings } from './masking.ts'
import { findConnection } from './names.ts'
import { newCommands } from './new-commands.ts'
import { noteSandbox } from './sandbox-change.ts'
import { givenTo, sandboxAfter } from './sandbox-check.ts'
import {
  isEmpty,
  joinTransport,
  knownSecrets,
  NO_SECRETS,
  Secrets,
  type Split,
  splitDraft,
  withSavedValues,
  withWordsUncovered,
} from './secrets.ts'
import { slugFor } from './slug.ts'
import type { Bundled } from './vault-entry.ts'

interface Parts {
  host: Host
  settings: Settings
  vault: Vault
  redactor: Redactor
  log: Log
  trace: Trace
  signIns: SignIns
  pins: Pins
}

type Initial = Partial<Pick<Connection, 'enabled' | 'everyone' | 'origin'>>

/** A sign-in belongs to one address, one method, one OAuth client, and the issuer and parameters that it was made with. */
function signInScope(split: Split): unknown {
  const transport = joinTransport(split)
  if (transport.kind !== 'http') return null
  const { url, auth } = transport
  return auth?.kind === 'oauth' ? [url, auth.kind, auth.clientId, auth.issuer, auth.params] : [url, auth]
}

function readableIn(transport: Transport): string[] {
  if (transport.kind === 'folder') return []
  const [words, values] =
    transport.kind === 'stdio' ? [transport.args, transport.env] : [[transport.url], transport.headers]
  return [...words, ...values.flatMap(({ plain }) => plain ?? [])]
}

export class Connections {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
    followVault(parts)
    const stop = parts.vault.changed.on(() => {
      if (!parts.vault.isOpen) return
      stop()
      // Not at once: the change may be the first half of a save.
      queueMicrotask(() => this.#uncoverCommonWords())
    })
  }

  find(nameOrSlugOrId: string): Connection {
    return findConnection(this.#parts.settings.current.connections, nameOrSlugOrId)
  }

  /** `byPerson`: the draft comes from the window, and not from a command. */
  check(draft: ConnectionDraft, byPerson = false): { commands: string[]; endsSignIn?: true; sandbox?: Sandbox } {
    const { tidy, saved } = this.#checked(draft)
    const isNew = newCommands(tidy.transport, saved?.transport).length > 0
    const commands = isNew ? newCommands(judgedTransport(tidy, byPerson), undefined) : []
    const sandbox = givenTo(tidy, this.#parts.host)
    return {
      commands,
      ...(sandbox && { sandbox }),
      ...(saved && this.#endsSignIn(tidy, saved) && { endsSignIn: true }),
    }
  }

  /** For a form, whose draft may be unfinished. A saved value is never shown, only whether it is masked. */
  marks(given: ConnectionDraft): ValueMark[] {
    const draft = withMarks(given, given.marks ?? {})
    const { settings, vault } = this.#parts
    const saved = settings.current.connections.find(({ id }) => id === draft.id)
    const secrets = saved && vault.isOpen ? this.#secretsOf(saved) : undefined
    const marks = marksOf({ plainParts: saved?.plainParts, ...draft })
    if (!saved || !secrets) return marks
    const typed = valuesIn(draft.transport)
    const whole = withSavedValues(draft.transport, { ...saved, secrets })
    const ofValues = marksOf({ name: '', transport: { kind: 'stdio', command: '', args: [], env: whole } })
    return [
      ...marks.slice(0, marks.length - whole.length),
      ...ofValues.map((mark, at) => (keepsSaved(typed[at] ?? { name: '' }) ? { ...mark, shown: MASK } : mark)),
    ]
  }

  /** Saves only, and starts nothing. */
  async save(draft: ConnectionDraft, initial: Initial = {}, bundled?: Bundled): Promise<Connection> {
    const { tidy, saved } = this.#checked(draft)
    if (saved?.secrets || bundled?.settings.length || !isEmpty(splitDraft(tidy).secrets)) await this.#parts.vault.open()
    // Other saves may have ended while the vault opened. From here on nothing waits, so none can come between.
    return this.#write(draft, initial, bundled)
  }

  async remove(id: string): Promise<void> {
    const { settings, vault, redactor, signIns, pins, trace } = this.#parts
    const connection = this.find(id)
    // A vault that stays locked must not keep the person from removing a connection.
    if (connection.secrets) await vault.open().catch(() => {})
    const released = maskedByWordAlone((vault.isOpen && this.#secretsOf(connection)) || NO_SECRETS)
    settings.change((data) => {
      data.connections = data.connections.filter((other) => other.id !== connection.id)
      data.approvals = data.approvals.filter(
        ({ connectionId, flowFrom }) => ![connectionId, flowFrom].includes(connection.id),
      )
      for (const { switches } of [...data.agents, ...data.projects]) delete switches[connection.id]
      for (const { toolSwitches = {} } of data.agents) delete toolSwitches[connection.id]
      for (const switches of data.projects.flatMap(({ agents = {} }) => Object.values(agents)))
        delete switches[connection.id]
    })
    trace.note({ kind: 'settings', summary: `Removed the connection ${connection.name}`, connection })
    this.#dropUnusedSecrets(connection.id)
    redactor.forget((former) => released.includes(former))
    signIns.forget(connection.id)
    pins.forget(connection.id)
  }

  async endpoint(id: string): Promise<Endpoint> {
    const { connection, transport } = await this.#whole(id)
    if (transport.kind !== 'http') throw new Failure('invalid', `${connection.name} is local, and has no sign-in.`)
    return endpointOf(connection, transport)
  }

  /** With its secrets: never for the window. */
  async draftOf(id: string): Promise<ConnectionDraft> {
    const { connection, transport } = await this.#whole(id)
    const { name, service, sharing, followsAgent, plainParts, sandbox } = connection
    const secrets = knownSecrets(this.#secretsOf(connection) ?? NO_SECRETS)
    return {
      id: connection.id,
      name,
      ...(service && { service }),
      transport,
      sharing,
      ...(followsAgent !== undefined && { followsAgent }),
      ...(secrets.length > 0 && { secrets }),
      ...(plainParts && { plainParts }),
      ...(sandbox && { sandbox }),
    }
  }

  async #whole(id: string): Promise<{ connection: Connection; transport: DraftTransport }> {
    if (this.find(id).secrets) await this.#parts.vault.open()
    const connection = this.find(id)
    const secrets = this.#secretsOf(connection)
    if (secrets) return { connection, transport: joinTransport({ transport: connection.transport, secrets }) }
    throw new Failure('not_found', `The saved secrets of ${connection.name} are gone. Edit it, and enter them again.`)
  }

  /** Undefined when the entry is lost, as after a vault was set aside. */
  #secretsOf({ secrets }: Connection): Secrets | undefined {
    return secrets ? Secrets.safeParse(this.#parts.vault.get(secrets)).data : NO_SECRETS
  }

  #endsSignIn(edit: ConnectionDraft, saved: Connection): boolean {
    const { signIns, vault } = this.#parts
    if (!['signed_in', 'needs_scope'].includes(signIns.view(saved).state)) return false
    const before = { ...saved, secrets: (vault.isOpen && this.#secretsOf(saved)) || NO_SECRETS }
    return !isDeepStrictEqual(signInScope(before), signInScope(splitDraft(edit, before)))
  }

  #checked(draft: ConnectionDraft): { tidy: ConnectionDraft; saved: Connection | undefined } {
    const { host, settings, vault } = this.#parts
    const all = settings.current.connections
    const saved = all.find(({ id }) => id === draft.id)
    if (draft.id !== undefined && !saved) throw new Failure('not_found', 'This connection has been removed.')
    const given = tidyDraft({ plainParts: saved?.plainParts, ...withMarks(draft, draft.marks ?? {}) }, host.home)
    const tidy = { ...given, transport: withSavedExceptions(given.transport, saved?.transport) }
    const lost = saved && vault.isOpen && !this.#secretsOf(saved)
    // A name that it has already is never held against it.
    const others = tidy.name === saved?.name ? [] : all.filter((other) => other !== saved)
    const fields = draftProblems(tidy, lost ? undefined : saved?.transport, others)
    const messages = new Set(Object.values(fields))
    if (messages.size > 0) throw new Failure('invalid', [...messages].join(' '), { fields })
    return { tidy: { ...tidy, sandbox: sandboxAfter(tidy, saved?.sandbox, host) }, saved }
  }

  #write(draft: ConnectionDraft, initial: Initial, bundled: Bundled | undefined): Connection {
    const { settings, redactor, signIns, pins, trace } = this.#parts
    const { tidy, saved } = this.#checked(draft)
    const id = saved?.id ?? randomUUID()
    const before: Split | undefined = saved && { ...saved, secrets: this.#secretsOf(saved) ?? NO_SECRETS }
    const after = splitDraft(tidy, before)
    const ofBundle = bundled?.settings ?? before?.secrets.settings
    if (ofBundle?.length) after.secrets = { ...after.secrets, settings: ofBundle }
    const record = {
      ...(saved ?? initial),
      id,
      slug: saved?.slug ?? slugFor(tidy.name, new Set(takenNames(settings.current.connections))),
      name: tidy.name,
      service: tidy.service ?? saved?.service,
      sharing: tidy.sharing ?? saved?.sharing,
      followsAgent: tidy.followsAgent ?? saved?.followsAgent,
      private: draft.private ?? saved?.private,
      sandbox: tidy.sandbox ?? undefined,
      bundle: bundled?.bundle ?? saved?.bundle,
    }
    const connection = this.#store(record, after, isDeepStrictEqual(after.secrets, before?.secrets))
    // What was secret and is now plain stops being masked. A key that was replaced may still work, and stays masked.
    const readable = [...(after.plainParts ?? []), ...readableIn(after.transport)]
    redactor.forget((former) => readable.some((text) => text.includes(former)))

    trace.note({ kind: 'settings', summary: `${saved ? 'Edited' : 'Added'} the connection ${tidy.name}`, connection })
    if (!before) return connection
    noteSandbox(trace, connection, saved?.sandbox)
    if (!isDeepStrictEqual(signInScope(before), signInScope(after))) signIns.forget(id)
    if (!isDeepStrictEqual(before.transport, after.transport)) pins.rememberEra(id, null)
    return connection
  }

  #store(record: Partial<Connection> & { id: string }, split: Split, keepsEntry: boolean): Connection {
    const { settings, vault } = this.#parts
    const { id } = record
    const { transport, secrets, plainParts } = split
    const keptKey = keepsEntry ? record.secrets : undefined
    const key = isEmpty(secrets) ? undefined : (keptKey ?? `connection/${id}/${randomUUID()}`)
    const connection = Connection.parse({ ...record, transport, plainParts, secrets: key })
    // The new entry is written first and the old one dropped last, so a crash at any point leaves a matching pair.
    if (key && !keptKey) vault.change({ put: [{ key, value: secrets, secrets: secretStrings(secrets) }] })
    try {
      settings.change(({ connections }) => {
        const index = connections.findIndex((other) => other.id === id)
        connections[index < 0 ? connections.length : index] = connection
      })
    } finally {
      if (key ?? record.secrets) this.#dropUnusedSecrets(id)
    }
    return connection
  }

  /** Format 1 masked the password `postgres` in the package's name too. The command itself stays as it is. */
  #uncoverCommonWords(): void {
    for (const connection of this.#parts.settings.current.connections) {
      const secrets = this.#secretsOf(connection)
      const split = secrets && withWordsUncovered({ ...connection, secrets })
      try {
        if (split) this.#store(connection, split, false)
      } catch (error) {
        this.#parts.log.error(`The masks in ${connection.name} could not be narrowed.`, error)
      }
    }
  }

  /** If the vault is shut or the disk refuses, this is tried again when the vault next changes. */
  #dropUnusedSecrets(id: string): void {
    const { settings, vault } = this.#parts
    if (!vault.exists) return
    try {
      const used = settings.current.connections.find((connection) => connection.id === id)?.secrets
      const remove = vault.keys(`connection/${id}/`).filter((key) => key !== used)
      if (remove.length > 0) vault.change({ remove })
    } catch {
      const stop = vault.changed.on(() => {
        stop()
        // Not at once: the change may be the first half of a save of this same connection.
        queueMicrotask(() => this.#dropUnusedSecrets(id))
      })
    }
  }
}
