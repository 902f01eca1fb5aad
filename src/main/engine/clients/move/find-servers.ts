// Decides which entries can move, and which distinct servers they are. It starts and saves nothing.
import { createHmac, randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import type { ClientId } from '#shared/agent.ts'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import type { Ask, Skipped } from '#shared/contract/clients.ts'
import type { MoveChoices } from '#shared/contract/move.ts'
import { messageOf } from '#shared/errors.ts'
import { suggestsPrivate } from '#shared/flow.ts'
import { freeName, takenNames } from '#shared/free-name.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import { withHttpWord } from '../../connections/exceptions.ts'
import { withMarks } from '../../connections/marks.ts'
import { connectionNamed } from '../../connections/names.ts'
import { sandboxOffer } from '../../connections/sandbox-advice.ts'
import type { Connection } from '../../storage/records.ts'
import { isSame } from '../files/syntax/config-text.ts'
import type { KeyPath } from '../files/syntax/document.ts'
import { draftOf } from '../imports/draft.ts'
import { existingConnectionOf, existingConnections, hintFor } from '../imports/existing.ts'
import { type Candidate, identityOf, type Occurrence, planOf, sentence, serverIn } from '../imports/plan.ts'
import type { Server } from '../imports/server.ts'
import { wordsIn } from '../imports/transport.ts'
import type { EntryRules } from '../rules/client-rules.ts'
import { RULES } from '../rules/table.ts'
import { ENTRY_NAME } from '../table.ts'
import { bridgeIn } from './entries.ts'
import type { MoveParts } from './parts.ts'
import { type ReadFile, readServerFiles, removalsFrom, ruleContextOf, serverFilesOf } from './read-agent.ts'

/** Keys and digests cover secrets and go to the window, so they are keyed. */
const DIGEST_KEY = randomBytes(32)

export function digestOf(value: unknown): string {
  const text = JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item))
  return createHmac('sha256', DIGEST_KEY).update(text).digest('hex')
}

export interface FoundEntry extends EntryRules {
  file: ReadFile
  name: string
  keyPath: KeyPath
  /** As it is written, with numbers as text. */
  value: unknown
  project: string | undefined
  server: Server
  /** The removal that holds it, if an earlier import took it out of the file. */
  removal: string | undefined
}

export interface FoundServer {
  key: string
  server: Server
  /** All that it asks for, answered or not. */
  asks: Ask[]
  /** Before the person's word on what is secret, and after. */
  proposed: ConnectionDraft
  draft: ConnectionDraft
  existing: Connection | undefined
  /** False where its connection was edited after an import, so that the entry is out of date. */
  isAsWritten: boolean
  stays: string | null
  entries: FoundEntry[]
  /** Where to start it to learn its tools. */
  folder: string | undefined
}

/** With `terminal`, variables are looked up where the person's agents would look them up. */
export interface Origin {
  terminal?: { env: NodeJS.ProcessEnv; folder: string; allowHttp?: boolean }
}

function readEntries(parts: MoveParts, client: ClientId, env: NodeJS.ProcessEnv) {
  const { files, skipped } = readServerFiles(parts, client, env)
  const { context } = ruleContextOf(parts, client)
  const sources = files.map(({ source }) => ({
    ...source,
    entries: source.entries.filter(({ name, value }) => name !== ENTRY_NAME && !bridgeIn(value)),
  }))
  const check = ({ source, entry, server }: Occurrence): FoundEntry[] => {
    const file = files.find(({ path }) => path === source.path)
    const { name, keyPath, value, project } = entry
    const stay = (reason: string) => (skipped.push({ name, file: source.path, reason: sentence(reason) }), [])
    if (!file || !keyPath) return stay('it is not under a name of its own, so it cannot be replaced')
    const removal = file.takenOut.find((each) => isSame(each.keyPath, keyPath))?.removal
    if (!server.enabled) return removal ? [] : stay('it is switched off, so it stays as it is')
    if (!removal && server.lost.length > 0) return stay(server.lost.join(' '))
    try {
      const rules = RULES[client].rulesOf({ name, file: file.path, keyPath, value, project }, context)
      return rules.stays ? stay(rules.stays) : [{ ...rules, file, name, keyPath, value, project, server, removal }]
    } catch (error) {
      return stay(`its rules are not known. ${messageOf(error)}`)
    }
  }
  return { client, sources, skipped, check, context }
}

/** The app does not have the variables of the person's shell, so there an unset one may well be set for the agent. */
function unanswered({ asks }: Server, { terminal }: Origin): Ask[] {
  return asks.filter(({ id, otherwise }) => otherwise === null || (id.startsWith('env:') && !terminal))
}

