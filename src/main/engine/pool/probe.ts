// Starts a connection that is not saved, only to list its tools. It stores nothing, and asks the person nothing.
import { randomUUID } from 'node:crypto'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import { ToolDefinition } from '#shared/tool.ts'
import { draftProblems, tidyDraft } from '../connections/draft-check.ts'
import { endpointOf } from '../connections/endpoint-of.ts'
import { secretStrings, splitDraft } from '../connections/secrets.ts'
import type { Host } from '../host.ts'
import { authorizedFetch } from '../oauth/authorized-fetch.ts'
import { withoutToken } from '../oauth/bearer.ts'
import { oauthOf } from '../oauth/endpoint.ts'
import type { SignIns } from '../oauth/sign-ins.ts'
import type { GuardedFetch } from '../safety/guarded-fetch.ts'
import { Redactor } from '../safety/redactor.ts'
import { Connection } from '../storage/records.ts'
import { errorHealth } from './health.ts'
import { type GroupParts, ServerGroup } from './server-group.ts'

export interface Probed {
  tools: { hash: string; definition: ToolDefinition }[]
  needsSignIn: boolean
  problem: string | null
}

interface Parts extends GroupParts {
  host: Host
  signIns: SignIns
  fetch: GuardedFetch
}

export class Probe {
  readonly #parts: Parts
  readonly #group: ServerGroup
  /** The engine's redactor must not learn the secrets of a draft that may never be saved. */
  readonly #redactor = new Redactor()
  #tools: Probed['tools'] = []

  private constructor(parts: Parts, draft: ConnectionDraft) {
    const { pins, signIns, fetch } = parts
    const { transport, secrets } = splitDraft(draft)
    const { name, sharing, followsAgent } = draft
    const sandbox = draft.sandbox ?? undefined
    const connection = Connection.parse({
      id: randomUUID(),
      slug: 'draft',
      name,
      transport,
      sharing,
      followsAgent,
      sandbox,
    })
    this.#parts = parts
    this.#redactor.hold('draft', secretStrings(secrets))
    this.#group = new ServerGroup(connection, {
      limits: parts.limits,
      sandboxes: parts.sandboxes,
      redactor: this.#redactor,
      dialer: parts.dialer.with({
        transportOf: async () => draft.transport,
        endpointOf: async (_, remote) => endpointOf(connection, remote),
        fetchFor: (endpoint) =>
          oauthOf(connection)
            ? authorizedFetch(fetch, endpoint, withoutToken(fetch, endpoint))
            : signIns.fetchFor(endpoint),
        eras: { eraOf: () => undefined, rememberEra: () => {} },
      }),
      // The pins record nothing for an id that is not saved.
      pins: {
        observeInTurns: async (id, seen, signal) => this.#keep(seen.tools, await pins.observeInTurns(id, seen, signal)),
      },
      log: { info: () => {} },
      askQuestion: async () => ({ action: 'cancel' }),
      onNotification: () => {},
      onChange: () => {},
      onLastError: () => {},
    })
  }

  /** Returns why not, if the draft could not be saved either. */
  static of(parts: Parts, given: ConnectionDraft): Probe | string {
    const draft = tidyDraft(given, parts.host.home)
    const problems = Object.entries(draftProblems(draft, undefined, [])).filter(([field]) => field !== 'name')
    if (problems.length === 0) return new Probe(parts, draft)
    return parts.redactor.text([...new Set(problems.map(([, problem]) => problem))].join(' '))
  }

  async run(folder: string | undefined): Promise<Probed> {
    await this.#group.test(folder)
    const error = this.#group.lastError
    await this.stop()
    if (error?.remedy === 'sign_in') return { tools: [], needsSignIn: true, problem: null }
    const redact = (text: string) => this.#parts.redactor.text(this.#redactor.text(text))
    if (error) return { tools: [], needsSignIn: false, problem: errorHealth(error, false, redact).message }
    return { tools: this.#tools, needsSignIn: false, problem: null }
  }

  async stop(): Promise<void> {
    const { id, transport, sandbox } = this.#group.connection
    await this.#group.stop('Its tools have been listed.')
    if (sandbox) await this.#parts.sandboxes.remove(id)
    if (transport.kind === 'http' && transport.auth.kind === 'command') this.#parts.signIns.forget(id)
  }

  #keep(listed: unknown[], hashes: ReadonlyMap<string, string>): ReadonlyMap<string, string> {
    const definitions = new Map(
      listed.flatMap((tool) => ToolDefinition.safeParse(tool).data ?? []).map((tool) => [tool.name, tool]),
    )
    this.#tools = [...hashes].map(([name, hash]) => {
      const masked = this.#parts.redactor.storedOnly(this.#redactor.storedOnly(definitions.get(name)))
      return { hash, definition: { ...masked, name } }
    })
    return hashes
  }
}
