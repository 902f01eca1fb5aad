// Requests that offer, check and change the sandbox of a local server.
import { z } from 'zod'
import { DraftTransport } from '../connection-draft.ts'
import { Sandbox, SandboxEdit } from '../sandbox.ts'
import { ById, Nothing, request } from './request.ts'

export const sandboxRequests = {
  /** Why no sandbox can be had on this computer. After a failure, it is tried afresh. */
  'sandbox.problem': request(Nothing, z.object({ reason: z.string(), advice: z.string() }).nullable()),
  /**
   * What a saved or a new server seems to need, or null if it can have no sandbox. With `words`, paths are looked for
   * in those alone.
   */
  'sandbox.offer': request(
    z.union([ById, z.object({ transport: DraftTransport, words: z.array(z.string()).optional() })]).nullable(),
    Sandbox.nullable(),
  ),
  /** Saves nothing. With `id`, paths that this connection has already need not exist. */
  'sandbox.check': request(
    z.object({ id: z.string().optional(), sandbox: Sandbox }),
    z.object({ sandbox: Sandbox, warnings: z.array(z.string()) }),
  ),
  /** Null switches it off. */
  'sandbox.set': request(ById.extend({ sandbox: Sandbox.nullable() }), Nothing),
  'sandbox.edit': request(ById.extend({ edit: SandboxEdit }), Nothing),
}
