// Gives a client its own servers again: as they were written, or else from Patchbay's present settings.
import type { ClientId } from '#shared/agent.ts'
import type { Detail } from '#shared/contract/clients.ts'
import type { LeaveChoices, LeavePlan } from '#shared/contract/move.ts'
import { messageOf } from '#shared/errors.ts'
import { isJsonObject } from '#shared/tool.ts'
import { Run } from '../../agents/run.ts'
import { connectionNamed } from '../../connections/names.ts'
import type { Connection } from '../../storage/records.ts'
import type { Editor } from '../clients.ts'
import { hashOf, readBytes } from '../files/config-file.ts'
import { isSame } from '../files/syntax/config-text.ts'
import { type KeyPath, valueAt, withValueAt } from '../files/syntax/document.ts'
import { existingConnectionOf, existingConnections } from '../imports/existing.ts'
import { planOf } from '../imports/plan.ts'
import { CLIENTS, ENTRY_NAME } from '../table.ts'
import { entryLabel, groupedByFile, settingDetail } from './describe-move.ts'
import { bridgeEntry, bridgeIn, freeEntryName, ownTimeLimits, withServer, wordsOf } from './entries.ts'
import { type Assignment, type ClientText, stateOf, valueIn, withAssigned, withSettingsUndone } from './moved-files.ts'
import type { MoveParts } from './parts.ts'
import { changesIn, readServerFiles, removalsFrom, ruleFilesOf, type ServerFile, serverFilesOf } from './read-agent.ts'
import { exceptionsLeftBehind, serverEntry } from './server-entry.ts'

/** One entry that becomes the client's own server. Without `value`, a bridge that leads nowhere is removed. */
interface Return extends Assignment {
  file: ServerFile
  connection: Connection | undefined
  from: 'backup' | 'settings'
}

export interface LeavingPlan {
  client: ClientId
  returns: Return[]
  others: LeavePlan['agents'][number]['others']
  differences: string[]
  disconnects: boolean
}

/** The connections that the `patchbay` entry gives this client, each with the projects to which it is held, if any. */
function othersOf({ access, settings }: MoveParts, client: ClientId): Map<Connection, (string | undefined)[]> {
  const others = new Map<Connection, (string | undefined)[]>()
  for (const project of [undefined, ...settings.current.projects.map(({ path }) => path)]) {
    const run = new Run({ agent: client, via: 'bridge', folder: project ?? null, project: project ?? null })
    for (const connection of access.connectionsFor(run).filter(({ origin }) => !origin)) {
      const places = others.get(connection) ?? []
      if (!places.includes(undefined)) others.set(connection, [...places, project])
    }
  }
  return others
}

