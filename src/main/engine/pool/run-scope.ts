// What the pool knows of the run that needs a server, and what follows from it: the server's folder and its roots.
import { basename } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { RunView } from '#shared/agent.ts'
import type { JsonObject } from '#shared/tool.ts'
import { mayLookAt } from '../../system/disk-walk.ts'
import { type Announcements, Notifier } from '../notifier.ts'
import type { Connection } from '../storage/records.ts'

export interface Roots {
  /** Null where roots are not offered. A list may be empty: a server's tools can depend on the offer alone. */
  readonly current: readonly JsonObject[] | null
  readonly changed?: Announcements
}

export interface RunScope {
  id: string
  project: string | null
  /** Where the agent would have started the server. */
  folder?: string | null
  /** The agent's own. Left out when Patchbay itself is the caller. */
  roots?: Roots | undefined
  offersSampling?: boolean
  /** Set where the project comes from the agent's roots. When it changes, the run has gone to work elsewhere. */
  firstRoot?: string | undefined
  via?: RunView['via']
  /** Aborts when the run ends. */
  signal: AbortSignal
}

export interface Place {
  /** Takes the place of a local server's own working folder. */
  folder: string | null
  /** The project that the server serves alone, which its sandbox shows. */
  project?: string | null
  roots: Roots
  /** The server's one agent has no sampling, and a server that is offered none may have another way. */
  withoutSampling?: boolean
}

export function followsAgent({ followsAgent: isOn, sharing, transport }: Connection): boolean {
  return isOn === true && sharing === 'run' && transport.kind !== 'folder'
}

/**
 * For a list that is needed before the run's first call. A server that follows its agent is started apart for that, in
 * the run's folder and only until `signal` aborts: the agent's roots may not be known yet, and it may never call.
 */
export function listingScope(connection: Connection, run: RunScope, signal: AbortSignal): RunScope {
  const { project, folder } = run
  if (followsAgent(connection)) return { id: JSON.stringify([project, folder]), project, folder, signal }
  return connection.sharing === 'run' ? run : { id: run.id, project, signal }
}

function folderAt(root: string | undefined): string | undefined {
  try {
    const folder = root?.startsWith('file:///') ? fileURLToPath(root) : undefined
    return folder && mayLookAt(folder) ? folder : undefined
  } catch {
    // It is a folder of another system, such as one without a drive on Windows.
    return undefined
  }
}

export function placeFor(connection: Connection, scope: RunScope): Place {
  const { transport, sharing, origin } = connection
  if (sharing === 'shared' || transport.kind === 'folder') return { folder: null, roots: { current: null } }
  const { project } = scope
  const roots = { current: project === null ? [] : [{ uri: pathToFileURL(project).href, name: basename(project) }] }
  const hasOwnFolder = transport.kind === 'stdio' && Boolean(transport.cwd)
  // `followsAgent: false` comes from an entry that names the editor's open folder, which may lie inside the project.
  const followsOpenFolder = connection.followsAgent === false && sharing === 'run' && !origin
  if (followsAgent(connection) || followsOpenFolder) {
    // With no agent, the server is offered all that one may offer, so that all its tools are pinned at the first look.
    const agents = scope.via === 'window' ? undefined : scope.roots
    const offered = agents ?? { ...roots, changed: new Notifier() }
    const root = followsOpenFolder ? folderAt(scope.firstRoot) : undefined
    const withoutSampling = agents !== undefined && !scope.offersSampling
    return { folder: hasOwnFolder ? null : (root ?? scope.folder ?? project), project, roots: offered, withoutSampling }
  }
  // An entry from a project's file that names a working folder keeps it, since that already lies in the project.
  return { folder: origin && hasOwnFolder ? null : project, project, roots }
}
