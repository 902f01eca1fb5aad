// The engine's state as the window mirrors it. Tool definitions and trace rows are large, so screens ask for those.
import { z } from 'zod'
import { AgentView, ProjectView, RunView } from './agent.ts'
import { ApprovalView } from './approval.ts'
import { BundleAbout } from './bundle.ts'
import { Health, Sharing, TransportView } from './connection.ts'
import { Preferences } from './preferences.ts'
import { ListedPrompt, MissedCall } from './prompt.ts'
import { BlockedAccess, Sandbox } from './sandbox.ts'
import { SignIn, VaultState } from './sign-in.ts'

export const ConnectionView = z.object({
  id: z.string(),
  slug: z.string(),
  name: z.string(),
  service: z.string().optional(),
  transport: TransportView,
  sharing: Sharing,
  /** A local server starts where the run's agent would have started it. */
  followsAgent: z.boolean().optional(),
  /** The entry of a project's file that it was made from. */
  origin: z.object({ project: z.string(), file: z.string(), entry: z.string() }).optional(),
  /** The bundle that it was installed from. */
  bundle: z.object({ about: BundleAbout }).optional(),
  /** A local server starts confined to this, or not at all. */
  sandbox: Sandbox.optional(),
  /** Its working folder, if a sandbox is given that too. */
  workingFolder: z.string().optional(),
  /** What its sandbox kept from it since Patchbay started, newest first. */
  blocked: z.array(BlockedAccess).optional(),
  enabled: z.boolean(),
  everyone: z.boolean(),
  alwaysAsk: z.boolean(),
  acceptChanges: z.boolean(),
  keepBodies: z.boolean(),
  /** A call that would carry its text to another connection asks. */
  private: z.boolean(),
  reviewed: z.boolean(),
  health: Health,
  /** Its secrets are no longer in the vault, and must be entered again. */
  secretsLost: z.boolean(),
  signIn: SignIn,
  /** The ids of the agents that ask about its changes themselves. */
  askingAgents: z.array(z.string()),
  toolCount: z.number(),
  /** Differences from the pinned definitions that wait for the person. */
  heldCount: z.number(),
  /** The tools that the server has stopped listing since its last review. */
  removedTools: z.array(z.string()),
  /** Tools that look like reads and still ask. */
  suggestedCount: z.number(),
  /** Differs whenever `tools.list` would answer differently. */
  toolsRevision: z.number(),
})
export type ConnectionView = z.infer<typeof ConnectionView>

export const GatewayState = z.object({
  url: z.string().nullable(),
  /** Why HTTP is not served, such as a taken port. The bridge works anyway. */
  problem: z.string().nullable(),
})
export type GatewayState = z.infer<typeof GatewayState>

/** A stored record that does not parse. It stays in the file as it is. */
export const UnreadableRecord = z.object({ section: z.string(), label: z.string(), reason: z.string() })
export type UnreadableRecord = z.infer<typeof UnreadableRecord>

/** An ended run of a 2026 HTTP agent. Its token is refused in that project, for new conversations too. */
export const BlockedRun = z.object({
  id: z.string(),
  agent: z.string(),
  project: z.string().nullable(),
  since: z.number(),
})
export type BlockedRun = z.infer<typeof BlockedRun>

/** Something that went missing or wrong with no call of the person's to fail, so that it must be said by itself. */
export const Loss = z.object({
  subject: z.enum(['folder', 'settings', 'vault', 'trace', 'pins', 'error']),
  message: z.string(),
  /** The settings were found missing, a copy of them was kept, and nothing has been set up since. */
  canPutBack: z.boolean(),
})
export type Loss = z.infer<typeof Loss>

export const LOSS_TITLES: Record<Loss['subject'], string> = {
  folder: 'The data folder went missing',
  settings: 'The settings file went missing',
  vault: 'The file with your saved secrets went missing',
  trace: 'A new trace was started',
  pins: 'The accepted tool definitions went missing',
  error: 'Something went wrong inside Patchbay',
}

export const AppState = z.object({
  dataFolder: z.string(),
  preferences: Preferences,
  gateway: GatewayState,
  vault: VaultState,
  connections: z.array(ConnectionView),
  agents: z.array(AgentView),
  projects: z.array(ProjectView),
  /** For each project that is known or in use: the known ones around it, whose switches it inherits, nearest first. */
  outerProjects: z.record(z.string(), z.array(z.string())),
  runs: z.array(RunView),
  blockedRuns: z.array(BlockedRun),
  prompts: z.array(ListedPrompt),
  /** The newest first. */
  missed: z.array(MissedCall),
  approvals: z.array(ApprovalView),
  unreadable: z.array(UnreadableRecord),
  losses: z.array(Loss),
})
export type AppState = z.infer<typeof AppState>
