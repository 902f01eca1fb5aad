// The records that Patchbay stores. These schemas are the stored format, so a change here needs a step in formats.ts.
// That holds for the enums from shared/ too, which the window also uses. test/stored-formats.test.ts notices any change.
import { z } from 'zod'
import { AgentId, Asker, ClientId, Switches, ToolOffer } from '#shared/agent.ts'
import { BundleAbout, BundleField } from '#shared/bundle.ts'
import { Sharing } from '#shared/connection.ts'
import { Remote } from '#shared/remote.ts'
import { Sandbox } from '#shared/sandbox.ts'
import { JsonObject, ToolMode } from '#shared/tool.ts'

const Port = z.number().int().min(0).max(65_535)

export const Preferences = z.object({
  gatewayPort: Port,
  redirectPort: Port,
  retentionDays: z.number().int().min(1).max(3650),
  retentionMegabytes: z.number().int().min(1).max(100_000),
  theme: z.enum(['system', 'light', 'dark']),
  startAtLogin: z.boolean(),
  allowServe: z.boolean(),
  paused: z.boolean(),
  clientMetadataUrl: z.union([z.literal(''), z.url({ protocol: /^https$/ })]),
  firstStartDone: z.boolean(),
  checkForUpdates: z.boolean().optional(),
})
export type Preferences = z.infer<typeof Preferences>

/** A variable or header. Without `plain`, its value is in the vault. */
export const StoredValue = z.object({ name: z.string(), plain: z.string().optional() })
export type StoredValue = z.infer<typeof StoredValue>

export const Auth = z.discriminatedUnion('kind', [
  // Saved headers only, if any. A 401 never starts OAuth.
  z.object({ kind: z.literal('none') }),
  // OAuth if and when the server asks for it.
  z.object({
    kind: z.literal('oauth'),
    scopes: z.array(z.string()).default([]),
    clientId: z.string().optional(),
    hasClientSecret: z.boolean().default(false),
    redirectHost: z.enum(['127.0.0.1', 'localhost']).default('127.0.0.1'),
    /** Takes the place of `redirectHost`, and of the sign-in port in Settings. */
    redirectUri: z.string().optional(),
    /** Exactly this issuer is accepted, although it differs from the address that named it. */
    issuer: z.string().optional(),
    /** Extra parameters of the authorization request, such as `audience`. */
    params: z.record(z.string(), z.string()).optional(),
  }),
  z.object({ kind: z.literal('command'), command: z.string() }),
])
export type Auth = z.infer<typeof Auth>

/** Where `url`, `args` or a token command carry a secret, they hold `[redacted]` in its place and the vault has the rest. */
export const Transport = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('stdio'),
    command: z.string(),
    args: z.array(z.string()),
    cwd: z.string().optional(),
    env: z.array(StoredValue),
  }),
  z.object({ kind: z.literal('folder'), path: z.string() }),
  z.object({
    kind: z.literal('http'),
    url: z.string(),
    headers: z.array(StoredValue),
    auth: Auth,
    /** The person has allowed plain HTTP to this private address. */
    allowHttp: z.boolean().optional(),
    /** The paths of a client certificate and its key, as PEM files. */
    certificate: z.object({ cert: z.string(), key: z.string() }).optional(),
  }),
])
export type Transport = z.infer<typeof Transport>

/** The trusted entry of a project file that a connection was made from. */
const ProjectOrigin = z.object({ project: z.string(), file: z.string(), entry: z.string(), hash: z.string() })

/** How a bundle starts on this system, with its variables as the manifest has them. */
const BundleStart = z.object({ command: z.string(), args: z.array(z.string()), env: z.record(z.string(), z.string()) })
export type BundleStart = z.infer<typeof BundleStart>

/** All that is needed to make the transport anew, so the manifest is read only once. */
const Bundle = z.object({
  about: BundleAbout,
  sha256: z.string(),
  /** The name of its folder, among the bundles of the data folder. */
  folder: z.string().regex(/^[a-f\d]+$/),
  /** The whole path of that folder at the install, as the transport has it. */
  root: z.string().min(1),
  start: BundleStart,
  fields: z.array(BundleField),
})
export type Bundle = z.infer<typeof Bundle>

export const Connection = z.object({
  id: z.string(),
  slug: z.string().regex(/^[a-z0-9-]{1,20}$/),
  name: z.string(),
  /** The gallery's service, for its icon and guide. */
  service: z.string().optional(),
  transport: Transport,
  /** Names the vault entry that belongs with this transport. An edit writes a new entry first, so a crash leaves a matching pair. */
  secrets: z.string().optional(),
  /** Arguments and parts of the address that look secret, and that the person has called plain. */
  plainParts: z.array(z.string()).optional(),
  sharing: Sharing.default('shared'),
  /** A local server starts where the run's agent would have started it, and is told of that agent's own roots. */
  followsAgent: z.boolean().optional(),
  origin: ProjectOrigin.optional(),
  /** A local server starts confined to this, or not at all. */
  sandbox: Sandbox.optional(),
  bundle: Bundle.optional(),
  enabled: z.boolean().default(true),
  everyone: z.boolean().default(true),
  alwaysAsk: z.boolean().default(false),
  acceptChanges: z.boolean().default(false),
  keepBodies: z.boolean().default(true),
  /** A call that would carry its text to another connection asks. */
  private: z.boolean().optional(),
  /** The person has seen the suggested reads. */
  reviewed: z.boolean().default(false),
  /** A tool that is not listed here asks. */
  modes: z.array(z.object({ tool: z.string(), mode: ToolMode })).default([]),
})
export type Connection = z.infer<typeof Connection>

