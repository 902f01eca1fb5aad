// Agents, projects, their switches, and live runs.
import { z } from 'zod'
import { Remote } from './remote.ts'

export const ClientId = z.enum([
  'claude-code',
  'claude-desktop',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'windsurf',
  'zed',
  'cline',
  'opencode',
  'goose',
  'pi',
])
export type ClientId = z.infer<typeof ClientId>

export const AgentId = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/,
    'An agent ID has 1 to 64 letters, digits, dots, dashes or underscores, and starts with a letter or a digit.',
  )

export const Switch = z.enum(['on', 'off', 'inherit'])
export type Switch = z.infer<typeof Switch>

/** By connection id. A connection that is not here inherits. */
export const Switches = z.record(z.string(), z.enum(['on', 'off']))
export type Switches = z.infer<typeof Switches>

/** A tool can be off for one agent. It cannot be on for one: that is up to its mode. */
export const ToolSwitch = Switch.exclude(['on'])

export const ToolOffer = z.enum(['auto', 'direct', 'search', 'code'])
export type ToolOffer = z.infer<typeof ToolOffer>

/** Who asks the person before a change runs. */
export const Asker = z.enum(['patchbay', 'agent'])
export type Asker = z.infer<typeof Asker>

export const PatienceSeconds = z.number().positive().max(86_400)

export const AgentView = z.object({
  id: AgentId,
  name: z.string(),
  client: ClientId.optional(),
  tools: ToolOffer,
  readOnly: z.boolean(),
  paused: z.boolean(),
  patienceSeconds: PatienceSeconds,
  switches: Switches,
  /** By connection id: the tools that are off for it. With `only`, so is every tool that it does not list. */
  toolSwitches: z
    .record(z.string(), z.object({ off: z.array(z.string()), only: z.array(z.string()).optional() }))
    .optional(),
  /** Set while it has moved in. Each entry leads to one connection, under the name that its server had. */
  moved: z
    .object({
      asks: Asker,
      entries: z.array(
        z.object({ connectionId: z.string(), name: z.string(), project: z.string().nullable(), asks: Asker }),
      ),
    })
    .nullable(),
  remote: Remote.optional(),
  /** When it last attached. Absent until it really has. */
  attachedAt: z.number().optional(),
})
export type AgentView = z.infer<typeof AgentView>

export const ProjectView = z.object({
  path: z.string(),
  switches: Switches,
  /** By agent id: the switches of that agent in this project. */
  agents: z.record(z.string(), Switches).optional(),
})
export type ProjectView = z.infer<typeof ProjectView>

export const RunView = z.object({
  id: z.string(),
  session: z.string(),
  agent: z.string(),
  project: z.string().nullable(),
  via: z.enum(['bridge', 'http', 'window']),
  startedAt: z.number(),
  calls: z.number(),
})
export type RunView = z.infer<typeof RunView>
