// The engine as its hosts see it: its parts, what the person can do, and the state that they are shown.
import type { GatewayState } from '#shared/state.ts'
import { bundleActions } from './actions/bundles.ts'
import { clientActions } from './actions/clients.ts'
import { connectionActions } from './actions/connections.ts'
import { discoveryActions } from './actions/discovery.ts'
import { lossActions } from './actions/losses.ts'
import { moveActions } from './actions/move.ts'
import { policyActions } from './actions/policy.ts'
import { sandboxActions } from './actions/sandbox.ts'
import { signInActions } from './actions/sign-in.ts'
import { traceActions } from './actions/trace.ts'
import { appState } from './app-state.ts'
import { type Core, openCore } from './core.ts'
import type { Host } from './host.ts'
import { DEFAULT_LIMITS, type Limits } from './limits.ts'
import { type Announcements, Notifier } from './notifier.ts'

/** Announces a connection once, however many calls meet it, until it has been signed in again. */
function signInReminders({ calls, signIns, settings }: Core): Announcements<string> {
  const needed = new Notifier<string>()
  const announced = new Set<string>()
  calls.metSignedOut.on((id) => {
    if (announced.has(id)) return
    announced.add(id)
    needed.notify(id)
  })
  signIns.changed.on((id) => {
    const connection = settings.current.connections.find((each) => each.id === id)
    if (!connection || signIns.view(connection).state === 'signed_in') announced.delete(id)
  })
  return needed
}

/** Resolves while the vault may still be opening, so that tool lists need not wait for a keychain or a passphrase. */
export async function beginEngine(host: Host, limits: Partial<Limits> = {}) {
  const core = await openCore(host, { ...DEFAULT_LIMITS, ...limits })
  const { settings, vault, signIns, pool, pins, runs, blockedRuns, prompts, missed, approvals, losses } = core
  const stateChanged = new Notifier()
  for (const part of [settings, vault, signIns, pool, pins, runs, blockedRuns, prompts, missed, approvals, losses]) {
    part.changed.on(() => stateChanged.notify())
  }
  core.projectFiles.changed.on(() => stateChanged.notify())
  let gateway: GatewayState = { url: null, problem: null }
  return {
    ...core,
    actions: {
      ...connectionActions(core),
      ...bundleActions(core),
      ...sandboxActions(core),
      ...signInActions(core),
      ...policyActions(core),
      ...traceActions(core),
      ...clientActions(core),
      ...lossActions(core),
      ...moveActions(core),
      ...discoveryActions(core),
    },
    stateChanged,
    signInNeeded: signInReminders(core),
    state: () => appState(core, gateway),
    setGateway: (state: GatewayState) => {
      gateway = state
      stateChanged.notify()
    },
  }
}

export type Engine = Awaited<ReturnType<typeof beginEngine>>

export async function openEngine(host: Host, limits?: Partial<Limits>): Promise<Engine> {
  const engine = await beginEngine(host, limits)
  await engine.vault.starting
  return engine
}
