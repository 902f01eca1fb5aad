// Shows what an import would add, and then adds exactly what was shown. A plan's secrets never leave this process.
import { randomUUID } from 'node:crypto'
import type { ClientId } from '#shared/agent.ts'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import type { Health } from '#shared/connection.ts'
import type { ImportChoice, Imported, ImportPlan, ImportServer } from '#shared/contract/clients.ts'
import { Failure, messageOf } from '#shared/errors.ts'
import { suggestsPrivate } from '#shared/flow.ts'
import { freeName, takenNames } from '#shared/free-name.ts'
import type { Agents } from '../../agents/agents.ts'
import type { Connection } from '../../storage/records.ts'
import { CLIENTS } from '../table.ts'
import type { Connections } from '../../connections/connections.ts'
import { needsHttpWord, withHttpWord } from '../../connections/exceptions.ts'
import { marksOf, withMarks } from '../../connections/marks.ts'
import { sandboxOffer } from '../../connections/sandbox-advice.ts'
import { isEmpty, splitDraft } from '../../connections/secrets.ts'
import type { Host } from '../../host.ts'
import type { Pool } from '../../pool/pool.ts'
import type { Settings } from '../../storage/settings.ts'
import type { Vault } from '../../storage/vault.ts'
import type { Pins } from '../../tools/pins.ts'
import { draftOf } from './draft.ts'
import { existingConnectionOf, existingConnections, hintFor } from './existing.ts'
import { describeOutcome, outcomeOf } from './outcome.ts'
import { type Candidate, identityOf, planOf, sentence, serverIn, type Occurrence, skip } from './plan.ts'
import { missingIn, type Server } from './server.ts'
import { shownForImport } from './shown.ts'
import type { Source } from './sources.ts'
import { enableForNobody, keepWhoHadIt, switchesOf } from './switches.ts'

const PLANS_KEPT = 8
const STARTS_AT_ONCE = 8

export interface ImporterParts {
  host: Host
  settings: Settings
  vault: Vault
  connections: Connections
  pool: Pool
  pins: Pins
  agents: Agents
}

interface Plan {
  candidates: Candidate[]
  /** The entries that are now in Patchbay, and so can be taken out of their files. */
  imported: Occurrence[]
}

const clientsOf = (occurrences: Occurrence[]) => [...new Set(occurrences.flatMap(({ source }) => source.client ?? []))]
const canBeTakenOut = ({ source, entry }: Occurrence) => Boolean(source.path && source.syntax && entry.keyPath)

/** The agent of a client has the client's ID. */
export function ensureAgent(agents: Agents, client: ClientId): void {
  if (!agents.get(client)) agents.add({ id: client, name: CLIENTS[client].name, client })
}

export class Importer {
  readonly #parts: ImporterParts
  readonly #plans = new Map<string, Plan>()
  /** By connection id: those that are imported, and still to be started for the first time. */
  readonly #unstarted = new Map<string, Occurrence[]>()
  #applying: Promise<unknown> = Promise.resolve()

  constructor(parts: ImporterParts) {
    this.#parts = parts
  }

