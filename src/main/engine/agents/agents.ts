// Adds and removes agents, and knows each by its token. Only a token's hash is stored.
import { hash, randomBytes, randomInt } from 'node:crypto'
import { ClientId } from '#shared/agent.ts'
import { Failure } from '#shared/errors.ts'
import type { Remote, RemoteDraft } from '#shared/remote.ts'
import type { Host } from '../host.ts'
import { Agent } from '../storage/records.ts'
import type { Settings } from '../storage/settings.ts'
import { projectPath } from './projects.ts'

type NewAgent = Pick<Agent, 'name'> &
  Partial<Pick<Agent, 'id' | 'client' | 'tools' | 'readOnly' | 'switches'>> & { remote?: RemoteDraft | undefined }

/** Below the ports that systems hand out by themselves. Two people on one host seldom draw the same. */
const FAR_PORTS = [20_000, 32_768] as const

const isClientId = (id: string) => ClientId.safeParse(id).success

interface Index {
  of: readonly Agent[]
  byId: Map<string, Agent>
  byTokenHash: Map<string, Agent>
}

export class Agents {
  readonly #settings: Settings
  readonly #host: Host
  #index: Index | undefined

  constructor({ settings, host }: { settings: Settings; host: Host }) {
    this.#host = host
    this.#settings = settings
  }

  get(id: string): Agent | undefined {
    return this.#indexed().byId.get(id)
  }

  /** Throws when there is no such agent, and names those there are. */
  find(id: string): Agent {
    const agent = this.get(id)
    if (agent) return agent
    const known = [...this.#indexed().byId.keys()].join(', ')
    throw new Failure('not_found', `There is no agent "${id}". ${known ? `Agents: ${known}.` : 'None has been added.'}`)
  }

  /** The lookup is by hash, so its timing says nothing about a token. */
  byToken(token: string): Agent | undefined {
    return this.#indexed().byTokenHash.get(hash('sha256', token))
  }

  checkFree(id: string): void {
    const taken = `There is already an agent "${id}".`
    if (this.get(id)) throw new Failure('conflict', taken, { fields: { id: taken } })
  }

  /** The record for an agent that is to run elsewhere. Throws if it could not be connected. */
  remoteFrom(id: string, draft: RemoteDraft): Remote {
    if (isClientId(id))
      throw new Failure('invalid', `"${id}" is the ID of that program on this computer. Choose one like ${id}-remote.`)
    if (draft.kind === 'wsl' && process.platform !== 'win32') {
      const advice = 'If Patchbay runs in WSL too, add the agent as one on this computer.'
      throw new Failure('invalid', `An agent in WSL reaches only a Patchbay that runs on Windows. ${advice}`)
    }
    const { projects } = this.#settings.current
    const project = draft.project === undefined ? undefined : projectPath(draft.project, projects, this.#host.home)
    const remote = draft.kind === 'ssh' ? { ...draft, port: draft.port ?? randomInt(...FAR_PORTS) } : draft
    return project === undefined ? remote : { ...remote, project }
  }

  add(input: NewAgent): { id: string; token: string } {
    const id = input.id ?? this.#idFor(input)
    this.checkFree(id)
    const { token, tokenHash } = this.#newToken()
    const agent = Agent.parse({
      ...input,
      id,
      tokenHash,
      ...(input.remote && { remote: this.remoteFrom(id, input.remote) }),
    })
    this.#settings.change((draft) => draft.agents.push(agent))
    return { id, token }
  }

  change(id: string, edit: (agent: Agent) => void): void {
    const index = this.#settings.current.agents.indexOf(this.find(id))
    this.#settings.change((draft) => draft.agents[index] && edit(draft.agents[index]))
  }

  replaceToken(id: string): { id: string; token: string } {
    const { token, tokenHash } = this.#newToken()
    this.change(id, (agent) => (agent.tokenHash = tokenHash))
    return { id, token }
  }

  /** The entries of an agent that has moved in would lead nowhere, and its record holds what moving out needs. */
  checkRemovable(id: string): void {
    const { name, move } = this.find(id)
    if (!move) return
    throw new Failure(
      'conflict',
      `${name} gets its servers from Patchbay. Move it out first, on its page under Agents or with \`patchbay agent move-out ${id}\`.`,
    )
  }

  remove(id: string): void {
    this.checkRemovable(id)
    this.#settings.change((draft) => {
      draft.agents = draft.agents.filter((agent) => agent.id !== id)
      draft.approvals = draft.approvals.filter((approval) => approval.agent !== id)
      for (const project of draft.projects) delete project.agents?.[id]
    })
  }

  #newToken(): { token: string; tokenHash: string } {
    const token = `pbt_${randomBytes(32).toString('base64url')}`
    return { token, tokenHash: hash('sha256', token) }
  }

  #idFor({ name, remote }: NewAgent): string {
    const words = name.normalize('NFKD').replaceAll(/\p{M}/gu, '').toLowerCase()
    const stem =
      words
        .match(/[a-z0-9]+/g)
        ?.join('-')
        .slice(0, 56) ?? 'agent'
    let id = stem
    for (let number = 2; this.get(id) || (remote && isClientId(id)); number++) id = `${stem}-${number}`
    return id
  }

  #indexed(): Index {
    const { agents } = this.#settings.current
    if (this.#index?.of !== agents) {
      const byId = new Map(agents.map((agent) => [agent.id, agent]))
      this.#index = { of: agents, byId, byTokenHash: new Map(agents.map((agent) => [agent.tokenHash, agent])) }
    }
    return this.#index
  }
}
