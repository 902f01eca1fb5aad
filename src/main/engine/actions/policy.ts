// What the person does about agents, runs, prompts and preferences.
import type { policyRequests } from '#shared/contract/policy.ts'
import type { Handlers } from '#shared/contract/request.ts'
import { remoteWays } from '../clients/wiring/remote-ways.ts'
import type { Core } from '../core.ts'
import { pieceOf } from '../prompts/listed-prompt.ts'
import { setPreferences } from '../storage/preferences.ts'
import type { StandingApproval } from '../storage/records.ts'
import { accessActions } from './access.ts'
import { toolActions } from './tools.ts'

/** A key that is there with no value must not erase the stored one. */
function given<Changes extends object>(changes: Changes): Partial<Changes> {
  const kept: Partial<Changes> = {}
  for (const key in changes) if (changes[key] !== undefined) kept[key] = changes[key]
  return kept
}

export function policyActions(core: Core) {
  const { agents, runs, prompts, approvals, missed, blockedRuns, settings, trace } = core
  const note = (summary: string, agent?: string, detail?: unknown) =>
    trace.note({ kind: 'settings', summary, agent, detail })
  const noteRevoked = ({ id, tool, agent, connectionId, flowFrom }: StandingApproval) => {
    const connection = settings.current.connections.find((each) => each.id === connectionId)
    trace.note({
      kind: 'settings',
      summary: `Revoked an approval of ${flowFrom ? 'private text going there' : (tool ?? 'the whole connection')}`,
      agent: agent ?? undefined,
      connection,
      detail: { approval: id },
    })
  }
  const callOf = (id: string) => {
    const waiting = prompts.list().find((prompt) => prompt.id === id)
    return waiting?.kind === 'call' ? waiting : missed.promptOf(id)
  }

  return {
    ...accessActions(core),
    ...toolActions(core),
    'agents.add': (input) => {
      const added = agents.add(input)
      note(`Added the agent ${input.name}`, added.id)
      return added
    },
    'agents.set': ({ id, ...changes }) => {
      agents.change(id, (agent) => Object.assign(agent, given(changes)))
      note(`Changed the agent ${agents.find(id).name}`, id, changes)
    },
    'agents.newToken': ({ id }) => {
      const replaced = agents.replaceToken(id)
      note(`Replaced the token of ${agents.find(id).name}`, id)
      return replaced
    },
    'agents.remoteWays': ({ id, url }) => {
      const { remote } = agents.find(id)
      const port = url === null ? null : Number(new URL(url).port || 80)
      return remote ? remoteWays(id, remote, { ...core.host.places, platform: process.platform, port }) : []
    },
    'agents.remove': ({ id }) => {
      const { name } = agents.find(id)
      agents.remove(id)
      note(`Removed the agent ${name}`, id)
    },
    'runs.end': ({ id }) => {
      const { agent, session } = runs.end(id)
      // The person sees the bridges of one agent session as one run.
      for (const run of runs.list()) if (run.session === session) runs.end(run.id)
      note('Ended a run', agent, { run: id })
    },
    'runs.unblock': ({ id }) => note('Let an agent start again after its run was ended', blockedRuns.lift(id)),
    'prompts.answer': (answer) => prompts.answer(answer),
    'prompts.answerMany': ({ answers }) => prompts.answerMany(answers),
    'prompts.call': ({ id }) => callOf(id),
    'prompts.arguments': ({ id, from }) => pieceOf(callOf(id).arguments, from),
    'missed.allow': ({ id }) => missed.allowNextTime(id),
    'missed.dismiss': ({ ids }) => missed.dismiss(ids),
    'approvals.revoke': ({ id }) => noteRevoked(approvals.revoke(id)),
    'approvals.revokeMany': ({ ids }) => approvals.revokeMany(ids).forEach(noteRevoked),
    'preferences.set': (changes) => setPreferences(core, given(changes)),
  } satisfies Handlers<typeof policyRequests>
}
