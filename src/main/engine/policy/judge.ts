// Gathers the facts about a call as they are at this instant, and lets `decide` rule on them.
import { Refusal } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tool.ts'
import type { Run } from '../agents/run.ts'
import type { Host } from '../host.ts'
import type { Access } from './access.ts'
import type { Approvals } from './approvals.ts'
import type { Catalog, Target } from '../tools/catalog.ts'
import { isChangeDespiteRead } from './arguments/reading.ts'
import type { Denials } from './denials.ts'
import type { AskedFlow, Carried } from './flow/carried.ts'
import type { Flows } from './flow/flows.ts'
import { reachesOwnFiles } from './own-files.ts'
import { type CallFacts, type Decision, decide } from './decide.ts'
import { refusalFor } from './refusals.ts'
import type { ToolEntry } from '../tools/tool-table.ts'

export interface JudgeParts {
  host: Host
  access: Access
  catalog: Catalog
  approvals: Approvals
  denials: Denials
  flows: Flows
}

/** The person's yes to one call. One that came with a standing approval is only as good as that approval. */
export interface Yes {
  definition: string
  approval?: string
  /** With a yes for once: the slugs of the private connections that the prompt named. */
  flowFrom?: string[] | undefined
}

export function coversFlow(yes: Yes, unapproved: Carried[]): boolean {
  return unapproved.every(({ from }) => yes.flowFrom?.includes(from.slug))
}

export interface Case {
  run: Run
  target: Target
  arguments: JsonObject
  /** Where the name led when the call arrived. A connection added later under the same slug is another one. */
  connectionId: string | undefined
  yes: Yes | null
  carried: Carried[]
}

export type Ruling = Exclude<Decision, { kind: 'refuse' }> & {
  tool: ToolEntry
  isChange: boolean
  /** Set when it asks about data flow. */
  flow?: AskedFlow | undefined
  /** The standing approvals that let its private text through. */
  flowApprovals: string[]
}

export function nameOf(target: Target): string {
  return 'name' in target ? target.name : target.tool
}

/** Throws the refusal, if that is the decision. `live` has the definitions of the very server that would get the call. */
export function judge(
  parts: JudgeParts,
  { run, target, arguments: args, connectionId, yes, carried }: Case,
  live?: ReadonlyMap<string, string>,
): Ruling {
  const { catalog, access, approvals, denials, flows } = parts
  run.signal.throwIfAborted()
  const tool = catalog.lookUp(target)
  if (!tool || tool.connection.id !== connectionId) throw refusalFor('unreachable', nameOf(target))
  const { reachable, offForAgent, readOnlyAgent, mode, state } = access.factsOf(run, tool)
  const liveHash = live ? live.get(tool.definition.name) : tool.hash
  const writesFile = mode === 'read' && isChangeDespiteRead(tool.definition, args)
  const { approvals: flowApprovals, unapproved } = flows.weigh(run, tool.connection, carried)
  const facts: CallFacts = {
    reachable,
    offForAgent,
    readOnlyAgent,
    mode,
    state: state === 'pinned' && liveHash !== undefined && liveHash !== tool.hash ? 'held' : state,
    writesFile,
    paused: access.isPaused(run),
    alwaysAskConnection: tool.connection.alwaysAsk,
    agentAsks: access.askerFor(run, tool.connection) === 'agent',
    saidYes:
      yes?.definition === tool.hash &&
      coversFlow(yes, unapproved) &&
      (yes.approval === undefined || approvals.isInForce(yes.approval)),
    saidNo: denials.has({ run, tool, arguments: args }),
    carriesPrivate: unapproved.length > 0,
    standing: () => approvals.covering(run, tool, args),
  }
  const decision = decide(facts)
  if (decision.kind === 'refuse') throw refusalFor(decision.reason, nameOf(target))
  const { transport } = tool.connection
  if (transport.kind === 'folder' && reachesOwnFiles(parts.host, transport.path, args)) {
    const closed = process.platform === 'win32' ? ', as are devices and other network shares' : ''
    throw new Refusal(
      'not_allowed',
      `Patchbay’s own data folder is closed to agents${closed}, and nothing ran. Leave it alone.`,
    )
  }
  if (liveHash === undefined) {
    throw new Refusal(
      'unavailable',
      `${tool.connection.name} does not list this tool just now, and nothing ran. Try again later.`,
    )
  }
  const ruling: Ruling = { ...decision, tool, isChange: mode !== 'read' || writesFile, flowApprovals }
  if (ruling.kind === 'ask' && facts.carriesPrivate) {
    const isOnlyReason = decide({ ...facts, carriesPrivate: false, saidNo: false }).kind === 'allow'
    return { ...ruling, flow: { carried: unapproved, isOnlyReason } }
  }
  if (ruling.kind === 'ask' || ruling.by !== 'read' || flowApprovals.length === 0) return ruling
  return { ...ruling, by: facts.saidYes ? 'person' : 'standing', approval: flowApprovals[0] }
}
