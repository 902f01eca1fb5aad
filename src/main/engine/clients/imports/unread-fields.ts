// Says what becomes of the fields of an entry that were not carried over.
import type { Fields } from './fields.ts'

const MOST_NAMED = 20
const LONGEST_NAME = 60

const setOf = (...lines: string[]) => new Set(lines.flatMap((line) => line.split(' ')))

/** They set how the client shows, waits for or asks about a server, and mean nothing to the server. */
const CLIENTS_OWN = setOf(
  'type transport transportType name display_name description icon faviconUrl source bundled gallery version $schema',
  'timeout timeout.request timeout.startup connectionTimeout requestOptions.timeout',
  'startup_timeout_sec startup_timeout_ms tool_timeout_sec startup_readiness required alwaysLoad',
  'autoApprove alwaysAllow trust default_tools_approval_mode tools exposure toolExposure omit_tools_from',
  'supports_parallel_tool_calls tool_input_schema_max_bytes oauth.enabled',
)

/** Where clients keep the state of a sign-in. */
const SIGN_IN = setOf(
  'tokens oauth.tokens oauth.refresh_token oauth.refreshToken oauth.clientInformation oauth.codeVerifier',
  'oauth.discoveryState oauth.redirectUrl oauth.lastError oauth.lastAuthenticatedAt',
)

/** Without these the server behaves differently. `usual` is a value that asks for nothing special. */
const NEEDED: { field: RegExp; usual?: unknown[]; lack: string }[] = [
  {
    field: /^sandbox(?:Enabled)?$/,
    usual: [false],
    lack: 'Its client runs it in a sandbox, whose rules are not carried over',
  },
  {
    field: /^(?:headersHelper|http_headers_helper)$/,
    lack: 'Its headers come from a command, which Patchbay does not run',
  },
  {
    field: /^(?:environment_id|experimental_environment|remote)$/,
    usual: ['local', false],
    lack: 'Its client runs it on another machine, and Patchbay runs it on this one',
  },
  {
    field: /^(?:o?auth(?:\..*)?|authProviderType|oauth_resource|targetAudience|targetServiceAccount)$/,
    usual: ['oauth', true, 'dynamic_discovery'],
    lack: 'It signs in with settings that Patchbay lacks',
  },
  { field: /^(?:requestOptions|requestInit)\b/, lack: 'Its requests have settings that Patchbay lacks' },
]

function named(names: string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => `"${name.slice(0, LONGEST_NAME)}"`)
  return shown.join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '')
}

/** Call it once all that is carried over has been read. Values are never quoted, as any may be a secret. */
export function unreadIn(fields: Fields): { notes: string[]; lost: string[] } {
  const all = fields.unread().filter(({ name }) => !CLIENTS_OWN.has(name))
  const groups = Map.groupBy(
    all.filter(({ name }) => !SIGN_IN.has(name)),
    ({ name }) => NEEDED.find(({ field }) => field.test(name)),
  )
  const lost = [...groups].flatMap(([needed, unread]) => {
    const special = unread.filter(({ value }) => !needed?.usual?.includes(value))
    return needed && special.length > 0 ? `${needed.lack} (${named(special.map(({ name }) => name))}).` : []
  })
  const others = groups.get(undefined)?.map(({ name }) => name)
  const notes = [
    all.some(({ name }) => SIGN_IN.has(name)) && 'Its sign-in stays with the other program. Sign in once in Patchbay.',
    others && `Not carried over: ${named(others)}.`,
  ].filter((note) => typeof note === 'string')
  return { notes, lost }
}
