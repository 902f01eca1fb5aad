// Turns one entry, in any client's shape, into the draft of a connection.
import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { z } from 'zod'
import type { DraftValue } from '#shared/connection-draft.ts'
import type { Ask, Detail } from '#shared/contract/clients.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import { draftProblems } from '../../connections/draft-check.ts'
import { holdsInvalidByte, invalidByteIn } from '../files/encoding.ts'
import { withScheme } from './addresses.ts'
import { passedToContainer } from './containers.ts'
import { type Dialect, type Entry, URL_FIELDS } from './entries.ts'
import { type Fields, fieldsOf, unusable } from './fields.ts'
import { nameFor } from './names.ts'
import { authOf } from './oauth-fields.ts'
import { type ToolLists, toolListsOf } from './tool-lists.ts'
import { type ServerTransport, valuesIn } from './transport.ts'
import { unreadIn } from './unread-fields.ts'
import { type EntryContext, Variables } from './variables.ts'
import { wordsAt } from './words.ts'
import { workingFolderOf } from './working-folder.ts'

export interface Server extends ToolLists {
  name: string
  transport: ServerTransport
  /** It works in whichever project is open. */
  followsProject: boolean
  enabled: boolean
  asks: Ask[]
  reads: Detail[]
  /** The secrets that were filled in for its variables. */
  filled: string[]
  /** What the person should know, `lost` included. */
  notes: string[]
  /** A sentence for each thing that Patchbay lacks, and without which the server behaves differently. */
  lost: string[]
}

interface Reading {
  entry: Entry
  context: EntryContext
  fields: Fields
  variables: Variables
  notes: string[]
}

/** Types are compared in lower case, by their letters alone. */
const LOCAL_TYPE = /^(?:stdio|local|command|(?:sub)?process)$/
const REMOTE_TYPE = /^(?:remote|url|(?:stream(?:able|ing)?|s?https?|sse){1,3})$/
const OWN_TYPES = ['builtin', 'platform', 'frontend', 'inlinepython', 'sdk']
/** Patchbay sets these itself, to suit each request. */
const PROTOCOL_HEADERS = /^(?:content-type|connection|mcp-protocol-version)$/i
const LACKS_PROJECT = 'It names the open project in a way that Patchbay cannot fill in for each run.'
const AMBIGUOUS_VARIABLE =
  'It has a $NAME, which only some clients fill in. It stays as text unless you say whose file this is.'
/** They start a server with a few basic variables, and none of the person's others. */
const WITHOUT_ENVIRONMENT: Dialect[] = ['codex', 'claude-desktop']

const WholePath = z.string().refine((path) => isAbsolute(path) || /^~[/\\]/.test(path))
const PathsOnly = z.strictObject({ cert: WholePath, key: WholePath })

function valuesOf(pairs: [string, string | undefined][]): DraftValue[] {
  return [...new Map(pairs)].flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]))
}

