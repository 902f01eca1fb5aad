// Works out which connection here each one of a backup replaces, if any. Pure.
import { isDeepStrictEqual } from 'node:util'
import { freeName, takenNames } from '#shared/free-name.ts'
import type { Secrets } from '../connections/secrets.ts'
import { slugFor } from '../connections/slug.ts'
import { type Agent, Connection } from '../storage/records.ts'
import type { SettingsData } from '../storage/settings-format.ts'
import type { SavedConnection, Setup } from './setup.ts'

export interface MergeOptions {
  /** The ids, in the backup, of the connections whose secrets may replace the present ones. */
  replace: readonly string[]
  secretsOf(connection: Connection): Secrets | undefined
  random(): string
}

export interface RestoredConnection {
  saved: SavedConnection
  before: Connection | undefined
  after: Connection
  /** The same connection here, if it has a secret that the backup lacks. It is `before` only by the person's choice. */
  withOtherSecrets: Connection | undefined
  /** Its secrets are neither in the backup nor here. */
  lacksSecrets: boolean
}

function valuesIn(secrets: Secrets | undefined): string[] {
  if (!secrets) return []
  const { values, address, tokenCommand, clientSecret, settings = [] } = secrets
  return [
    ...[...values, ...settings].map(({ value }) => value),
    ...address,
    ...tokenCommand,
    ...(clientSecret ? [clientSecret] : []),
  ]
}

/** Secrets that are here never follow a file to another address or command. */
function keepsSecrets(saved: SavedConnection, present: Connection | undefined): boolean {
  return !saved.secretValues && isDeepStrictEqual(present?.transport, saved.transport)
}

function counterpartOf(saved: SavedConnection, here: readonly Connection[], setup: Setup, options: MergeOptions) {
  const losesSecrets = (present: Connection) =>
    !keepsSecrets(saved, present) &&
    valuesIn(options.secretsOf(present)).some((value) => !valuesIn(saved.secretValues).includes(value))
  // On a new computer the person may already have added the same thing again, under a new id.
  const alike = here.filter(
    ({ id, transport }) =>
      isDeepStrictEqual(transport, saved.transport) && !setup.connections.some((other) => other.id === id),
  )
  const same = here.find(({ id }) => id === saved.id) ?? alike.find(({ slug }) => slug === saved.slug)
  if (!same || !losesSecrets(same)) return { before: same, withOtherSecrets: undefined }
  // An earlier restore of this file may have kept both already.
  const copy = alike.find((one) => /^ \d+$/.test(one.name.replace(saved.name, '')) && !losesSecrets(one))
  return { before: options.replace.includes(saved.id) ? same : copy, withOtherSecrets: same }
}

function isMoved(agents: readonly Pick<Agent, 'move'>[], id: string): boolean {
  return agents.some(({ move }) => move?.entries.some(({ connectionId }) => connectionId === id))
}

/** The same file may have been installed here since, into another folder. */
function bundleHere({ bundle }: SavedConnection, { connections }: SettingsData): Connection['bundle'] {
  const same = connections.flatMap((other) => (bundle && other.bundle?.sha256 === bundle.sha256 ? other.bundle : []))
  if (!bundle || same.some(({ folder }) => folder === bundle.folder)) return bundle
  return { ...bundle, folder: same[0]?.folder ?? bundle.folder }
}

export function mergeConnections(here: SettingsData, setup: Setup, options: MergeOptions): RestoredConnection[] {
  const free = new Set(here.connections)
  const pairs = setup.connections.map((saved) => {
    const pair = counterpartOf(saved, [...free], setup, options)
    if (pair.before) free.delete(pair.before)
    return { saved, ...pair }
  })
  const names = new Set(takenNames([...free]))
  const slugs = new Set([...names, ...here.connections.map(({ slug }) => slug)])
  return pairs.map(({ saved, before, withOtherSecrets }) => {
    const id = before?.id ?? (withOtherSecrets?.id === saved.id ? options.random() : saved.id)
    const name = freeName(saved.name, names)
    const slug = before?.slug ?? (slugs.has(saved.slug) ? slugFor(saved.slug, slugs) : saved.slug)
    names.add(name.toLowerCase())
    slugs.add(slug)
    const kept = keepsSecrets(saved, before) ? before?.secrets : undefined
    // A key with no entry is how a connection knows to ask for its secrets again.
    const secrets =
      kept ?? (saved.needsSecrets || saved.secretValues ? `connection/${id}/${options.random()}` : undefined)
    // An agent that moved in since the backup counts on the server starting in its own folder.
    const { sharing, followsAgent } =
      before && isMoved(here.agents, id) && !isMoved(setup.agents, saved.id) ? before : saved
    // A backup from before a connection was made private says nothing against that.
    const isPrivate = saved.private ?? before?.private
    // Nor does one from before it was confined.
    const sandbox = saved.transport.kind === 'stdio' ? (saved.sandbox ?? before?.sandbox) : undefined
    const own = { id, name, slug, secrets, sharing, followsAgent, private: isPrivate, sandbox }
    const after = Connection.parse({ ...saved, ...own, bundle: bundleHere(saved, here) })
    return { saved, before, after, withOtherSecrets, lacksSecrets: saved.needsSecrets && !saved.secretValues && !kept }
  })
}