  async preview(sources: Source[]): Promise<ImportPlan> {
    const { candidates: all, skipped } = planOf(sources)
    const existing =
      all.length > 0 ? await existingConnections(this.#parts, this.#parts.vault.isOpen) : new Map<string, Connection>()
    const names = this.#names()
    const candidates: Candidate[] = []
    const servers: ImportServer[] = []
    for (const candidate of all) {
      const { first, occurrences } = candidate
      const known = existingConnectionOf(candidate, existing)
      const key = String(candidates.length)
      const proposed = this.#draftOf(first.server, first, names)
      const draft = withMarks(proposed, first.source.secret?.[key] ?? {})
      try {
        // A draft that still lacks a value is checked later, as it may be valid only with that value.
        if (!known && first.server.asks.length === 0) this.#parts.connections.check(withHttpWord(draft, true))
      } catch (error) {
        skipped.push(skip(first.entry, first.source.path, messageOf(error)))
        continue
      }
      if (!known) names.push(draft.name)
      const shown = shownForImport(first.server, draft)
      const outcome = outcomeOf(candidate)
      const ownDetails = shown.details.filter(({ label }) => label !== 'Working folder')
      servers.push({
        ...shown,
        key,
        plainHttp: known ? null : shown.plainHttp,
        values: known ? [] : marksOf(draft, proposed),
        name: known ? first.server.name : draft.name,
        details: [...ownDetails, ...describeOutcome(outcome)],
        enabled: occurrences.some(({ server }) => server.enabled),
        clients: clientsOf(occurrences),
        existing: known?.name ?? null,
        asks: known ? [] : first.server.asks,
        switchesOn: known !== undefined && this.#switchesOn(known, occurrences),
        suggestsPrivate: !known && suggestsPrivate(draft.transport),
        sandboxOffer: (!known && sandboxOffer(draft, this.#parts.host)) || null,
        notes: [...outcome.notCarriedOver, ...new Set(occurrences.flatMap(({ source }) => source.note ?? []))],
      })
      candidates.push(candidate)
    }
    const id = randomUUID()
    this.#plans.set(id, { candidates, imported: [] })
    for (const old of [...this.#plans.keys()].slice(0, -PLANS_KEPT)) this.#plans.delete(old)
    return { id, servers, skipped }
  }

  /** Throws `vault_unavailable` before anything is added, so that the window can ask for a passphrase and go on. */
  async openVaultFor({ plan, servers }: ImportChoice): Promise<void> {
    const hasSecrets = ({ key, values }: ImportChoice['servers'][number]) => {
      const first = this.#plan(plan).candidates[Number(key)]?.first
      if (!first) return false
      const draft = withMarks(draftOf(first.server, ''), first.source.secret?.[key] ?? {})
      return Object.values(values).some(Boolean) || !isEmpty(splitDraft(draft).secrets)
    }
    if (servers.some(hasSecrets)) await this.#parts.vault.open()
  }

  /** One import at a time, so that a double click adds nothing twice. */
  apply(choice: ImportChoice): Promise<Imported> {
    const applying = this.#applying.then(() => this.#apply(choice))
    this.#applying = applying.catch(() => {})
    return applying
  }

  /** Starts the new connections to learn their tools, a few at a time. It never rejects. */
  async pin({ connections }: Imported, onEach?: (name: string, health: Health) => void): Promise<void> {
    const waiting = connections.filter(({ id }) => this.#unstarted.has(id))
    const work = async () => {
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        const health = await this.#start(next.id).catch(() => undefined)
        if (health) onEach?.(next.name, health)
      }
    }
    await Promise.all(Array.from({ length: STARTS_AT_ONCE }, work))
  }

  importedFrom(plan: string, path: string): Occurrence[] {
    return this.#plan(plan).imported.filter(({ source }) => source.path === path)
  }

  async #start(id: string): Promise<Health> {
    const { pool, pins, settings } = this.#parts
    const occurrences = this.#unstarted.get(id) ?? []
    this.#unstarted.delete(id)
    const health = await pool.test(id, occurrences.find(({ entry }) => entry.project)?.entry.project)
    // Only an agent's switches can say "no tool but these". For everyone, each of the others is switched off by name.
    const only = switchesOf(occurrences).find(({ agent }) => !agent)?.toolsOnly
    if (!only) return health
    const others = (pins.of(id)?.tools ?? []).map(({ name }) => name).filter((tool) => !only.includes(tool))
    settings.change((data) => {
      const modes = data.connections.find((connection) => connection.id === id)?.modes
      for (const tool of others) if (!modes?.some((each) => each.tool === tool)) modes?.push({ tool, mode: 'off' })
    })
    return health
  }

  /** A connection that is off and never ran came from a disabled entry. That must not cost another agent its server. */
  #switchesOn(known: Connection, occurrences: Occurrence[]): boolean {
    const isWanted = occurrences.some(({ source, server }) => source.client && server.enabled)
    return isWanted && !known.enabled && !this.#parts.pins.of(known.id)
  }

  async #apply({ plan: id, servers, everyone }: ImportChoice): Promise<Imported> {
    const plan = this.#plan(id)
    const existing = await existingConnections(this.#parts, true)
    const result: Imported = { connections: [], skipped: [], files: [] }
    for (const chosen of servers) {
      const { key, values } = chosen
      const candidate = plan.candidates[Number(key)]
      if (!candidate) throw new Failure('not_found', `The import has no server ${key}.`)
      const { source, entry, server: shown } = candidate.first
      try {
        const server = shown.asks.length > 0 ? serverIn(source, entry, values) : shown
        const identity = identityOf(server.transport, server.followsProject)
        const known = existingConnectionOf(candidate, existing) ?? existing.get(identity)
        const missing = missingIn(server)
        if (missing && !known) throw new Failure('invalid', `it ${missing}`)
        const connection = known ?? (await this.#add(server, chosen, candidate, everyone))
        if (!known) existing.set(identity, connection)
        for (const client of clientsOf(candidate.occurrences)) ensureAgent(this.#parts.agents, client)
        const switchesOn = known && this.#switchesOn(this.#parts.connections.find(known.id), candidate.occurrences)
        this.#parts.settings.change((data) => {
          if (switchesOn) enableForNobody(data, connection.id)
          keepWhoHadIt(data, connection.id, candidate.occurrences, !known)
        })
        if (!known || switchesOn) this.#unstarted.set(connection.id, candidate.occurrences)
        plan.imported = [...new Set([...plan.imported, ...candidate.occurrences.filter(canBeTakenOut)])]
        result.connections.push({ key, id: connection.id, name: connection.name, added: !known })
      } catch (error) {
        result.skipped.push({ name: shown.name, file: source.path, reason: sentence(messageOf(error)) })
      }
    }
    for (const [{ path, client }, occurrences] of Map.groupBy(plan.imported, ({ source }) => source)) {
      if (path) result.files.push({ path, client, entries: occurrences.map(({ entry }) => entry.name) })
    }
    return result
  }

  #add(
    server: Server,
    chosen: ImportChoice['servers'][number],
    { first, occurrences }: Candidate,
    forEveryone: boolean,
  ): Promise<Connection> {
    const enabled = occurrences.some((each) => each.server.enabled)
    const everyone = forEveryone || clientsOf(occurrences).length === 0
    const draft = withMarks(this.#draftOf(server, first, this.#names()), first.source.secret?.[chosen.key] ?? {})
    // The word is about the address that the review warned of, and not about one that a value has since made of it.
    const allowed = withHttpWord(draft, chosen.allowHttp === true && needsHttpWord(first.server.transport))
    return this.#parts.connections.save(
      { ...allowed, private: chosen.private, sandbox: chosen.sandbox },
      { enabled, everyone },
    )
  }

  #draftOf(server: Server, occurrence: Occurrence, taken: string[]): ConnectionDraft {
    return draftOf(server, freeName(server.name, taken, hintFor(occurrence)))
  }

  #names(): string[] {
    return takenNames(this.#parts.settings.current.connections)
  }

  #plan(id: string): Plan {
    const plan = this.#plans.get(id)
    if (!plan) throw new Failure('not_found', 'This import is too old. Start it again.')
    return plan
  }
}
