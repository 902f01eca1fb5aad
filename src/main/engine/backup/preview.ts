// Describes a restore to the person, with every command that it would let run.
import { isDeepStrictEqual } from 'node:util'
import type { RestorePreview } from '#shared/backup.ts'
import { exceptionsOf } from '#shared/exceptions.ts'
import { sandboxLines } from '#shared/sandbox.ts'
import { hasFiles } from '../connections/bundles/folders.ts'
import { startInWords } from '../connections/bundles/start-in-words.ts'
import { newCommands } from '../connections/new-commands.ts'
import { sandboxWarnings } from '../connections/sandbox-advice.ts'
import { gainsOf } from '../connections/sandbox-change.ts'
import { givenTo, pathProblem, type Surroundings } from '../connections/sandbox-check.ts'
import type { Connection, StoredValue } from '../storage/records.ts'
import type { SettingsData } from '../storage/settings-format.ts'
import { describeAgent } from './agent-preview.ts'
import type { Backup } from './backup-file.ts'
import type { RestoredConnection } from './merge-connections.ts'
import type { Merged } from './merge.ts'
import { draftTransportOf, problemsOf, type SavedConnection } from './setup.ts'

function lines(label: string, values: (string | undefined)[]) {
  return values.flatMap((value) => (value === undefined ? [] : { label, value }))
}

function valueLines(label: string, values: StoredValue[]) {
  return lines(
    label,
    values.map(({ name, plain }) => `${name} = ${plain ?? '(secret)'}`),
  )
}

/** Commands and addresses are shown with their masks filled in, since a file could hide anything behind one. */
function detailsOf(saved: SavedConnection) {
  const { transport } = saved
  if (transport.kind === 'folder') return lines('Folder', [transport.path])
  const whole = draftTransportOf(saved)
  const commands = lines('Runs', newCommands(whole, undefined))
  if (transport.kind === 'stdio')
    return [
      ...commands,
      ...lines('In', [transport.cwd]),
      ...valueLines('Variable', transport.env),
      // The command is made from this anew whenever the bundle's settings change.
      ...lines('Its bundle runs', [saved.bundle && startInWords(saved.bundle.start)]),
    ]
  const address =
    whole.kind === 'http' && URL.parse(whole.url)?.origin !== URL.parse(transport.url)?.origin
      ? whole.url
      : transport.url
  return [
    ...lines('Address', [address]),
    ...exceptionsOf(whole),
    ...commands,
    ...valueLines('Header', transport.headers),
  ]
}

function sandboxDetailsOf({ before, after }: RestoredConnection, around: Surroundings) {
  const sandbox = givenTo(after, around)
  const gains = gainsOf(before && givenTo(before, around), sandbox)
  if (!sandbox) return gains
  return [
    { label: 'Sandbox', value: 'On' },
    ...sandboxLines(sandbox, after.sharing),
    ...gains.map(({ label, value }) => ({ label: 'Wider than now', value: `${label}: ${value}` })),
    ...lines('Warning', sandboxWarnings(sandbox, around)),
  ]
}

function nameIn(items: readonly { id: string; name: string }[], wanted: string): string {
  return items.find(({ id }) => id === wanted)?.name ?? wanted
}

function accessOf({ id, enabled, everyone, acceptChanges }: Connection, { agents, projects }: SettingsData): string {
  const inProjects = projects.flatMap(({ path, agents: byAgent = {} }) =>
    Object.entries(byAgent).map(([agent, switches]) => ({ name: `${nameIn(agents, agent)} in ${path}`, switches })),
  )
  const holders = [...agents, ...projects.map(({ path, switches }) => ({ name: path, switches })), ...inProjects]
  const setTo = (position: string) =>
    holders
      .filter(({ switches }) => switches[id] === position)
      .map(({ name }) => name)
      .join(', ')
  const [on, off] = [everyone ? 'everyone' : setTo('on') || 'nobody', setTo('off')]
  return [
    enabled ? '' : 'Disabled.',
    `On for ${on}.`,
    off && `Off for ${off}.`,
    acceptChanges && 'Accepts tool changes unasked.',
  ]
    .filter(Boolean)
    .join(' ')
}

export function keepsSignIn({ before, after, saved }: RestoredConnection): boolean {
  return isDeepStrictEqual(before?.transport, after.transport) && !saved.secretValues?.address.length
}

function filesToDo({ bundle }: Connection, { places }: Surroundings): string[] {
  if (!bundle || hasFiles(bundle, places)) return []
  const { title, version } = bundle.about
  return [`A backup holds no bundle’s files. Open the file of ${title} ${version} again, and its settings are kept.`]
}

function toDoOf(restored: RestoredConnection, around: Surroundings): string[] {
  const { saved, lacksSecrets } = restored
  const { read = [], write = [] } = saved.sandbox ?? {}
  return [
    ...(lacksSecrets ? ['Enter its secrets again.'] : []),
    ...(saved.signsIn && !keepsSignIn(restored) ? ['Sign in again.'] : []),
    ...filesToDo(restored.after, around),
    // A bundle's working folder comes back with its files.
    ...problemsOf(saved).flatMap(([field, message]) => (saved.bundle && field === 'transport.cwd' ? [] : message)),
    ...[...read, ...write].flatMap((path) => pathProblem(path, around) ?? []),
  ]
}

export function describeRestore(
  here: SettingsData,
  backup: Backup,
  merged: Merged,
  around: Surroundings,
): Omit<RestorePreview, 'digest'> {
  const { setup, ...about } = backup
  const preferences: Record<string, unknown> = here.preferences
  return {
    ...about,
    connections: merged.connections.map((restored) => ({
      id: restored.saved.id,
      name: restored.after.name,
      otherSecretsIn: restored.withOtherSecrets?.name ?? null,
      effect: restored.before ? 'replace' : 'add',
      details: [...detailsOf(restored.saved), ...sandboxDetailsOf(restored, around)],
      access: accessOf(restored.after, merged.data),
      reads: restored.after.modes.filter(({ mode }) => mode === 'read' || mode === 'allow').map(({ tool }) => tool),
      toDo: toDoOf(restored, around),
    })),
    agents: merged.agents.map((after) => {
      const before = here.agents.find(({ id }) => id === after.id)
      return { name: after.name, effect: before ? 'replace' : 'add', access: describeAgent(before, after, merged.data) }
    }),
    projects: setup.projects.map(({ path }) => path),
    approvals: merged.approvals.map(({ agent, connectionId, tool, project, flowFrom }) => ({
      agent: agent === null ? 'Every agent' : nameIn(merged.data.agents, agent),
      connection: nameIn(merged.data.connections, connectionId),
      tool: flowFrom ? `text from ${nameIn(merged.data.connections, flowFrom)}` : (tool ?? 'every tool'),
      project: project ?? null,
    })),
    approvalsLeftOut: merged.approvalsLeftOut,
    preferences: Object.entries(setup.preferences)
      .filter(([name, value]) => value !== preferences[name])
      .map(([name, value]) => ({ name, value: String(value) })),
  }
}
