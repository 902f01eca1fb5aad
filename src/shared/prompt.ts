// Everything that waits for the person, and the answers that they can give.
import { z } from 'zod'
import { When } from './approval.ts'
import { Flow, Source } from './flow.ts'
import { CallPreview } from './preview.ts'
import { DefinitionChange, JsonObject } from './tool.ts'

/** What an accepted tool keeps, each by the tools' names. Whatever is not named here ends. */
export const Kept = z.object({
  keepRead: z.array(z.string()),
  keepAllow: z.array(z.string()),
  keepApprovals: z.array(z.string()),
})
export type Kept = z.infer<typeof Kept>

export const Answer = z.object({
  id: z.string(),
  /** `once`, `run`, `hour` and `always` answer a call, and `accept` the other kinds. `cancel` is for questions only. */
  answer: z.enum(['once', 'run', 'hour', 'always', 'accept', 'deny', 'cancel']),
  /** What a standing approval is for. Left out, this tool. `flow`: only the prompt's pair of connections. */
  scope: z.enum(['tool', 'connection', 'flow']).optional(),
  /** Whom it is for. Left out, this agent. `all` needs `hour` or `always`. */
  agents: z.enum(['this', 'all']).optional(),
  /** Holds a standing approval to the call's project. */
  inProject: z.boolean().optional(),
  /** Holds a standing approval to the present values of these arguments. */
  limit: z.array(z.string()).optional(),
  /** Holds a standing approval to paths inside a folder. */
  inside: z.array(z.object({ argument: z.string(), folder: z.string() })).optional(),
  /** Holds a standing approval to SQL that only reads, to a command's first words, or to a host. */
  when: z.array(When).optional(),
  /** With `deny`: what the model reads. */
  note: z.string().max(4000).optional(),
  /** With `deny`: also denies every other call of this run that is waiting. */
  wholeRun: z.boolean().optional(),
  /** With `deny`: also ends the script that made the call. */
  stopScript: z.boolean().optional(),
  /** With `accept` of a form: its values. */
  content: JsonObject.optional(),
  /** With `content`: a field that it leaves out is not sent. Otherwise that field's default is. */
  withoutDefaults: z.boolean().optional(),
  /** The tool changes that this answers, by id. Left out, all of them. */
  changes: z.array(z.string()).optional(),
  ...Kept.partial().shape,
})
export type Answer = z.infer<typeof Answer>

const waiting = { id: z.string(), createdAt: z.number() }

export const CallPrompt = z.object({
  ...waiting,
  kind: z.literal('call'),
  agent: z.string(),
  agentName: z.string(),
  /** The same for all the calls of what the person sees as one run. */
  session: z.string(),
  project: z.string().nullable(),
  /** The connection's slug. */
  connection: z.string(),
  connectionName: z.string(),
  /** The server's own name for it, or `resources/read` or `prompts/get`. */
  tool: z.string(),
  title: z.string().nullable(),
  description: z.string().nullable(),
  /** Exactly what will be sent, except that stored secrets are masked. */
  arguments: JsonObject,
  ...CallPreview.shape,
  /** False for `always-ask` and for "Try it", where the only yes is `once`. */
  offersStanding: z.boolean(),
  /** The arguments that hold an absolute path, each with the folder that a standing approval could be held to. */
  folders: z.array(z.object({ argument: z.string(), folder: z.string() })),
  /** The latest first. */
  sources: z.array(Source),
  /** Set when the call would carry private text to another connection. A yes for longer than once then covers that pair. */
  flow: Flow.nullable(),
  /** What an answer's `when` could hold for this call. */
  offeredConditions: z.array(When),
  /** It is SQL that writes or a shell command, so an approval of the whole connection would not cover it. */
  needsOwnApproval: z.boolean(),
  /** The standing approval that a careful person would give. It never outlasts the run. */
  suggested: Answer.omit({ id: true }).nullable(),
  /** The person denied the same call earlier in this run. */
  deniedBefore: z.boolean(),
  /** A script made it, which `stopScript` would end. */
  inScript: z.boolean(),
  /** The agent has stopped waiting, so a yes runs nothing until it calls again. The only field that changes. */
  mustCallAgain: z.boolean(),
})
export type CallPrompt = z.infer<typeof CallPrompt>

export const ToolChangePrompt = z.object({
  ...waiting,
  kind: z.literal('tool-change'),
  connection: z.string(),
  connectionName: z.string(),
  /** Names the review. When its changes differ, a prompt with a new `id` and the same key takes this one's place. */
  key: z.string(),
  changes: z.array(DefinitionChange),
  /** The changes of this review that have been answered, by id. */
  answered: z.record(z.string(), z.enum(['accepted', 'rejected'])),
  /** The tools that the server has stopped listing since its last review. */
  removed: z.array(z.string()),
  /** Accepts every change, and keeps what nothing speaks against. */
  suggested: Kept.extend({ answer: z.literal('accept') }),
})
export type ToolChangePrompt = z.infer<typeof ToolChangePrompt>

export const SettingsPrompt = z.object({
  ...waiting,
  kind: z.literal('settings'),
  /** One sentence in Patchbay's words. */
  summary: z.string(),
  /** What came from outside: a whole command, a URL, a file's name. */
  details: z.array(z.object({ label: z.string(), value: z.string() })),
  /** Set when no command asks, but this connection's sandboxed server, for a new host. */
  connectionName: z.string().optional(),
})
export type SettingsPrompt = z.infer<typeof SettingsPrompt>

/** A server's question: a form when it has `schema`, a link when it has `url`. */
export const Question = z.object({ message: z.string(), schema: JsonObject.optional(), url: z.string().optional() })
export type Question = z.infer<typeof Question>

export const QuestionPrompt = Question.extend({
  ...waiting,
  kind: z.literal('question'),
  /** Whose call it is about, and of which tool. Null where the server's question may be about several. */
  agent: z.string().nullable(),
  agentName: z.string().nullable(),
  tool: z.string().nullable(),
  connection: z.string(),
  connectionName: z.string(),
})
export type QuestionPrompt = z.infer<typeof QuestionPrompt>

export type Prompt = CallPrompt | ToolChangePrompt | SettingsPrompt | QuestionPrompt

/** A call as the windows' state holds it. */
export const ListedCall = CallPrompt.extend({
  /** What its previews warn of. */
  warnings: z.array(z.string()),
  /** It is large, so its arguments, previews and offers are left empty. A window asks for those. */
  isPartial: z.boolean(),
})
export type ListedCall = z.infer<typeof ListedCall>

export const ListedPrompt = z.discriminatedUnion('kind', [ListedCall, ToolChangePrompt, SettingsPrompt, QuestionPrompt])
export type ListedPrompt = z.infer<typeof ListedPrompt>

/** What the person takes for one prompt, through every `id` that it has. */
export function keyOf(prompt: Prompt): string {
  return prompt.kind === 'tool-change' ? prompt.key : prompt.id
}

/** A call that asked and gave up before the person answered. Its id is that of its prompt. */
export const MissedCall = CallPrompt.pick({
  id: true,
  agent: true,
  agentName: true,
  project: true,
  connection: true,
  connectionName: true,
  tool: true,
  title: true,
  summary: true,
  flow: true,
}).extend({
  gaveUpAt: z.number(),
  /** How often the same call was missed. */
  times: z.number(),
  /** After "Allow next time": until then, exactly this call runs once without asking. */
  allowedUntil: z.number().nullable(),
})
export type MissedCall = z.infer<typeof MissedCall>
