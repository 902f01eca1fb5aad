// Splits a transport into the part for the settings file and the part for the vault, and joins the two again.
import type { ConnectionDraft, DraftAuth, DraftTransport, DraftValue } from '#shared/connection-draft.ts'
import { serviceAt } from '#shared/services.ts'
import { MASK } from '#shared/trace.ts'
import { startsPlain } from '../safety/plain-values.ts'
import { isCommonWord } from '../safety/redaction/common-words.ts'
import type { Auth, StoredValue, Transport } from '../storage/records.ts'
import { joinWords, keepsSaved } from './draft-check.ts'
import { maskedWord, secretsOfValue, valuesIn, type Word, wordsOf } from './draft-parts.ts'
import { type MaskedText, matchMasks, unmask } from './masked-text.ts'
import { credentialsOf } from './masking.ts'
import { type SavedValue, Secrets } from './vault-entry.ts'

export { secretStrings } from './masking.ts'
export { Secrets }

export const NO_SECRETS: Secrets = { values: [], address: [], tokenCommand: [] }

/** Headers that get a request past an access proxy. The server behind it may still want a sign-in. */
const FOR_A_PROXY =
  /^cf-access-|proxy|gateway|^x-gate|bypass|^x-serverless-authorization$|^x-goog-iap|^p-access-token|^x-access-(?!token$)|^cookie$/i

export interface Split {
  transport: Transport
  secrets: Secrets
  plainParts?: string[]
}

export function isEmpty({ values, address, tokenCommand, clientSecret, settings = [] }: Secrets): boolean {
  return settings.length + values.length + address.length + tokenCommand.length === 0 && !clientSecret
}

function splitWords(line: string): { command: string; args: string[] } {
  const [command = '', ...args] = line.split('\0')
  return { command, args }
}

/** What the masks of an edited text stand for, in order. */
function keptIn(edited: string, saved: MaskedText | undefined): string[] {
  return (matchMasks(edited, saved?.text ?? '') ?? []).flatMap((index) => saved?.hidden[index] ?? [])
}

function keptOf(draft: DraftTransport, saved: Split | undefined): Pick<Secrets, 'address' | 'tokenCommand'> {
  const { transport, secrets = NO_SECRETS } = saved ?? {}
  if (draft.kind === 'stdio' && transport?.kind === 'stdio')
    return {
      address: keptIn(joinWords(draft), { text: joinWords(transport), hidden: secrets.address }),
      tokenCommand: [],
    }
  if (draft.kind !== 'http' || transport?.kind !== 'http') return NO_SECRETS
  return {
    address: keptIn(draft.url, { text: transport.url, hidden: secrets.address }),
    tokenCommand:
      draft.auth?.kind === 'command' && transport.auth.kind === 'command'
        ? keptIn(draft.auth.command, { text: transport.auth.command, hidden: secrets.tokenCommand })
        : [],
  }
}

function hiddenIn(words: Word[], kept: string[]): string[] {
  let next = 0
  return words
    .flatMap(({ parts }) => parts.filter(({ secret }) => secret))
    .map(({ text }) => (text === MASK ? (kept[next++] ?? MASK) : text))
}

function joinValues(stored: StoredValue[], secrets: Secrets): DraftValue[] {
  return stored.map(({ name, plain }) => {
    if (plain !== undefined) return { name, value: plain, plain: true }
    const saved = secrets.values.find((item) => item.name === name) ?? { name, value: '' }
    return { name, value: saved.value, ...(credentialsOf(saved).includes(saved.value) && { plain: false }) }
  })
}

/** A bare token in place of a saved one is taken as the dialog took the first, which adds or strips `Bearer`. */
function replacedToken(url: string, { name, value = '' }: DraftValue, earlier: string): string {
  const token = /^(?:Bearer\s+)?(\S+)$/i.exec(value)?.[1]
  if (!token) return value
  // A saved value that is lost most likely had it too.
  if (earlier ? /^Bearer /i.test(earlier) : /^authorization$/i.test(name)) return `Bearer ${token}`
  const auth = serviceAt(url)?.auth
  return auth?.kind === 'token' && auth.header.toLowerCase() === name.toLowerCase() ? auth.prefix + token : value
}