/** One of a client's own permission rules. In `tool`, a `*` stands for any text. */
const ToolRule = z.object({
  effect: z.enum(['allow', 'ask', 'deny']),
  tool: z.string(),
  project: z.string().optional(),
})
export type ToolRule = z.infer<typeof ToolRule>

/** An entry in the client's file that leads to one connection, under the name that its server had. */
const OwnEntry = z.object({
  connectionId: z.string(),
  /** What the entry calls that connection. */
  slug: z.string().optional(),
  file: z.string(),
  keyPath: z.array(z.string()),
  project: z.string().optional(),
  asks: Asker,
  /** The client's rules at the time of the move, in the order in which they decide. */
  rules: z.array(ToolRule),
  /** The rules become switches and approvals once the connection's tools are known, which may take a sign-in. */
  rulesApplied: z.boolean(),
})
export type OwnEntry = z.infer<typeof OwnEntry>

/** A setting of the client that the move changed. Without `before`, it was not there. */
const ChangedSetting = z.object({
  file: z.string(),
  syntax: z.enum(['json', 'toml', 'yaml']),
  keyPath: z.array(z.string()),
  before: z.unknown().optional(),
  after: z.unknown(),
})
export type ChangedSetting = z.infer<typeof ChangedSetting>

/** All that moving out needs. It is here, and not beside the sealed copies, so that a backup carries it. */
const Move = z.object({
  asks: Asker,
  /** The `patchbay` entry came with the move, and so leaves with it. */
  connected: z.boolean(),
  entries: z.array(OwnEntry),
  settings: z.array(ChangedSetting),
})
export type Move = z.infer<typeof Move>

export const Agent = z.object({
  id: AgentId,
  name: z.string(),
  client: ClientId.optional(),
  /** SHA-256 of its token, in hex. */
  tokenHash: z.string(),
  tools: ToolOffer.default('auto'),
  readOnly: z.boolean().default(false),
  paused: z.boolean().default(false),
  /** How long a call waits for the person before the agent is told to repeat it. */
  patienceSeconds: z.number().positive().max(86_400).default(50),
  switches: Switches.default({}),
  /** By connection id: the tools that are off for this agent. With `only`, so is every tool that it does not list. */
  toolSwitches: z
    .record(z.string(), z.object({ off: z.array(z.string()), only: z.array(z.string()).optional() }))
    .optional(),
  move: Move.optional(),
  /** Set if it runs elsewhere. It then always needs its token. */
  remote: Remote.optional(),
  /** When it last attached. Absent until it really has. */
  attachedAt: z.number().optional(),
})
export type Agent = z.infer<typeof Agent>

export const Project = z.object({
  path: z.string(),
  switches: Switches.default({}),
  /** By agent id: the switches of that agent in this project. */
  agents: z.record(z.string(), Switches).optional(),
})
export type Project = z.infer<typeof Project>

export const StandingApproval = z.object({
  id: z.string(),
  /** Null: every agent. */
  agent: z.string().nullable(),
  connectionId: z.string(),
  /** Null: the whole connection. */
  tool: z.string().nullable(),
  /** The hash of the definition that the person saw. A whole connection has `definitions` instead. */
  definition: z.string().nullable(),
  definitions: z.array(z.string()).optional(),
  /** The id of a private connection whose text may go to this one. Such an approval has no tool and no definitions. */
  flowFrom: z.string().optional(),
  /** It holds only for runs in this project, or in one inside it. */
  project: z.string().optional(),
  /** The arguments that it is held to. Their values are in the vault. */
  limited: z.array(z.string()),
  createdAt: z.number(),
  /** Set when it is for an hour. */
  expiresAt: z.number().optional(),
  /** With `expiresAt`: the time when it was last saved. A clock that reads earlier has been set back. */
  seenAt: z.number().optional(),
  uses: z.number().default(0),
  lastUsedAt: z.number().optional(),
})
export type StandingApproval = z.infer<typeof StandingApproval>

/** The conditions of a standing approval, as the vault and a backup hold them. */
export const StoredConditions = z.array(
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('equals'), argument: z.string(), value: z.unknown() }),
    z.object({ kind: z.literal('inside'), argument: z.string(), folder: z.string() }),
    z.object({ kind: z.literal('sql'), argument: z.string() }),
    z.object({ kind: z.literal('command'), argument: z.string(), command: z.string() }),
    z.object({ kind: z.literal('host'), argument: z.string(), host: z.string() }),
  ]),
)

/** A tool's definition, as the pins hold it. */
export const StoredDefinition = z.object({
  name: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: z.unknown().optional(),
  outputSchema: z.unknown().optional(),
  annotations: JsonObject.optional(),
  icons: z.array(JsonObject).optional(),
  _meta: JsonObject.optional(),
})