/** Undefined for a client that has nothing of Patchbay's. Throws if one of its files cannot be read. */
export async function planLeaving(parts: MoveParts, choice: LeaveChoices['agents'][number], disconnect: boolean) {
  const { host, agents, settings, connections, clients, movedFiles, vault } = parts
  const { client } = choice
  const agent = agents.get(client)
  const move = agent?.move
  const isWired = clients.wiring.view(client, agent).state !== 'not_connected'
  const hasRemovals = serverFilesOf(parts, client).some(({ path }) => removalsFrom(parts, path).length > 0)
  if (!agent && !isWired && !hasRemovals) return undefined
  if (vault.exists) await vault.open()

  const { files, skipped } = readServerFiles(parts, client, host.env)
  if (skipped[0]) throw new Error(`${skipped[0].file}: ${skipped[0].reason}`)
  const main = serverFilesOf(parts, client).find(({ path }) => path === clients.wiring.targets(client)[0])
  const all = settings.current.connections
  const plan: LeavingPlan = {
    client,
    returns: [],
    others: [],
    differences: [],
    disconnects: isWired && (disconnect || (move?.connected ?? true)),
  }
  const roots = new Map(
    serverFilesOf(parts, client).map(({ path, syntax }) => [
      path,
      valueIn(withSettingsUndone(readBytes(path), syntax, changesIn(move, path)), syntax),
    ]),
  )
  function add(file: ServerFile, keyPath: KeyPath, entry: unknown, rest: Pick<Return, 'connection' | 'from'>): void {
    const root = roots.get(file.path)
    const value = isJsonObject(entry) ? { ...entry, ...ownTimeLimits(valueAt(root, keyPath), file.dialect) } : entry
    roots.set(file.path, withValueAt(root, keyPath, value))
    plan.returns.push({ file, keyPath, value, ...rest })
  }
  async function fromSettings(file: ServerFile, keyPath: KeyPath, connection: Connection): Promise<void> {
    try {
      const { transport } = await connections.draftOf(connection.id)
      const server = serverEntry(file.dialect, transport)
      const left = exceptionsLeftBehind(file.dialect, transport).map(({ label, value }) => `${label}: ${value}`)
      if (left.length > 0)
        plan.differences.push(`${connection.name} may not connect, as its entry has no place for ${left.join('; ')}.`)
      const present =
        valueAt(roots.get(file.path), keyPath) ?? bridgeEntry(file.dialect, '', client, '', keyPath.at(-1) ?? '')
      add(file, keyPath, withServer(present, server), { connection, from: 'settings' })
    } catch (error) {
      plan.differences.push(`${connection.name} is not written out: ${messageOf(error).replace(/\.$/, '')}.`)
    }
  }

  const existing = await existingConnections(parts, vault.isOpen)
  const direct = new Set<string>()
  for (const file of files) {
    const originals = movedFiles.before(file)?.originals ?? []
    const unbridged = { ...file.source, entries: file.source.entries.filter(({ value }) => !bridgeIn(value)) }
    for (const candidate of planOf([unbridged]).candidates) {
      const connection = existingConnectionOf(candidate, existing)
      for (const { entry, server } of candidate.occurrences) {
        const taken = file.takenOut.find(({ keyPath }) => isSame(keyPath, entry.keyPath))
        const edited = taken && !connection && connectionNamed(all, server.name)
        if (edited && edited.transport.kind === server.transport.kind) await fromSettings(file, taken.keyPath, edited)
        else if (taken) add(file, taken.keyPath, taken.value, { connection, from: 'backup' })
      }
      if (connection) direct.add(connection.id)
    }
    for (const { keyPath, value } of file.source.entries) {
      const bridge = bridgeIn(value)
      const isRecorded = move?.entries.some((entry) => isSame(entry.keyPath, keyPath))
      if (!keyPath || !bridge || !(isRecorded || bridge.words.includes(host.places.launcher))) continue
      const connection = connectionNamed(all, bridge.connection)
      const original = originals.find((each) => isSame(each.keyPath, keyPath))
      if (original && (!connection || original.state === stateOf(connection))) {
        add(file, keyPath, withServer(valueAt(roots.get(file.path), keyPath), original.value), {
          connection,
          from: 'backup',
        })
      } else if (connection) await fromSettings(file, keyPath, connection)
      else add(file, keyPath, undefined, { connection, from: 'settings' })
    }
  }
  // After a restore into another data folder, the `patchbay` entry still names the old launcher, and Disconnect leaves it.
  for (const file of move && !isWired && (disconnect || move.connected) ? files : []) {
    const keyPath = [CLIENTS[client].key, ENTRY_NAME]
    if (wordsOf(valueAt(roots.get(file.path), keyPath)).includes('--agent'))
      add(file, keyPath, undefined, { connection: undefined, from: 'settings' })
  }
  // After a restore on another computer, the entries are in the settings alone.
  for (const { file: path, keyPath, connectionId } of move?.entries ?? []) {
    const file = serverFilesOf(parts, client).find((each) => each.path === path) ?? main
    const connection = all.find(({ id }) => id === connectionId)
    if (!file || !connection || movedFiles.has(file) || valueAt(roots.get(file.path), keyPath) !== undefined) continue
    await fromSettings(file, keyPath, connection)
  }

  const { key } = CLIENTS[client]
  for (const [connection, projects] of main ? othersOf(parts, client) : []) {
    const { id, name, slug, everyone } = connection
    if (!main || direct.has(id) || plan.returns.some((each) => each.connection?.id === id)) continue
    const fits = client === 'claude-code' || projects.includes(undefined)
    // Without a move, what is on for this agent alone is what an import took from it.
    const suggested = fits && (disconnect ? isWired || !everyone : !move && !everyone)
    const chosen = choice.also?.includes(id) ?? suggested
    plan.others.push({ id, name, suggested, chosen })
    if (chosen && !fits) plan.differences.push(`${name} is on in some projects only, and will be in all of them.`)
    for (const project of chosen ? (fits ? projects : [undefined]) : []) {
      const holder = project === undefined ? [key] : ['projects', project, key]
      await fromSettings(main, [...holder, freeEntryName(slug, valueAt(roots.get(main.path), holder))], connection)
    }
  }
  for (const { name } of new Set(plan.returns.flatMap(({ connection }) => (connection?.sandbox ? connection : [])))) {
    plan.differences.push(
      `The sandbox stays in Patchbay, so ${CLIENTS[client].name} will run ${name} unconfined, with all that you can reach.`,
    )
  }
  const signedIn = plan.returns.filter(
    ({ connection, from }) => from === 'settings' && connection && parts.signIns.view(connection).state !== 'none',
  )
  if (signedIn.length > 0) {
    plan.differences.push(
      `Sign-ins stay in Patchbay, so ${CLIENTS[client].name} will ask you to sign in to ${signedIn.map(({ keyPath }) => keyPath.at(-1)).join(', ')}.`,
    )
  }
  return move || isWired || plan.returns.length > 0 || plan.others.some(({ suggested }) => suggested) ? plan : undefined
}

