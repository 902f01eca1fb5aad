// Describes the engine for the window and for `patchbay list`.
import type { AgentView } from '#shared/agent.ts'
import type { AppState, ConnectionView, GatewayState, UnreadableRecord } from '#shared/state.ts'
import type { ToolView } from '#shared/tool.ts'
import { askerFor } from './agents/own-entries.ts'
import { workingFolderOf } from './connections/sandbox-check.ts'
import type { Agent, Connection } from './storage/records.ts'
import { toolViews } from './policy/tool-views.ts'
import { hasLostSecrets } from './pool/missing-parts.ts'
import { listedPrompt } from './prompts/listed-prompt.ts'
import { keptCopies } from './storage/unreadable.ts'
import { removedIn } from './tools/pin-changes.ts'
import type { Core } from './core.ts'

type Counts = Pick<ConnectionView, 'toolCount' | 'heldCount' | 'removedTools' | 'suggestedCount'>

/** The state is rebuilt many times a second while agents work, and a table of tools seldom changes. */
const counted = new WeakMap<ToolView[], Counts>()

function countTools({ pins }: Core, connection: Connection, tools: ToolView[]): Counts {
  const counts = counted.get(tools) ?? {
    toolCount: tools.length,
    heldCount: pins.waitingIn(connection).length,
    removedTools: removedIn(pins.of(connection.id)),
    suggestedCount: tools.filter(({ mode, suggestedRead }) => mode === 'ask' && suggestedRead).length,
  }
  counted.set(tools, counts)
  return counts
}

export function connectionView(core: Core, connection: Connection): ConnectionView {
  const { secrets: _secrets, modes: _modes, bundle, ...shown } = connection
  const { views, revision } = toolViews(core, connection)
  const workingFolder = workingFolderOf(connection, core.host)
  return {
    ...shown,
    ...(bundle && { bundle: { about: bundle.about } }),
    private: connection.private ?? false,
    ...(workingFolder && { workingFolder }),
    ...(connection.sandbox && { blocked: core.sandboxes.blocked(connection.id) }),
    ...countTools(core, connection, views),
    health: core.pool.health(connection),
    secretsLost: hasLostSecrets(connection, core.vault),
    signIn: core.signIns.view(connection),
    askingAgents: core.settings.current.agents.flatMap((agent) =>
      askerFor(agent, connection.id) === 'agent' ? agent.id : [],
    ),
    toolsRevision: revision,
  }
}

/** The rest of a move holds values from the client's own files, which the window has no use for. */
function agentView({ tokenHash: _tokenHash, move, ...agent }: Agent): AgentView {
  if (!move) return { ...agent, moved: null }
  const entries = move.entries.map(({ connectionId, keyPath, project, asks }) => {
    return { connectionId, name: keyPath.at(-1) ?? '', project: project ?? null, asks }
  })
  return { ...agent, moved: { asks: move.asks, entries } }
}

function outerProjects({ settings, runs, access }: Core): AppState['outerProjects'] {
  const { projects, connections } = settings.current
  const folders = new Set([
    ...projects.map(({ path }) => path),
    ...connections.flatMap(({ origin }) => origin?.project ?? []),
    ...runs.list().flatMap((run) => run.projects),
  ])
  const outerOf = (folder: string) => access.nesting.around(folder).flatMap(({ path }) => (path === folder ? [] : path))
  return Object.fromEntries([...folders].map((folder) => [folder, outerOf(folder)]))
}

export function unreadableRecords({ host, settings, vault }: Core): UnreadableRecord[] {
  return [...settings.unreadable, ...vault.unreadable, ...keptCopies(host.places.folder)]
}

export function appState(core: Core, gateway: GatewayState): AppState {
  const { preferences, connections, agents, projects } = core.settings.current
  return {
    dataFolder: core.host.places.folder,
    preferences,
    gateway,
    vault: core.vault.state(),
    connections: connections.map((connection) => connectionView(core, connection)),
    agents: agents.map(agentView),
    projects,
    outerProjects: outerProjects(core),
    runs: core.runs.list().map((run) => run.view()),
    blockedRuns: core.blockedRuns.views(),
    prompts: core.prompts.list().map(listedPrompt),
    missed: core.missed.views(),
    approvals: core.approvals.views(),
    unreadable: unreadableRecords(core),
    losses: core.lostFiles.views(),
  }
}