/** Fills in the values that the draft keeps. A name whose value was masked stays so, until the person says otherwise. */
export function withSavedValues(draft: DraftTransport, saved: Split | undefined): DraftValue[] {
  const same = (a: string, b: string) => (draft.kind === 'http' ? a.toLowerCase() === b.toLowerCase() : a === b)
  const before = saved?.transport.kind === draft.kind ? valuesIn(joinTransport(saved)) : []
  return valuesIn(draft).map((item) => {
    const earlier = before.find(({ name }) => same(name, item.name))
    if (keepsSaved(item)) return { name: item.name, value: earlier?.value ?? '', plain: item.plain ?? earlier?.plain }
    const isRecorded = saved?.secrets.values.some(({ name, credentials }) => same(name, item.name) && credentials)
    const isReplaced = draft.kind === 'http' && earlier && !item.asTyped && item.value !== earlier.value
    const value = isReplaced ? replacedToken(draft.url, item, earlier.value ?? '') : item.value
    return { ...item, value, plain: item.plain ?? (isRecorded ? earlier?.plain : undefined) }
  })
}

/** `known` are the secrets from elsewhere in the draft, which a value may repeat. */
function splitValues(items: DraftValue[], known: string[]) {
  const stored: StoredValue[] = []
  const values: SavedValue[] = []
  for (const item of items) {
    const { name, value = '' } = item
    const repeated = known.filter((secret) => !isCommonWord(secret) && value.includes(secret))
    const isPlain = !value || (item.plain ?? (repeated.length === 0 && startsPlain(name, value)))
    stored.push(isPlain ? { name, plain: value } : { name })
    if (!isPlain) values.push({ name, value, credentials: [...new Set([...secretsOfValue(item), ...repeated])] })
  }
  return { stored, values }
}

function splitAuth(draft: DraftAuth, saved: Split | undefined): { auth: Auth; clientSecret?: string } {
  if (draft.kind !== 'oauth') return { auth: draft }
  const clientId = draft.clientId?.trim()
  const typed = draft.clientSecret?.trim()
  const clientSecret = clientId && (keepsSaved({ name: '', value: typed }) ? saved?.secrets.clientSecret : typed)
  const { redirectHost = '127.0.0.1', redirectUri, issuer, params = {} } = draft
  const auth: Auth = {
    kind: 'oauth',
    scopes: [...new Set(draft.scopes?.flatMap((scope) => scope.match(/\S+/g) ?? []))],
    ...(clientId && { clientId }),
    hasClientSecret: Boolean(clientSecret),
    redirectHost,
    ...(redirectUri && { redirectUri }),
    ...(issuer && { issuer }),
    ...(Object.keys(params).length > 0 && { params }),
  }
  return { auth, ...(clientSecret && { clientSecret }) }
}

function splitWordsOf(draft: ConnectionDraft, items: DraftValue[], saved: Split | undefined) {
  const { ids: idsBefore = [], said: saidBefore = [] } = saved?.secrets ?? {}
  const kept = keptOf(draft.transport, saved)
  const stillHidden = [...kept.address, ...kept.tokenCommand]
  const known = [...stillHidden.filter((text) => !idsBefore.includes(text)), ...items.flatMap(secretsOfValue)]
  const words = wordsOf({
    ...draft,
    secrets: [...(draft.secrets ?? []), ...known.filter((text) => !isCommonWord(text))],
  })
  const parts = words.flatMap((word) => word.parts).filter(({ text }) => text !== MASK)
  const textsOf = (wanted: typeof parts, before: string[] = []) => [
    ...new Set([...wanted.map(({ text }) => text), ...before.filter((text) => stillHidden.includes(text))]),
  ]
  const hidden = parts.filter(({ secret }) => secret)
  const sure = textsOf(hidden.filter(({ mayBeId }) => !mayBeId))
  const { line = [], tokenCommand = [] } = Object.groupBy(words, ({ id }) =>
    id === 'token-command' ? 'tokenCommand' : 'line',
  )
  return {
    masked: words.map(maskedWord),
    plainParts: textsOf(parts.filter(({ found, secret }) => found && !secret)),
    address: hiddenIn(line, kept.address),
    tokenCommand: hiddenIn(tokenCommand, kept.tokenCommand),
    ids: textsOf(hidden, idsBefore).filter((text) => !sure.includes(text)),
    said: textsOf(
      hidden.filter(({ found }) => !found),
      saidBefore,
    ),
  }
}

