// Puts a planned move into words for the review: what each agent has, what is written, and what will differ.
import { basename } from 'node:path'
import { commandLineOf } from '#shared/command-line.ts'
import type { Detail } from '#shared/contract/clients.ts'
import type { FileChange, MoveAgent, MoveServer } from '#shared/contract/move.ts'
import { Run } from '../../agents/run.ts'
import { marksOf } from '../../connections/marks.ts'
import { sandboxOffer, sandboxWarnings } from '../../connections/sandbox-advice.ts'
import type { ChangedSetting, ToolRule, Transport } from '../../storage/records.ts'
import type { KeyPath } from '../files/syntax/document.ts'
import { shownForImport } from '../imports/shown.ts'
import { CLIENTS, ENTRY_NAME } from '../table.ts'
import { bridgeIn } from './entries.ts'
import type { FoundEntry, FoundServer } from './find-servers.ts'
import type { MoveParts } from './parts.ts'
import type { AgentPlan } from './plan-agent.ts'
import { repairsOf } from './repairs.ts'

const RULE_WORDS = { allow: 'Runs unasked', ask: 'The agent asks', deny: 'Off' }

export function entryLabel(keyPath: KeyPath): string {
  return keyPath[0] === 'projects' ? `${keyPath.at(-1)} (in ${basename(keyPath[1] ?? '')})` : (keyPath.at(-1) ?? '')
}

export function settingDetail({ keyPath, after }: ChangedSetting, verb: string): Detail {
  return { label: keyPath.join(' › '), value: `${verb} ${JSON.stringify(after)}` }
}

export function groupedByFile(changes: (Detail & { path: string })[]): FileChange[] {
  return [...Map.groupBy(changes, ({ path }) => path)].map(([path, inFile]) => ({
    path,
    changes: inFile.map(({ label, value }) => ({ label, value })),
  }))
}

function rulesInWords({ rules, only }: { rules: ToolRule[]; only?: string[] }): string[] {
  const groups = Map.groupBy(
    rules,
    ({ effect, project }) =>
      (effect === 'ask' && project ? 'Both ask' : RULE_WORDS[effect]) + (project ? ` in ${basename(project)}` : ''),
  )
  return [
    ...(only ? [`Only: ${only.join(', ') || 'no tool'}`] : []),
    ...[...groups].map(
      ([words, same]) => `${words}: ${same.map(({ tool }) => (tool === '*' ? 'every tool' : tool)).join(', ')}`,
    ),
  ]
}

function targetOf(transport: Transport): string {
  if (transport.kind === 'stdio') return commandLineOf([transport.command, ...transport.args])
  return transport.kind === 'http' ? transport.url : transport.path
}

function sandboxInWords({ sandbox }: FoundServer['draft'], { host }: MoveParts): string[] {
  if (!sandbox) return []
  const folders = new Intl.ListFormat('en').format(['the folder that it works in', ...sandbox.write, ...sandbox.read])
  return [`It runs in a sandbox, and of your files sees only ${folders}.`, ...sandboxWarnings(sandbox, host)]
}

export function describeServer(parts: MoveParts, found: FoundServer): MoveServer {
  const { key, server, draft, proposed, asks, existing, stays, entries } = found
  const shown = shownForImport(server, draft)
  const { transport } = draft
  const values = existing ? [] : marksOf(draft, proposed)
  const maySignIn =
    !existing && transport.kind === 'http' && transport.headers.length === 0 && transport.auth?.kind !== 'none'
  return {
    key,
    name: draft.name,
    local: shown.local,
    target: existing ? targetOf(existing.transport) : shown.target,
    details: existing ? [] : shown.details,
    values,
    asks,
    clients: [...new Set(entries.map(({ file }) => file.client))],
    existing: existing?.name ?? null,
    private: draft.private ?? false,
    sandboxOffer: (!existing && sandboxOffer(draft, parts.host)) || null,
    plainHttp: existing ? null : shown.plainHttp,
    stays,
    differences: [
      ...(existing ? repairsOf(parts.settings.current, found, existing).map(({ words }) => words) : server.notes),
      ...sandboxInWords(draft, parts),
      ...(maySignIn ? ['If it has a sign-in, you sign in once more, in Patchbay. Its tools wait until then.'] : []),
      ...(!existing && server.reads.length > 0
        ? ['Patchbay keeps the present values of the variables and files that it reads, and does not read them again.']
        : []),
    ],
  }
}

export async function describeAgent(
  { clients, access, agents, settings }: MoveParts,
  plan: AgentPlan,
  serverOf: (entry: FoundEntry) => FoundServer | undefined,
): Promise<MoveAgent> {
  const { client, asks, entries } = plan
  const { name } = CLIENTS[client]
  const connecting = (await clients.wiring.preview(client)).filter(({ change }) => change !== 'none')
  const reachable = agents.get(client)
    ? access.connectionsFor(new Run({ agent: client, via: 'bridge', folder: null, project: null }))
    : settings.current.connections.filter(({ enabled, everyone, origin }) => enabled && everyone && !origin)
  const gained = reachable.filter(({ id }) => !entries.some(({ record }) => record.connectionId === id))
  const inherits = entries.some(({ found }) => found?.server.transport.kind === 'stdio') && client !== 'codex'
  const earlier = agents.get(client)?.move?.settings ?? []
  const lacking = (from: ChangedSetting[]) => (change: ChangedSetting) =>
    !from.some((each) => JSON.stringify(each) === JSON.stringify(change))
  return {
    client,
    name,
    asks,
    entries: entries.flatMap(({ found }) =>
      found
        ? {
            server: serverOf(found)?.key ?? '',
            name: found.name,
            project: found.project ?? null,
            rules: rulesInWords(found),
          }
        : [],
    ),
    differences: [
      ...plan.differences,
      ...(connecting.length > 0 && gained.length > 0
        ? [`${name} also gets what is on for it in Patchbay already: ${gained.map((each) => each.name).join(', ')}.`]
        : []),
      ...(inherits ? ['A local server gets the variables that its entry names, and no others from your shell.'] : []),
    ],
    files: groupedByFile([
      ...entries.flatMap(({ file, record, bridge }) => {
        const words = bridgeIn(bridge)?.words.filter((word) => typeof word === 'string')
        return words
          ? { path: file.path, label: entryLabel(record.keyPath), value: `Runs ${commandLineOf(words)}` }
          : []
      }),
      ...connecting.map(({ path }) => ({
        path,
        label: ENTRY_NAME,
        value: 'Added, for the connections that you add later',
      })),
      ...earlier
        .filter(lacking(plan.settings))
        .map((change) => ({ path: change.file, ...settingDetail(change, 'Loses') })),
      ...plan.settings
        .filter(lacking(earlier))
        .map((change) => ({ path: change.file, ...settingDetail(change, 'Gets') })),
    ]),
  }
}
