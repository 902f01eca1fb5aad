// Requests that say who may do what: agents, switches, tool modes, prompts and standing approvals.
import { z } from 'zod'
import { AgentId, ClientId, PatienceSeconds, Switch, ToolOffer, ToolSwitch } from '../agent.ts'
import { FailureReport } from '../errors.ts'
import { Preferences } from '../preferences.ts'
import { Answer, CallPrompt } from '../prompt.ts'
import { JsonObject, ToolMode, ToolResult, ToolView } from '../tool.ts'
import { RemoteDraft, RemoteWay } from '../remote.ts'
import { ById, Nothing, request } from './request.ts'

const AgentName = z.string().trim().min(1, 'Give the agent a name.').max(80, 'A name has at most 80 characters.')
/** The only time that a token can be read. */
const NewToken = z.object({ id: z.string(), token: z.string() })

export const policyRequests = {
  'agents.add': request(
    z.object({
      /** Left out, it is made from the name. */
      id: AgentId.optional(),
      name: AgentName,
      client: ClientId.optional(),
      tools: ToolOffer.optional(),
      readOnly: z.boolean().optional(),
      remote: RemoteDraft.optional(),
    }),
    NewToken,
  ),
  'agents.set': request(
    ById.extend({
      name: AgentName.optional(),
      tools: ToolOffer.optional(),
      readOnly: z.boolean().optional(),
      paused: z.boolean().optional(),
      patienceSeconds: PatienceSeconds.optional(),
    }),
    Nothing,
  ),
  'agents.newToken': request(ById, NewToken),
  /** How to connect an agent that runs elsewhere, with the gateway at `url`. */
  'agents.remoteWays': request(ById.extend({ url: z.url().nullable() }), z.array(RemoteWay)),
  'agents.remove': request(ById, Nothing),
  'runs.end': request(ById, Nothing),
  'runs.unblock': request(ById, Nothing),
  'projects.add': request(z.object({ path: z.string() }), z.object({ path: z.string() })),
  'projects.remove': request(z.object({ path: z.string() }), Nothing),
  /** With neither `agent` nor `project`, the switch for everyone. With both, that agent's in that project. */
  'access.set': request(
    z.object({ connectionId: z.string(), to: Switch, agent: z.string().optional(), project: z.string().optional() }),
    Nothing,
  ),
  /** Switches these connections on for the agent, and every other one off. */
  'access.exactly': request(z.object({ agent: z.string(), connectionIds: z.array(z.string()) }), Nothing),
  'tools.list': request(z.object({ connectionId: z.string() }), z.array(ToolView)),
  'tools.setMode': request(z.object({ connectionId: z.string(), tools: z.array(z.string()), mode: ToolMode }), Nothing),
  /** Without `tool`, it is every tool, those that the server adds later too. */
  'tools.setSwitch': request(
    z.object({ connectionId: z.string(), agent: z.string(), tool: z.string().optional(), to: ToolSwitch }),
    Nothing,
  ),
  /** The first review: these tools become reads, and the suggestion is not made again. */
  'tools.confirmReads': request(z.object({ connectionId: z.string(), tools: z.array(z.string()) }), Nothing),
  /** Asks again about the changes that were rejected. */
  'tools.reconsider': request(z.object({ connectionId: z.string() }), Nothing),
  /** "Try it". `attempt` is any id that the window makes up, so that it can cancel. `project` is where it runs. */
  'tools.try': request(
    z.object({
      attempt: z.string(),
      connectionId: z.string(),
      tool: z.string(),
      arguments: JsonObject,
      project: z.string().optional(),
    }),
    ToolResult,
  ),
  'tools.cancelTry': request(z.object({ attempt: z.string() }), Nothing),
  /** Accepting a link opens it in the browser. */
  'prompts.answer': request(Answer, Nothing),
  /** One result for each answer, in their order. One that fails does not stop the others. */
  'prompts.answerMany': request(
    z.object({ answers: z.array(Answer) }),
    z.array(z.object({ id: z.string(), failure: FailureReport.nullable() })),
  ),
  /** A call that waits, or a missed one as it waited. */
  'prompts.call': request(ById, CallPrompt.omit({ arguments: true })),
  /** The next piece of that call's arguments as JSON, so that no message holds up either process. */
  'prompts.arguments': request(
    ById.extend({ from: z.int().nonnegative() }),
    z.object({ bytes: z.instanceof(Uint8Array), isLast: z.boolean() }),
  ),
  /** "Allow next time": exactly that call runs once, if its agent makes it in the same project within an hour. */
  'missed.allow': request(ById, Nothing),
  /** Also takes back "Allow next time". */
  'missed.dismiss': request(z.object({ ids: z.array(z.string()) }), Nothing),
  'approvals.revoke': request(ById, Nothing),
  /** Those that have ended meanwhile are passed over. */
  'approvals.revokeMany': request(z.object({ ids: z.array(z.string()) }), Nothing),
  'preferences.set': request(Preferences.partial(), Nothing),
}
