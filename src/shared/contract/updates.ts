// Requests about updates of the app itself, and the states that an update goes through.
import { z } from 'zod'
import { Nothing, request } from './request.ts'

const version = z.string()

export const UpdateState = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('unchecked') }),
  z.object({ kind: z.literal('checking') }),
  z.object({ kind: z.literal('newest') }),
  z.object({ kind: z.literal('failed'), problem: z.string() }),
  z.object({ kind: z.literal('downloading'), version, percent: z.int() }),
  /** `problem` is why the last try did not install it. */
  z.object({ kind: z.literal('ready'), version, problem: z.string().optional() }),
  /** `waitsFor` is a phrase such as "Cursor to close". */
  z.object({ kind: z.literal('waiting'), version, waitsFor: z.string() }),
  z.object({ kind: z.literal('installing'), version }),
])
export type UpdateState = z.infer<typeof UpdateState>

/** `host` is that of the feed. Without one, `why` says why this copy cannot update itself. */
export const UpdateStatus = z.union([z.object({ host: z.string(), state: UpdateState }), z.object({ why: z.string() })])
export type UpdateStatus = z.infer<typeof UpdateStatus>

export const updateRequests = {
  'updates.status': request(Nothing, UpdateStatus),
  /** Looks for a newer version, and downloads it. */
  'updates.check': request(Nothing, Nothing),
  /** Installs and restarts once no run is live and no prompt waits, or with `now` at once. */
  'updates.install': request(z.object({ now: z.boolean() }), Nothing),
  /** Stops a check, a download or the wait. */
  'updates.cancel': request(Nothing, Nothing),
}
