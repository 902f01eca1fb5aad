// Builds the engine's parts, each from those before it, and closes them in reverse.
import { Failure } from '#shared/errors.ts'
import { Agents } from './agents/agents.ts'
import { BlockedRuns } from './agents/blocked-runs.ts'
import { Clients } from './clients/clients.ts'
import { configFilesOf } from './clients/config-files.ts'
import { writeLauncher } from './clients/launcher.ts'
import { Runs } from './agents/runs.ts'
import { Moves } from './clients/move/moves.ts'
import { Access } from './policy/access.ts'
import { Approvals } from './policy/approvals.ts'
import { Flows } from './policy/flow/flows.ts'
import { Calls } from './calls/call-path.ts'
import { Catalog } from './tools/catalog.ts'
import { MissedCalls } from './prompts/missed-calls.ts'
import { Prompts } from './prompts/prompts.ts'
import { questionAsker } from './prompts/questions.ts'
import { Relay } from './calls/relay/relay.ts'
import { ToolChanges } from './prompts/tool-changes.ts'
import { Bundles } from './connections/bundles/bundles.ts'
import { Connections } from './connections/connections.ts'
import { Pins } from './tools/pins.ts'
import { missingRuntime } from './pool/local/bundle-launch.ts'
import { Sandboxes } from './pool/local/sandbox/sandboxes.ts'
import { Pool } from './pool/pool.ts'
import type { Host } from './host.ts'
import { entryProblems } from './clients/imports/entry-problem.ts'
import { ProjectFiles } from './clients/imports/project-files.ts'
import type { Limits } from './limits.ts'
import { Notifier } from './notifier.ts'
import { SignIns } from './oauth/sign-ins.ts'
import { GuardedFetch } from './safety/guarded-fetch.ts'
import { Redactor } from './safety/redactor.ts'
import { refuseNewerFolder } from './storage/folder-check.ts'
import { lockDataFolder } from './storage/lock.ts'
import { Log } from './storage/log.ts'
import { Losses } from './storage/losses.ts'
import { LostFiles } from './storage/lost-files.ts'
import { openSettings } from './storage/settings.ts'
import { Trace } from './storage/trace/trace.ts'
import { Vault } from './storage/vault.ts'
import { VAULT_VALUES } from './vault-values.ts'

export async function openCore(host: Host, limits: Limits) {
  await using resources = new AsyncDisposableStack()
  const own = <Part extends { close(): unknown }>(part: Part) =>
    resources.adopt(part, async () => void (await part.close()))
  resources.defer(lockDataFolder(host.places))
  refuseNewerFolder(host.places)

  const ending = new AbortController()
  const base = {
    host,
    limits,
    redactor: new Redactor(),
    closing: ending.signal,
    stale: new Notifier<'trace' | 'clients'>(),
  }
  const settings = openSettings(host)
  const log = own(new Log(base))
  const vault = own(new Vault({ ...base, schemas: VAULT_VALUES }))
  void vault.start()
  const trace = own(new Trace({ ...base, settings, log }))
  const losses = new Losses({ ...base, log, trace })
  const lostFiles = own(new LostFiles({ ...base, settings, log, vault, trace, losses }))
  const storage = { ...base, settings, log, vault, trace, losses, lostFiles }

  const pins = own(new Pins(storage))
  const prompts = new Prompts(storage)
  const fetch = own(new GuardedFetch(storage))
  const signIns = own(new SignIns({ ...storage, fetch }))
  const connections = new Connections({ ...storage, pins, signIns })
  const sandboxes = own(
    new Sandboxes({ ...storage, fetch, confirm: prompts.confirm.bind(prompts), agentFiles: () => configFilesOf(host) }),
  )
  const outward = { ...storage, pins, prompts, fetch, signIns, connections, sandboxes }
  const pool = own(new Pool({ ...outward, askQuestion: questionAsker(outward), entryProblemOf: entryProblems(host) }))
  const bundles = own(new Bundles({ ...outward, pool, missingRuntime }))

  const agents = new Agents(storage)
  const runs = new Runs({ ...storage, agents })
  const projectFiles = own(new ProjectFiles({ ...outward, pool, agents, runs }))
  const clients = own(new Clients({ ...outward, pool, agents, runs, projectFiles }))
  const inward = { ...outward, pool, agents, runs, blockedRuns: new BlockedRuns(), projectFiles, clients }

  const catalog = new Catalog(inward)
  const access = new Access({ ...inward, catalog })
  const approvals = own(new Approvals({ ...inward, catalog }))
  const missed = new MissedCalls(inward)
  const flows = new Flows({ ...inward, approvals })
  const calls = new Calls({ ...inward, catalog, access, approvals, missed, flows })
  const relay = own(new Relay({ ...inward, catalog, access, calls, flows }))
  const moves = new Moves({ ...inward, access })
  own(new ToolChanges(inward))
  own(runs)
  resources.defer(() => ending.abort(new Failure('cancelled', 'Patchbay is shutting down.')))

  trace.changed.on(() => base.stale.notify('trace'))
  clients.changed.on(() => base.stale.notify('clients'))
  try {
    writeLauncher(host)
  } catch (error) {
    log.error('The launcher could not be written.', error)
  }

  const owned = resources.move()
  let closed: Promise<void> | undefined
  return {
    ...inward,
    bundles,
    catalog,
    access,
    approvals,
    missed,
    flows,
    calls,
    relay,
    moves,
    close: () => (closed ??= owned.disposeAsync()),
  }
}

export type Core = Awaited<ReturnType<typeof openCore>>