function wordsOf(fields: Fields): string[] {
  const args = fields.list('args')
  if (Array.isArray(fields.raw('command', 'cmd'))) return [...fields.list('command', 'cmd'), ...args]
  const command = fields.text('command', 'cmd') ?? ''
  // Cursor takes a whole line here. A path with a space in it is one word all the same.
  const isLine =
    /^(?:[\w.-]+ |")/.test(command) ||
    (/ -/.test(command) && args.length === 0 && !(mayLookAt(command) && existsSync(command)))
  return [...(isLine ? wordsAt(command).words : [command]), ...args]
}

function local(reading: Reading): ServerTransport {
  const { entry, fields, variables } = reading
  const [command, ...args] = wordsOf(fields).map((word) => variables.expand(word, 'command'))
  if (!command) throw unusable('its command is empty')
  const envFile = fields.text('envFile')
  const own = fields.pairs('env', 'environment', 'envs')
  const named = (field: string) => fields.list(field).filter((name) => !own.some(([key]) => key === name))
  const overridden = own.map(([name]) => name)
  const given = valuesOf([
    ...variables.exported(overridden),
    ...(envFile ? variables.envFile(envFile, overridden) : []),
    ...named('env_vars').map((name): [string, string | undefined] => [
      name,
      variables.variable(name, 'It is left out.'),
    ]),
    ...named('env_keys').map((name): [string, string] => [name, variables.variable(name, null) ?? `\${${name}}`]),
    ...own.map(([name, value]): [string, string] => [name, variables.expand(value, 'env', name)]),
  ])
  const passed = WITHOUT_ENVIRONMENT.includes(entry.dialect) ? [] : passedToContainer([command, ...args])
  const lacking = passed.filter((name) => !given.some((item) => item.name === name))
  const env = [...given, ...valuesOf(lacking.map((name) => [name, variables.passedOn(name)]))]
  const cwd = workingFolderOf(reading, [...(/[/\\]/.test(command) ? [command] : []), ...args])
  return { kind: 'stdio', command, args, env, ...(cwd && { cwd }) }
}

/** Continue's setting. One that has a passphrase, or that holds no paths, stays unread and so is named to the person. */
function certificateOf(fields: Fields): { cert: string; key: string } | undefined {
  const given = PathsOnly.safeParse(fields.raw('requestOptions.clientCertificate')).data
  if (given) fields.pairs('requestOptions.clientCertificate')
  return given
}

function remote({ entry, fields, variables, notes }: Reading): ServerTransport {
  if (fields.raw('socket')) throw unusable('it is reached through a socket file, which Patchbay does not do')
  const url = withScheme(variables.expand(fields.text(...URL_FIELDS) ?? '', 'url'))
  const headers: [string, string | undefined][] = [
    ...fields
      .pairs('headers', 'http_headers', 'requestInit.headers', 'requestOptions.headers')
      .map(([name, value]): [string, string] => [name, variables.expand(value.trim(), 'headers', name)]),
    ...fields
      .pairs('env_http_headers')
      .map(([name, from]): [string, string | undefined] => [name, variables.variable(from, 'The header is left out.')]),
  ]
  const bearer = fields.text('bearer_token_env_var')
  const token = bearer
    ? (variables.variable(bearer, null) ?? `\${${bearer}}`)
    : variables.expand(fields.text('bearer_token', 'apiKey') ?? '', 'headers')
  if (token) headers.push(['Authorization', `Bearer ${token}`])
  if (fields.raw('headersHelper', 'http_headers_helper')) {
    const label = 'Authorization header (the file gets its headers from a command, which Patchbay does not run)'
    const value = variables.ask('helper', label, 'Patchbay offers to sign in instead.')
    if (value) headers.push(['Authorization', value])
  }
  const auth = authOf(fields, variables, entry.dialect)
  if (auth?.kind === 'oauth' && auth.clientId && !auth.redirectUri)
    notes.push('Its OAuth client must allow Patchbay’s redirect URI, which the connection’s settings show.')
  for (const [name] of headers) if (PROTOCOL_HEADERS.test(name)) notes.push(`Patchbay sets the header ${name} itself.`)
  for (const name of variables.unusedExports)
    notes.push(`The text sets ${name}, and the server’s entry does not use it.`)
  const sent = valuesOf(headers.filter(([name]) => !PROTOCOL_HEADERS.test(name)))
  const certificate = certificateOf(fields)
  return { kind: 'http', url, headers: sent, auth, ...(certificate && { certificate }) }
}

function isLocal(fields: Fields): boolean {
  const written = fields.text('type', 'transport', 'transportType')
  const type = written?.toLowerCase().replace(/[-_ +/]/g, '')
  if (type && OWN_TYPES.includes(type)) throw unusable('it is built into its client')
  if (type && !LOCAL_TYPE.test(type) && !REMOTE_TYPE.test(type)) {
    throw unusable(`Patchbay speaks stdio, HTTP and SSE, and its type is "${written?.slice(0, 30)}"`)
  }
  const [command, url] = [fields.raw('command', 'cmd'), fields.raw(...URL_FIELDS)]
  if (command && url && !type) throw unusable('it has both a command and an address. Remove one, or give its "type"')
  if (command && url) return LOCAL_TYPE.test(type ?? '')
  if (command || url) return Boolean(command)
  const isExtension = fields.raw('settings') !== undefined || fields.raw('source') === 'extension'
  throw unusable(isExtension ? 'it belongs to an extension of its client' : 'it has no command and no address')
}

/** The open project can only be given to a server as `.`, by starting it there. */
function lacksProject(transport: ServerTransport, variables: Variables): boolean {
  const startsThere = transport.kind === 'stdio' && !transport.cwd
  return variables.namesProject || (variables.followsProject && !startsThere)
}

/** Also refuses the mask that means "keep the saved secret": an edited entry could use it to get the old one's secret. */
function check(name: string, transport: ServerTransport): void {
  // The person's word on plain HTTP, and what is on the disk, are checked when it is saved.
  const offered = transport.kind === 'http' ? { ...transport, allowHttp: true, certificate: undefined } : transport
  const { 'transport.cwd': _onDisk, ...problems } = draftProblems({ name, transport: offered }, undefined, [])
  // An address that still holds a variable is checked once that is filled in.
  if (transport.kind === 'http' && /^(?:\w+:\/\/)?[^/?#]*[{<]/.test(transport.url)) delete problems['transport.url']
  const [problem] = Object.values(problems)
  if (problem) throw unusable(problem)
}

/** Throws a Failure that says why the entry cannot be used. */
export function serverOf(entry: Entry, context: EntryContext): Server {
  if (holdsInvalidByte(context, [entry.name, entry.value, entry.project, entry.offIn])) throw invalidByteIn('it')
  const fields = fieldsOf(entry.value)
  const variables = new Variables(entry, context)
  const reading: Reading = { entry, context, fields, variables, notes: [] }
  const transport = isLocal(fields) ? local(reading) : remote(reading)
  const name = entry.name.normalize().trim() || nameFor(transport)
  check(name, transport)
  const filled = [...variables.secrets]
  // Inside an address or a path, a secret would otherwise be stored as plain text.
  for (const item of valuesIn(transport)) if (filled.some((secret) => item.value?.includes(secret))) item.plain = false
  const [disabled, enabled] = [fields.flag('disabled'), fields.flag('enabled')]
  const tools = toolListsOf(fields)
  const unread = unreadIn(fields)
  const lost = [...unread.lost, ...(lacksProject(transport, variables) ? [LACKS_PROJECT] : [])]
  return {
    name,
    transport,
    followsProject: variables.followsProject,
    enabled: disabled !== true && enabled !== false,
    ...tools,
    asks: [...variables.asks.values()],
    reads: variables.reads,
    filled,
    notes: [
      ...lost,
      ...unread.notes,
      ...reading.notes,
      ...(variables.hasAmbiguousVariable ? [AMBIGUOUS_VARIABLE] : []),
    ],
    lost,
  }
}

/** "needs a value for …", if the server lacks any required value. */
export function missingIn({ asks }: Server): string | undefined {
  const labels = asks.filter((ask) => ask.otherwise === null).map((ask) => ask.label)
  return labels.length > 0 ? `needs a value for ${labels.join(', and for ')}` : undefined
}
