// Requests that add, edit, test and remove connections.
import { z } from 'zod'
import { ConnectionDraft, ValueMark } from '../connection-draft.ts'
import { Health } from '../connection.ts'
import { Sandbox } from '../sandbox.ts'
import { ById, Nothing, request } from './request.ts'

export const connectionRequests = {
  /** Checks a draft and saves nothing. `commands` are the command lines that saving it would run for the first time. */
  'connections.check': request(
    ConnectionDraft,
    z.object({ commands: z.array(z.string()), endsSignIn: z.boolean().optional(), sandbox: Sandbox.optional() }),
  ),
  /** Which values of a draft, finished or not, would be secret. It never holds a saved secret. */
  'connections.marks': request(ConnectionDraft, z.array(ValueMark)),
  /** Answers once the connection is saved. Connecting and pinning go on, and show in its health. */
  'connections.save': request(ConnectionDraft, ById),
  'connections.set': request(
    ById.extend({
      enabled: z.boolean().optional(),
      alwaysAsk: z.boolean().optional(),
      acceptChanges: z.boolean().optional(),
      keepBodies: z.boolean().optional(),
      private: z.boolean().optional(),
    }),
    Nothing,
  ),
  /** Connects now, skipping any back-off, and compares definitions. */
  'connections.test': request(ById, Health),
  /** Stops it, or cancels a start that is under way. The next call starts it again. */
  'connections.stop': request(ById, Nothing),
  'connections.remove': request(ById, Nothing),
  /** The redacted end of what a local server wrote to stderr. */
  'connections.output': request(ById, z.string()),
}
