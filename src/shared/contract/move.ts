// Requests that move agents' servers into Patchbay, and give them back.
import { z } from 'zod'
import { Asker, ClientId } from '../agent.ts'
import { ValueMark } from '../connection-draft.ts'
import { Sandbox } from '../sandbox.ts'
import { Ask, Detail, Skipped } from './clients.ts'
import { Nothing, request } from './request.ts'

const byServer = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value).default({})

/** Servers are named by their `key` in the plan. */
export const MoveChoices = z.object({
  agents: z.array(z.object({ client: ClientId, asks: Asker })),
  /** These stay in their files. */
  leaveOut: z.array(z.string()).default([]),
  /** What the person typed for each of a server's `asks`, by id. */
  values: byServer(z.record(z.string(), z.string())),
  /** The person's word on whether a value is secret, by the id of its mark. */
  secret: byServer(z.record(z.string(), z.boolean())),
  /** Whether a server becomes private. Left out, it is as the plan suggests. */
  private: z.record(z.string(), z.boolean()).optional(),
  /** The servers that get the sandbox that is offered. */
  sandbox: z.array(z.string()).optional(),
  /** The servers to whose private address the person allows plain HTTP. */
  allowHttp: z.array(z.string()).optional(),
})
export type MoveChoices = z.infer<typeof MoveChoices>

/** Holds only text that Patchbay writes, with secrets masked. */
export const FileChange = z.object({ path: z.string(), changes: z.array(Detail) })
export type FileChange = z.infer<typeof FileChange>

export const MoveServer = z.object({
  /** The same in every preview, while the server's entries stay as they are. */
  key: z.string(),
  name: z.string(),
  local: z.boolean(),
  /** The whole command line or the address, with its secrets masked. */
  target: z.string(),
  details: z.array(Detail),
  values: z.array(ValueMark),
  asks: z.array(Ask),
  clients: z.array(ClientId),
  /** The name of the connection that is this server already. */
  existing: z.string().nullable(),
  /** The person's choice, or else what is suggested. */
  private: z.boolean(),
  /** What it would be given in a sandbox. Null if none is on offer. */
  sandboxOffer: Sandbox.nullable(),
  /** The warning for plain HTTP to a private address. Such a server moves only with `allowHttp`. */
  plainHttp: z.string().nullable(),
  /** Why it stays in its files, if it does. */
  stays: z.string().nullable(),
  /** What will not be as before, a sentence each. */
  differences: z.array(z.string()),
})
export type MoveServer = z.infer<typeof MoveServer>

export const MoveAgent = z.object({
  client: ClientId,
  name: z.string(),
  asks: Asker,
  /** `rules` are the agent's own rules that are carried over, in words. */
  entries: z.array(
    z.object({ server: z.string(), name: z.string(), project: z.string().nullable(), rules: z.array(z.string()) }),
  ),
  differences: z.array(z.string()),
  files: z.array(FileChange),
})
export type MoveAgent = z.infer<typeof MoveAgent>

export const MovePlan = z.object({
  digest: z.string(),
  agents: z.array(MoveAgent),
  servers: z.array(MoveServer),
  /** Entries that stay in their files, and files that cannot be read. */
  skipped: z.array(Skipped),
})
export type MovePlan = z.infer<typeof MovePlan>

export const ServerTools = z.object({
  toolCount: z.number(),
  /** Tools that look like reads, and that no agent's rule denies. `hash` names the definition that was seen. */
  reads: z.array(z.object({ name: z.string(), description: z.string(), hash: z.string() })),
  needsSignIn: z.boolean(),
  /** Why it did not start. */
  problem: z.string().nullable(),
})
export type ServerTools = z.infer<typeof ServerTools>

const AgentResult = z.object({
  client: ClientId,
  name: z.string(),
  /** The names of the entries that were written. */
  entries: z.array(z.string()),
  /** What makes it read its files again. */
  reload: z.string(),
  problem: z.string().nullable(),
})

export const MovedIn = z.object({
  agents: z.array(AgentResult),
  connections: z.array(z.object({ id: z.string(), name: z.string(), added: z.boolean(), needsSignIn: z.boolean() })),
  skipped: z.array(Skipped),
})
export type MovedIn = z.infer<typeof MovedIn>

export const LeaveChoices = z.object({
  /** `also`: the ids of those `others` that are written out too. Left out, those that are `suggested`. */
  agents: z.array(z.object({ client: ClientId, also: z.array(z.string()).optional() })),
  /** Also takes out a `patchbay` entry that was there before the move. */
  disconnect: z.boolean().default(false),
})
export type LeaveChoices = z.infer<typeof LeaveChoices>

export const LeavePlan = z.object({
  digest: z.string(),
  /** Only the clients that have anything of Patchbay's. */
  agents: z.array(
    z.object({
      client: ClientId,
      name: z.string(),
      /** The entries that become its own servers again. */
      entries: z.array(z.string()),
      /** The connections that it reaches through the `patchbay` entry alone. */
      others: z.array(z.object({ id: z.string(), name: z.string(), suggested: z.boolean(), chosen: z.boolean() })),
      differences: z.array(z.string()),
      files: z.array(FileChange),
      problem: z.string().nullable(),
    }),
  ),
})
export type LeavePlan = z.infer<typeof LeavePlan>

export const MovedOut = z.object({ agents: z.array(AgentResult) })
export type MovedOut = z.infer<typeof MovedOut>

export const moveRequests = {
  /** The clients that have servers to move. `repair`: some were imported earlier, without an entry of their own. */
  'move.found': request(
    Nothing,
    z.array(z.object({ client: ClientId, name: z.string(), servers: z.number(), repair: z.boolean(), asks: Asker })),
  ),
  /** Starts and saves nothing. It opens the vault if an earlier import must be read from it. */
  'move.preview': request(MoveChoices, MovePlan),
  /** Starts one server of the plan for a moment, as its agent does, and lists its tools. It saves nothing. */
  'move.tools': request(MoveChoices.extend({ server: z.string() }), ServerTools),
  /**
   * Does what the preview with this `digest` showed, or refuses with `conflict`. `reads` has, by server, the hashes of
   * the tools that become reads. Until it answers, the new connections and their health show in the state.
   */
  'move.in': request(MoveChoices.extend({ digest: z.string(), reads: byServer(z.array(z.string())) }), MovedIn),
  'move.previewOut': request(LeaveChoices, LeavePlan),
  /** One client whose file cannot be edited does not stop the others. */
  'move.out': request(LeaveChoices.extend({ digest: z.string() }), MovedOut),
}