/** A server whose script has a relative path starts only in a project that has that script. */
function folderToTry({ transport }: Server, entries: FoundEntry[], projects: () => string[]): string | undefined {
  const own = entries.find(({ project }) => project)?.project
  const relative = wordsIn(transport).filter((word) => /\w[/\\.]\w|^\.+[/\\]\w/.test(word) && !isAbsolute(word))
  if (own || transport.kind !== 'stdio' || relative.length === 0) return own
  const has = (folder: string, path: string) => mayLookAt(path, [folder]) && existsSync(path)
  return projects().find((folder) => relative.some((word) => has(folder, resolve(folder, word))))
}

export async function findServers(parts: MoveParts, choices: MoveChoices, origin: Origin) {
  const { settings, vault, connections, host } = parts
  const clients = choices.agents.map(({ client }) => client)
  const paths = clients.flatMap((client) => serverFilesOf(parts, client))
  if (
    vault.exists &&
    (settings.current.connections.some(({ secrets }) => secrets) ||
      paths.some(({ path }) => removalsFrom(parts, path).length > 0))
  ) {
    await vault.open()
  }
  const existing = await existingConnections(parts, vault.isOpen)
  const read = clients.map((client) => readEntries(parts, client, origin.terminal?.env ?? host.env))
  const plan = planOf(read.flatMap(({ sources }) => sources))
  const names = takenNames(settings.current.connections)
  const projects = () => [
    ...(origin.terminal ? [origin.terminal.folder] : []),
    ...read.flatMap(({ client, context }) => [...RULES[client].projects(context), ...context.projects]),
  ]

  function serverOf(candidate: Candidate): FoundServer[] {
    const entries = candidate.occurrences.flatMap(
      (occurrence) => read.find(({ client }) => client === occurrence.source.client)?.check(occurrence) ?? [],
    )
    const first = candidate.occurrences.find(({ server }) => server === entries[0]?.server)
    if (!first) return []
    const key = digestOf([candidate.identity, first.server.asks.length > 0 && first.source.path]).slice(0, 16)
    let { server } = first
    let problem: string | undefined
    try {
      if (server.asks.length > 0) server = serverIn(first.source, first.entry, choices.values[key])
    } catch (error) {
      problem = messageOf(error)
    }
    let known =
      existingConnectionOf(candidate, existing) ?? existing.get(identityOf(server.transport, server.followsProject))
    const isAsWritten = known !== undefined || entries.some(({ removal }) => !removal)
    // What an import took out lives on as its connection, which the person may have edited or removed since.
    if (!isAsWritten) {
      const named = (name: string) => connectionNamed(settings.current.connections, name)
      known = named(`${server.name} (${hintFor(first)})`) ?? named(server.name)
      if (known?.transport.kind !== server.transport.kind) return []
    }
    const proposed = draftOf(server, known?.name ?? freeName(server.name, names, hintFor(first)))
    // What is stored already, or moved from the command line, does not start to ask by itself.
    const suggested = known ? known.private : (!origin.terminal && suggestsPrivate(proposed.transport)) || undefined
    const marked = { ...withMarks(proposed, choices.secret[key] ?? {}), private: choices.private?.[key] ?? suggested }
    // A server that is confined here is confined when it is tried, too.
    const sandbox = known ? known.sandbox : choices.sandbox?.includes(key) ? sandboxOffer(marked, host) : undefined
    const draft = withHttpWord(
      { ...marked, ...(sandbox && { sandbox }) },
      origin.terminal?.allowHttp ?? choices.allowHttp?.includes(key) ?? false,
    )
    const lacking = known ? [] : unanswered(server, origin).map(({ label }) => label)
    if (lacking.length > 0) problem ??= `it needs a value for ${lacking.join(', and for ')}`
    try {
      if (!known && !problem) connections.check(draft)
    } catch (error) {
      problem = messageOf(error)
    }
    if (choices.leaveOut.includes(key)) problem = 'you left it out'
    if (!known) names.push(draft.name)
    const stays = problem === undefined ? null : sentence(problem)
    const asks = known ? [] : first.server.asks
    return [
      {
        key,
        server,
        asks,
        proposed,
        draft,
        existing: known,
        isAsWritten,
        stays,
        entries,
        folder: folderToTry(server, entries, projects),
      },
    ]
  }

  const servers = plan.candidates.flatMap(serverOf)
  const skipped: Skipped[] = [...plan.skipped, ...read.flatMap((each) => each.skipped)]
  return { servers, skipped }
}
