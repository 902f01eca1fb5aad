// Finds everything that is wrong with a draft, field by field, without reading a saved secret.
import { statSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import type { ConnectionDraft, DraftAuth, DraftTransport, DraftValue } from '#shared/connection-draft.ts'
import { sameOrigin } from '#shared/exceptions.ts'
import { MASK } from '#shared/trace.ts'
import { mayLookAt } from '../../system/disk-walk.ts'
import { urlProblem } from '../safety/url-policy.ts'
import type { Connection, StoredValue, Transport } from '../storage/records.ts'
import { exceptionProblems, tidyExceptions } from './exceptions.ts'
import { matchMasks } from './masked-text.ts'
import { nameClash } from './names.ts'

const LONGEST_NAME = 100
const HEADER_NAME = /^[!#$%&'*+.^_`|~\w-]+$/
const OWN_HEADERS =
  /^(host|connection|upgrade|expect|keep-alive|transfer-encoding|content-(length|type)|mcp-(session-id|protocol-version|method|name))$/i
const HAS_NUL = 'This holds a NUL character. Take it out.'
const TYPE_AGAIN = `Patchbay cannot tell what ${MASK} stands for here. Type the secret in its place.`
const OTHER_SERVER = 'The address now leads to another server, and saved secrets do not follow. Enter this again.'

type Problem = [field: string, message: string | null]
type Kind<Union, Name> = Extract<Union, { kind: Name }>

/** No word of a command may hold a NUL, so it can stand between them. */
export function joinWords({ command, args }: { command: string; args: string[] }): string {
  return [command, ...args].join('\0')
}

export function keepsSaved({ value }: DraftValue): boolean {
  return value === undefined || value === MASK
}

export function tidyPath(typed: string, home: string): string {
  const path = /^~($|[/\\])/.test(typed.trim()) ? join(home, typed.trim().slice(1)) : typed
  return isAbsolute(path) ? resolve(path) : path.trim()
}

/** Spaces around a pasted name, address or path are never meant. An argument or a variable's value is left as it is. */
export function tidyDraft(draft: ConnectionDraft, home: string): ConnectionDraft {
  const folder = (typed: string) => tidyPath(typed, home)
  const tidy = (transport: DraftTransport): DraftTransport => {
    if (transport.kind === 'folder') return { ...transport, path: folder(transport.path) }
    if (transport.kind === 'stdio') {
      const env = transport.env.map((item) => ({ ...item, name: item.name.trim() }))
      return { ...transport, command: transport.command.trim(), cwd: folder(transport.cwd ?? '') || undefined, env }
    }
    const headers = transport.headers.map((item) => ({ ...item, name: item.name.trim(), value: item.value?.trim() }))
    return tidyExceptions({ ...transport, url: transport.url.trim(), headers }, folder)
  }
  return { ...draft, name: draft.name.trim(), transport: tidy(draft.transport) }
}

function nameProblem(name: string, others: readonly Connection[]): string | null {
  if (!name) return 'Give the connection a name.'
  if (name.includes('\0')) return HAS_NUL
  if (/\p{Control}/u.test(name)) return 'A name is one line of text.'
  if (name.length > LONGEST_NAME) return `A name has at most ${LONGEST_NAME} characters.`
  return nameClash(name, others)
}

export function folderProblem(path: string): string | null {
  if (!path) return 'Choose a folder.'
  if (path.includes('\0')) return HAS_NUL
  if (!isAbsolute(path)) return `Give the whole path of the folder "${path}".`
  // A project's file may have named it, so a network share is first reached when the server starts.
  if (!mayLookAt(path)) return null
  try {
    return statSync(path).isDirectory() ? null : `"${path}" is a file, not a folder.`
  } catch {
    return `The folder "${path}" does not exist, or may not be opened.`
  }
}

function keptProblem(item: DraftValue, saved: StoredValue | undefined): string | null {
  if (!saved) return `Give ${item.name} a value.`
  // Otherwise this switch would be a way to read a saved secret.
  return item.plain && saved.plain === undefined ? 'To store a secret as plain text, enter it again.' : null
}

function variableNameProblem(name: string): string | null {
  if (/^[A-Za-z_]\w*$/.test(name)) return null
  return `${JSON.stringify(name)} is not a variable name. Use letters, digits and underscores, and no digit first.`
}

function* stdioProblems(draft: Kind<DraftTransport, 'stdio'>, saved?: Kind<Transport, 'stdio'>): Generator<Problem> {
  if (!draft.command) yield ['command', 'Give the command that starts the server.']
  if (draft.command.includes('\0')) yield ['command', HAS_NUL]
  for (const [index, word] of draft.args.entries()) if (word.includes('\0')) yield [`args.${index}`, HAS_NUL]
  if (!matchMasks(joinWords(draft), saved ? joinWords(saved) : '')) {
    const index = draft.args.findIndex((word) => word.includes(MASK))
    yield [index < 0 ? 'command' : `args.${index}`, TYPE_AGAIN]
  }
  if (draft.cwd !== undefined) yield ['cwd', folderProblem(draft.cwd)]
  for (const [index, item] of draft.env.entries()) {
    const isItem = ({ name }: { name: string }): boolean => name === item.name
    yield [`env.${index}.name`, variableNameProblem(item.name)]
    if (draft.env.findIndex(isItem) < index) yield [`env.${index}.name`, `${item.name} is set twice.`]
    if (keepsSaved(item)) yield [`env.${index}.value`, keptProblem(item, saved?.env.find(isItem))]
    else if (item.value?.includes('\0')) yield [`env.${index}.value`, HAS_NUL]
  }
}

function headerNameProblem(name: string): string | null {
  if (OWN_HEADERS.test(name)) return `Patchbay sets the header ${name} itself.`
  return HEADER_NAME.test(name) ? null : 'A header name has no spaces, colons or accents. One example is X-Api-Key.'
}

function headerValueProblem(value: string): string | null {
  if (value.includes('\0')) return HAS_NUL
  return /^[\t -~\u00A0-\u00FF]*$/.test(value) ? null : 'A header value is one line of Latin letters, digits and signs.'
}

function* authProblems(
  draft: DraftAuth,
  saved: Kind<Transport, 'http'> | undefined,
  moved: boolean,
): Generator<Problem> {
  if (draft.kind === 'command') {
    if (!draft.command.trim()) yield ['auth.command', 'Give the command that prints a token.']
    if (draft.command.includes('\0')) yield ['auth.command', HAS_NUL]
    if (moved && draft.command.includes(MASK)) yield ['auth.command', OTHER_SERVER]
    const before = saved?.auth.kind === 'command' ? saved.auth.command : ''
    if (!matchMasks(draft.command, before)) yield ['auth.command', TYPE_AGAIN]
  }
  if (draft.kind !== 'oauth') return
  if (draft.scopes?.some((scope) => !/^[!#-[\]-~\s]*$/.test(scope)))
    yield ['auth.scopes', 'A scope has no quotes, backslashes or accents.']
  for (const field of ['clientId', 'clientSecret'] as const)
    if (/\p{Control}/u.test(draft[field]?.trim() ?? '')) yield [`auth.${field}`, 'This must be one line of text.']
  const before = saved?.auth.kind === 'oauth' && saved.auth.hasClientSecret ? saved.auth : undefined
  const clientId = draft.clientId?.trim()
  if (!keepsSaved({ name: '', value: draft.clientSecret })) {
    if (draft.clientSecret && !clientId) yield ['auth.clientId', 'A client secret needs its client ID.']
  } else if (before && clientId) {
    if (moved) yield ['auth.clientSecret', OTHER_SERVER]
    if (clientId !== before.clientId)
      yield ['auth.clientSecret', 'The saved secret belongs to the earlier client ID. Enter the new one, or clear it.']
  }
}

function* httpProblems(draft: Kind<DraftTransport, 'http'>, saved?: Kind<Transport, 'http'>): Generator<Problem> {
  const moved = saved !== undefined && !sameOrigin(draft.url, saved.url)
  if (draft.url.includes('\0')) yield ['url', HAS_NUL]
  if (/\p{Control}/u.test(draft.url)) yield ['url', 'An address is one line of text.']
  // A mask may cover the host. The address behind it was checked when it was saved, and is again at every request.
  const keepsHiddenHost = draft.url === saved?.url && draft.url.includes(MASK) && !URL.canParse(draft.url)
  // A missing word on plain HTTP is a problem of its own field, so that the window can ask for it.
  if (!keepsHiddenHost) yield ['url', urlProblem(draft.url, draft.url)]
  if (moved && draft.url.includes(MASK)) yield ['url', OTHER_SERVER]
  if (!matchMasks(draft.url, saved?.url ?? '')) yield ['url', TYPE_AGAIN]
  for (const [index, item] of draft.headers.entries()) {
    const isItem = ({ name }: { name: string }): boolean => name.toLowerCase() === item.name.toLowerCase()
    const before = saved?.headers.find(isItem)
    yield [`headers.${index}.name`, headerNameProblem(item.name)]
    if (draft.headers.findIndex(isItem) < index) yield [`headers.${index}.name`, `${item.name} is set twice.`]
    if (!keepsSaved(item)) yield [`headers.${index}.value`, headerValueProblem(item.value ?? '')]
    else yield [`headers.${index}.value`, before && moved ? OTHER_SERVER : keptProblem(item, before)]
  }
  if (draft.auth) yield* authProblems(draft.auth, saved, moved)
  yield* exceptionProblems(draft)
}

function transportProblems(draft: DraftTransport, saved: Transport | undefined): Iterable<Problem> {
  if (draft.kind === 'folder') return [['path', folderProblem(draft.path)]]
  if (draft.kind === 'stdio') return stdioProblems(draft, saved?.kind === 'stdio' ? saved : undefined)
  return httpProblems(draft, saved?.kind === 'http' ? saved : undefined)
}

/** The first problem of each field of a tidied draft. */
export function draftProblems(
  draft: ConnectionDraft,
  saved: Transport | undefined,
  others: readonly Connection[],
): Record<string, string> {
  const name = nameProblem(draft.name, others)
  const fields: Record<string, string> = name ? { name } : {}
  for (const [field, message] of transportProblems(draft.transport, saved))
    if (message) fields[`transport.${field}`] ??= message
  return fields
}
