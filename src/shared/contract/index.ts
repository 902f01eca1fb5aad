// The one IPC contract: all that the window can ask of the main process, and all that it is told.
import { z } from 'zod'
import type { FailureReport } from '../errors.ts'
import { StateChanges } from '../state-changes.ts'
import { bundleRequests } from './bundles.ts'
import { clientRequests } from './clients.ts'
import { connectionRequests } from './connections.ts'
import { desktopRequests } from './desktop.ts'
import { discoveryRequests } from './discovery.ts'
import { lossRequests } from './losses.ts'
import { moveRequests } from './move.ts'
import { policyRequests } from './policy.ts'
import { sandboxRequests } from './sandbox.ts'
import { signInRequests } from './sign-in.ts'
import { traceRequests } from './trace.ts'
import { updateRequests } from './updates.ts'

const engineRequests = {
  ...connectionRequests,
  ...bundleRequests,
  ...sandboxRequests,
  ...signInRequests,
  ...policyRequests,
  ...traceRequests,
  ...clientRequests,
  ...lossRequests,
  ...moveRequests,
  ...discoveryRequests,
}

export const requests = { ...engineRequests, ...desktopRequests, ...updateRequests }

export const events = {
  state: StateChanges,
  /** Something that a screen asks for has changed, and is worth asking for again. */
  stale: z.enum(['trace', 'clients', 'updates']),
  /** A menu, the tray or a notification sends the window to a route, such as `connections/<id>` or `prompt/<id>`. */
  navigate: z.string(),
  /** Whether the prompt window ignores the keyboard, which it was handed unasked. */
  keysIgnored: z.boolean(),
  /** `app.takeOpenedFiles` has something to give. */
  filesOpened: z.void(),
}

export type RequestName = keyof typeof requests
export type InputOf<Name extends RequestName> = z.input<(typeof requests)[Name]['input']>
export type OutputOf<Name extends RequestName> = z.output<(typeof requests)[Name]['output']>
export type EventName = keyof typeof events
export type EventOf<Name extends EventName> = z.output<(typeof events)[Name]>

export type Reply<Value> = { ok: true; value: Value } | { ok: false; error: FailureReport }

/** What the preload script exposes as `window.patchbay`. */
export interface WindowApi {
  request<Name extends RequestName>(name: Name, input: InputOf<Name>): Promise<Reply<OutputOf<Name>>>
  on<Name extends EventName>(name: Name, listener: (event: EventOf<Name>) => void): () => void
  /** The path of a file that was dropped on the window. */
  pathOf(file: File): string
}
