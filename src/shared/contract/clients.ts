// Requests that wire agents' config files, import from them, and trust project files.
import { z } from 'zod'
import { AgentId, ClientId } from '../agent.ts'
import { ValueMark } from '../connection-draft.ts'
import { Sandbox } from '../sandbox.ts'
import { ById, Nothing, request } from './request.ts'

export const ClientView = z.object({
  id: ClientId,
  name: z.string(),
  installed: z.boolean(),
  /** `waiting`: the entry is there, and the agent has not attached through it yet. `lost`: it was removed or altered. */
  state: z.enum(['not_connected', 'waiting', 'connected', 'lost']),
  files: z.array(z.string()),
  problem: z.string().nullable(),
  /** What makes it read its file again. */
  reload: z.string(),
  /** The files of which a sealed backup is kept. */
  backups: z.array(z.string()),
})
export type ClientView = z.infer<typeof ClientView>

/** Holds only text that Patchbay wrote, so nothing of another entry reaches the window. */
export const FileEdit = z.object({
  path: z.string(),
  change: z.enum(['create', 'add', 'replace', 'none']),
  line: z.number(),
  added: z.string(),
})
export type FileEdit = z.infer<typeof FileEdit>

export const Wired = z.object({
  files: z.array(FileEdit),
  /** A file was edited while there was no key to seal a backup with, so none was kept. */
  withoutBackup: z.boolean(),
})
export type Wired = z.infer<typeof Wired>

/** `restored`: the file is as it was before Connect. `removed`: it had changed since, and only the entry was taken out. */
export const Unwired = z.array(z.object({ path: z.string(), change: z.enum(['restored', 'removed']) }))
export type Unwired = z.infer<typeof Unwired>

export const Detail = z.object({ label: z.string(), value: z.string() })
export type Detail = z.infer<typeof Detail>

/** A value that a file names and does not hold. */
export const Ask = z.object({
  id: z.string(),
  label: z.string(),
  /** What happens if it is left empty. Null if the server cannot do without it. */
  otherwise: z.string().nullable(),
})
export type Ask = z.infer<typeof Ask>

export const Skipped = z.object({ name: z.string(), file: z.string().nullable(), reason: z.string() })
export type Skipped = z.infer<typeof Skipped>

/** The person's word on what is secret: by a server's key, and then by the id of a value. */
export const SecretMarks = z.record(z.string(), z.record(z.string(), z.boolean()))
export type SecretMarks = z.infer<typeof SecretMarks>

const Given = z.object({ format: ClientId.optional(), secret: SecretMarks.optional() })

export const ImportSource = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('found') }),
  Given.extend({ kind: z.literal('file'), path: z.string() }),
  Given.extend({ kind: z.literal('text'), text: z.string() }),
])
export type ImportSource = z.infer<typeof ImportSource>

export const ImportServer = z.object({
  key: z.string(),
  name: z.string(),
  local: z.boolean(),
  /** The whole command line or the address, with its secrets masked. */
  target: z.string(),
  details: z.array(Detail),
  /** How many of its values go into the vault. */
  secrets: z.number(),
  values: z.array(ValueMark),
  enabled: z.boolean(),
  /** The agents whose own files hold it. */
  clients: z.array(ClientId),
  /** The name of the connection that is this server already. */
  existing: z.string().nullable(),
  /** That connection is off and has never run. The import switches it on, for these agents alone. */
  switchesOn: z.boolean(),
  /** The review's tick. Nothing is private unless the choice says so. */
  suggestsPrivate: z.boolean(),
  /** What it would be given in a sandbox. Null if none is on offer. */
  sandboxOffer: Sandbox.nullable(),
  /** The warning for plain HTTP to a private address. Such a server is imported only with `allowHttp`. */
  plainHttp: z.string().nullable(),
  asks: z.array(Ask),
  notes: z.array(z.string()),
})
export type ImportServer = z.infer<typeof ImportServer>

export const ImportPlan = z.object({ id: z.string(), servers: z.array(ImportServer), skipped: z.array(Skipped) })
export type ImportPlan = z.infer<typeof ImportPlan>

