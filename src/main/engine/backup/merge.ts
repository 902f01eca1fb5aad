// Works out the settings after a restore. What the backup holds replaces its counterpart, and all else stays. Pure.
import type { Agent, Move, Project } from '../storage/records.ts'
import type { SettingsData } from '../storage/settings-format.ts'
import { mergeConnections, type MergeOptions } from './merge-connections.ts'
import type { Setup } from './setup.ts'

type ByConnection<Value> = Record<string, Value>

function replacing<Item>(here: readonly Item[], restored: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map([...here, ...restored].map((item) => [keyOf(item), item])).values()]
}

function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined
}

export function merge(here: SettingsData, setup: Setup, options: MergeOptions) {
  const connections = mergeConnections(here, setup, options)
  const idOf = new Map(connections.map(({ saved, after }) => [saved.id, after.id]))

  /** The backup knows nothing of connections that were added since, so their switches stay, as do those in `staying`. */
  function switchesOf<Value>(
    saved: ByConnection<Value> = {},
    before: ByConnection<Value> = {},
    staying: string[] = [],
  ): ByConnection<Value> {
    const restored = new Map([...idOf].filter(([, id]) => !staying.includes(id)))
    const restoredIds = new Set(restored.values())
    return Object.fromEntries([
      ...Object.entries(before).filter(([id]) => !restoredIds.has(id)),
      ...Object.entries(saved).flatMap(([id, value]) => (restored.has(id) ? [[restored.get(id), value]] : [])),
    ])
  }

  /** Patchbay asks until the agent moves in again, since the rules by which it asked may not be in its files here. */
  function restoredMove(move: Move): Move {
    const asks = 'patchbay' as const
    const entries = move.entries.flatMap((entry) => {
      const connectionId = idOf.get(entry.connectionId)
      return connectionId ? { ...entry, connectionId, asks } : []
    })
    return { ...move, entries, asks }
  }

  const agentHere = (id: string) => here.agents.find((agent) => agent.id === id)

  /** The connections that the agent moved in with since the backup. The switches that this move set must stay. */
  function movedSince({ id, move }: Pick<Agent, 'id' | 'move'>): string[] {
    const known = move?.entries
      .filter(({ rulesApplied }) => rulesApplied)
      .map(({ connectionId }) => idOf.get(connectionId))
    const present = agentHere(id)?.move?.entries.map(({ connectionId }) => connectionId) ?? []
    return present.filter((connectionId) => !known?.includes(connectionId))
  }

  const agents = setup.agents.map((saved): Agent => {
    const before = agentHere(saved.id)
    return {
      ...before,
      ...saved,
      // An agent that is here keeps its token: the older one may have been replaced because it leaked.
      tokenHash: before?.tokenHash ?? saved.tokenHash ?? options.random(),
      // Where it runs goes with the token. A local agent that became remote could no longer attach.
      remote: (before ?? saved).remote,
      switches: switchesOf(saved.switches, before?.switches, movedSince(saved)),
      toolSwitches: unlessEmpty(switchesOf(saved.toolSwitches, before?.toolSwitches, movedSince(saved))),
      // The present move says what is in the client's files, and a restore edits none of those.
      move: before?.move ?? (saved.move && restoredMove(saved.move)),
    }
  })
  const projects = setup.projects.map((saved): Project => {
    const before = here.projects.find(({ path }) => path === saved.path)
    const byAgent = new Map(Object.entries(before?.agents ?? {}))
    const savedByAgent = new Map(Object.entries(saved.agents ?? {}))
    for (const agent of setup.agents) {
      const switches = unlessEmpty(switchesOf(savedByAgent.get(agent.id), byAgent.get(agent.id), movedSince(agent)))
      if (switches) byAgent.set(agent.id, switches)
      else byAgent.delete(agent.id)
    }
    return {
      ...saved,
      switches: switchesOf(saved.switches, before?.switches),
      agents: unlessEmpty(Object.fromEntries(byAgent)),
    }
  })
  const missing = setup.approvals.flatMap((approval) => {
    const connectionId = idOf.get(approval.connectionId)
    const isNew = !here.approvals.some(({ id }) => id === approval.id)
    const hasAgent = approval.agent === null || agents.some(({ id }) => id === approval.agent)
    const flowFrom = approval.flowFrom && idOf.get(approval.flowFrom)
    if (!connectionId || !isNew || !hasAgent || (approval.flowFrom && !flowFrom)) return []
    return { ...approval, connectionId, ...(flowFrom && { flowFrom }) }
  })
  const approvals = missing.filter(({ limited, limits = [] }) => limits.length === limited.length)

  const data: SettingsData = {
    preferences: { ...here.preferences, ...setup.preferences },
    connections: replacing(
      here.connections,
      connections.map(({ after }) => after),
      ({ id }) => id,
    ),
    agents: replacing(here.agents, agents, ({ id }) => id),
    projects: replacing(here.projects, projects, ({ path }) => path),
    approvals: [...here.approvals, ...approvals.map(({ limits: _limits, ...approval }) => approval)],
  }
  return { data, connections, agents, approvals, approvalsLeftOut: missing.length - approvals.length }
}

export type Merged = ReturnType<typeof merge>