/** Files of rules come first: a rule that lets an entry run unasked must be gone before its bridge is. */
function filesOf(parts: MoveParts, client: ClientId): ClientText[] {
  const changes = parts.agents.get(client)?.move?.settings ?? []
  return [...ruleFilesOf(parts, client, changes), ...serverFilesOf(parts, client)]
}

export function describeLeaving(parts: MoveParts, plan: LeavingPlan): LeavePlan['agents'][number] {
  const { client, returns, others, differences, disconnects } = plan
  const agent = parts.agents.get(client)
  const words = ({ value, from, connection }: Return): string => {
    if (value === undefined) return 'Removed, since it leads nowhere'
    if (from === 'backup') return 'As it was written before'
    return `From the settings of ${connection?.name}${connection?.secrets ? ', with its secrets as plain text' : ''}`
  }
  const changes: (Detail & { path: string })[] = [
    ...returns.map((each) => ({ path: each.file.path, label: entryLabel(each.keyPath), value: words(each) })),
    ...filesOf(parts, client).flatMap(({ path }) =>
      changesIn(agent?.move, path).map((change) => ({ path, ...settingDetail(change, 'Loses') })),
    ),
    ...(disconnects ? parts.clients.wiring.view(client, agent).files : []).map((path) => ({
      path,
      label: ENTRY_NAME,
      value: 'Removed',
    })),
  ]
  const entries = returns.filter(
    ({ value, connection }) => value !== undefined && !others.some(({ id }) => id === connection?.id),
  )
  return {
    client,
    name: CLIENTS[client].name,
    entries: entries.map(({ keyPath }) => entryLabel(keyPath)),
    others,
    differences,
    files: groupedByFile(changes),
    problem: null,
  }
}

export async function leave(
  parts: MoveParts,
  editor: Editor,
  { client, returns, disconnects }: LeavingPlan,
): Promise<void> {
  const { agents, settings, movedFiles, clients, trace } = parts
  const move = agents.get(client)?.move
  for (const file of filesOf(parts, client)) {
    const own = returns.filter((each) => each.file.path === file.path)
    const [changes, before] = [changesIn(move, file.path), movedFiles.before(file)]
    if (own.length + changes.length === 0 && !movedFiles.has(file)) continue
    await movedFiles.moveOut(file, (bytes) => {
      const isAsLeft = before && bytes && before.left === hashOf(bytes)
      const plain = isAsLeft ? before.bytes : withSettingsUndone(bytes, file.syntax, changes)
      const root = valueIn(plain, file.syntax)
      return withAssigned(
        plain,
        file.syntax,
        own.filter(({ keyPath, value }) => !isSame(valueAt(root, keyPath), value)),
      )
    })
    for (const { id, entries } of removalsFrom(parts, file.path)) {
      if (entries.every((name) => own.some(({ keyPath }) => keyPath.at(-1) === name))) clients.takenOut.forget(id)
    }
  }
  if (disconnects) await editor.disconnect(client)

  // A `patchbay` entry that stays must not offer these a second time.
  const returned = new Set(returns.flatMap(({ connection }) => connection?.id ?? []))
  settings.change((data) => {
    const agent = data.agents.find(({ id }) => id === client)
    if (!agent) return
    delete agent.move
    for (const id of returned) {
      agent.switches[id] = 'off'
      delete agent.toolSwitches?.[id]
      for (const project of data.projects) delete project.agents?.[client]?.[id]
    }
    data.approvals = data.approvals.filter(
      (approval) => approval.agent !== client || !returned.has(approval.connectionId),
    )
  })
  trace.note({
    kind: 'settings',
    summary: `Moved ${CLIENTS[client].name} out`,
    agent: client,
    detail: { entries: returns.map(({ keyPath }) => entryLabel(keyPath)) },
  })
}