export const ImportChoice = z.object({
  plan: z.string(),
  servers: z.array(
    z.object({
      key: z.string(),
      values: z.record(z.string(), z.string()).default({}),
      private: z.boolean().optional(),
      sandbox: Sandbox.optional(),
      allowHttp: z.boolean().optional(),
    }),
  ),
  /** On for every agent, and not only for those that had it. */
  everyone: z.boolean().default(false),
})
export type ImportChoice = z.infer<typeof ImportChoice>

export const Imported = z.object({
  connections: z.array(z.object({ key: z.string(), id: z.string(), name: z.string(), added: z.boolean() })),
  skipped: z.array(Skipped),
  /** The files that still hold what was imported. */
  files: z.array(z.object({ path: z.string(), client: ClientId.nullable(), entries: z.array(z.string()) })),
})
export type Imported = z.infer<typeof Imported>

export const Removal = z.object({ id: z.string(), path: z.string(), entries: z.array(z.string()), at: z.number() })
export type Removal = z.infer<typeof Removal>

/** What Undo does where the file has another entry of that name: put the old one in its place, or beside it. */
export const NameInUse = z.enum(['replace', 'keep-both'])
export type NameInUse = z.infer<typeof NameInUse>

export const ProjectEntry = z.object({
  name: z.string(),
  /** Names this exact entry. */
  hash: z.string(),
  /** `changed`: an earlier form of it was trusted. */
  state: z.enum(['new', 'changed', 'trusted']),
  details: z.array(Detail),
  asks: z.array(Ask),
  canBeConfined: z.boolean(),
  connectionId: z.string().nullable(),
})
export type ProjectEntry = z.infer<typeof ProjectEntry>

export const ProjectServers = z.object({
  entries: z.array(ProjectEntry),
  skipped: z.array(Skipped),
  /** Connections whose entry is no longer in the project's files. No run is offered them. */
  gone: z.array(z.object({ connectionId: z.string(), name: z.string() })),
})
export type ProjectServers = z.infer<typeof ProjectServers>

const ByClient = z.object({ client: ClientId })

export const clientRequests = {
  'clients.list': request(Nothing, z.array(ClientView)),
  'clients.preview': request(ByClient, z.array(FileEdit)),
  /** Adds the client's agent too, if there is none. The agent's ID is the client's. */
  'clients.connect': request(ByClient, Wired),
  'clients.disconnect': request(ByClient, Unwired),
  /** Writes out a copy of a file as it was before Connect. */
  'clients.saveBackup': request(ByClient.extend({ file: z.string(), to: z.string() }), Nothing),
  /** What to put in any other agent's config. `http` holds `<token>` where the token goes, and needs the gateway's `url`. */
  'clients.snippets': request(
    z.object({ agent: AgentId, url: z.string().nullable() }),
    z.object({ bridge: z.string(), commandLine: z.string(), http: z.string().nullable() }),
  ),

  /** Starts and saves nothing. The plan stays in the main process, with its secrets. */
  'imports.preview': request(ImportSource, ImportPlan),
  /** The person's consent to the commands that the plan showed. Connecting and pinning go on after it answers. */
  'imports.apply': request(ImportChoice, Imported),
  /** Takes the entries that a plan imported out of one of its files. */
  'imports.takeOut': request(z.object({ plan: z.string(), path: z.string() }), Removal),
  /** The removals that can still be undone. */
  'imports.removals': request(Nothing, z.array(Removal)),
  /** Without `inUse`, a name that is in use again is refused with `conflict`, and the backup stays. */
  'imports.undo': request(ById.extend({ inUse: NameInUse.optional() }), Nothing),
  /** Deletes a removal's sealed backup. */
  'imports.forget': request(ById, Nothing),

  'projectFiles.list': request(z.object({ project: z.string() }), ProjectServers),
  /** Answers with the connection that the entry became. */
  'projectFiles.trust': request(
    z.object({
      project: z.string(),
      hash: z.string(),
      values: z.record(z.string(), z.string()).default({}),
      /** Confines it to its project. One that has a sandbox keeps that either way. */
      sandbox: z.boolean().optional(),
    }),
    ById,
  ),
}