/** The draft must have passed its check, which makes sure that what it keeps of `saved` is there and may be kept. */
export function splitDraft(draft: ConnectionDraft, saved?: Split): Split {
  const { transport } = draft
  if (transport.kind === 'folder') return { transport, secrets: NO_SECRETS }
  const items = withSavedValues(transport, saved)
  const { masked, plainParts, ...inWords } = splitWordsOf(draft, items, saved)
  const inLine = [...inWords.address, ...inWords.tokenCommand].filter((text) => !inWords.ids.includes(text))
  // A part of a value may be known as a secret only from the draft that it first came in.
  const unchanged = saved?.secrets.values.filter(({ value }) =>
    items.some((item) => item.value === value && !item.plain),
  )
  const known = [...(draft.secrets ?? []), ...(unchanged ?? []).flatMap(credentialsOf)]
  const { stored, values } = splitValues(items, [...known, ...inLine, ...items.flatMap(secretsOfValue)])
  const [first = '', ...rest] = masked
  const remembered = plainParts.length > 0 ? { plainParts } : {}
  if (transport.kind === 'stdio') {
    return {
      transport: {
        kind: 'stdio',
        command: first,
        args: rest,
        ...(transport.cwd && { cwd: transport.cwd }),
        env: stored,
      },
      secrets: { values, ...inWords },
      ...remembered,
    }
  }
  const hasCredential =
    values.some(({ name }) => !FOR_A_PROXY.test(name)) || Boolean(URL.parse(transport.url)?.username)
  const method = transport.auth ?? { kind: hasCredential ? 'none' : 'oauth' }
  const shown = method.kind === 'command' ? { ...method, command: rest.join('') } : method
  const { auth, ...clientSecret } = splitAuth(shown, saved)
  const { allowHttp, certificate } = transport
  const exceptions = { ...(allowHttp && { allowHttp }), ...(certificate?.cert && { certificate }) }
  return {
    transport: { kind: 'http', url: first, headers: stored, auth, ...exceptions },
    secrets: { values, ...inWords, ...clientSecret },
    ...remembered,
  }
}

/** For a draft made of a whole saved transport: the strings that must be secret in it again. */
export function knownSecrets({ values, address, tokenCommand, ids = [] }: Secrets): string[] {
  const inValues = values.flatMap((item) =>
    credentialsOf(item).filter((text) => text !== item.value && !isCommonWord(text)),
  )
  return [...new Set([...address, ...tokenCommand, ...inValues])].filter((text) => !ids.includes(text))
}

function joinAuth(auth: Auth, secrets: Secrets): DraftAuth {
  if (auth.kind === 'none') return auth
  if (auth.kind === 'command') return { ...auth, command: unmask({ text: auth.command, hidden: secrets.tokenCommand }) }
  const { hasClientSecret: _, ...client } = auth
  return { ...client, ...(secrets.clientSecret && { clientSecret: secrets.clientSecret }) }
}

export function joinTransport({ transport, secrets }: Split): DraftTransport {
  if (transport.kind === 'folder') return transport
  if (transport.kind === 'stdio') {
    const line = unmask({ text: joinWords(transport), hidden: secrets.address })
    return { ...transport, ...splitWords(line), env: joinValues(transport.env, secrets) }
  }
  return {
    ...transport,
    url: unmask({ text: transport.url, hidden: secrets.address }),
    headers: joinValues(transport.headers, secrets),
    auth: joinAuth(transport.auth, secrets),
  }
}

export function valuesByName(values: DraftValue[]): Record<string, string> {
  return Object.fromEntries(values.map(({ name, value = '' }) => [name, value]))
}

/** An entry of format 1 with a common word masked only where it is the password. Undefined if it is so already. */
export function withWordsUncovered(saved: Split): Split | undefined {
  const { secrets } = saved
  if (secrets.ids || !secrets.address.some(isCommonWord)) return undefined
  const anew = splitDraft({ name: '', transport: joinTransport(saved), secrets: knownSecrets(secrets) })
  const isNarrower = anew.secrets.address.length < secrets.address.length
  return isNarrower && secrets.address.every((text) => anew.secrets.address.includes(text)) ? anew : undefined
}
