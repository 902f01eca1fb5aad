// Writes a connection as an ordinary server entry, in the shape that each client takes. Pure.
import type { ClientId } from '#shared/agent.ts'
import type { DraftAuth, DraftTransport } from '#shared/connection-draft.ts'
import type { Detail } from '#shared/contract/clients.ts'
import { Failure } from '#shared/errors.ts'
import { exceptionsOf } from '#shared/exceptions.ts'
import { isChangedByCmd } from '../../../system/cmd-words.ts'
import { valuesByName } from '../../connections/secrets.ts'
import { isEmpty } from '../files/syntax/config-text.ts'
import type { Entry } from '../table.ts'

interface Local {
  command: string
  args: string[]
  env: Record<string, string>
  cwd?: string
}

interface Remote {
  url: string
  headers: Record<string, string>
  isSse: boolean
  oauth?: { clientId: string; clientSecret?: string; scopes?: string[] }
  redirectUri?: string
  audience?: string
}

interface Shape {
  local(server: Local): Entry
  /** Left out, the client's file takes no address. */
  remote?(server: Remote): Entry
  takesFolder?: true
  takesAudience?: true
  /** The redirect URIs that its file can express. */
  takesRedirect?: RegExp
}

const plain = (server: Local) => ({ ...server })
const typed = (server: Local) => ({ type: 'stdio', ...server })
const httpOrSse = ({ url, headers, isSse }: Remote) => ({ type: isSse ? 'sse' : 'http', url, headers })
const withClientId = (server: Remote) => ({
  ...httpOrSse(server),
  oauth: server.oauth && { clientId: server.oauth.clientId },
})

const SHAPES: Record<ClientId, Shape> = {
  'claude-code': {
    local: typed,
    remote: ({ redirectUri, ...server }) => ({
      ...httpOrSse(server),
      oauth: { clientId: server.oauth?.clientId, callbackPort: redirectUri && Number(new URL(redirectUri).port || 80) },
    }),
    takesRedirect: /^http:\/\/localhost:\d+\/callback$/,
  },
  'claude-desktop': { local: plain },
  cursor: {
    local: typed,
    remote: ({ url, headers, oauth }) => ({
      url,
      headers,
      auth: oauth && { CLIENT_ID: oauth.clientId, CLIENT_SECRET: oauth.clientSecret, scopes: oauth.scopes },
    }),
  },
  vscode: { local: typed, remote: withClientId, takesFolder: true },
  codex: { local: plain, remote: ({ url, headers }) => ({ url, http_headers: headers }), takesFolder: true },
  gemini: {
    local: plain,
    remote: ({ redirectUri, audience, ...server }) => ({
      ...httpOrSse(server),
      oauth: { ...server.oauth, redirectUri, audiences: audience?.split(' ') },
    }),
    takesFolder: true,
    takesAudience: true,
    takesRedirect: /^/,
  },
  windsurf: { local: plain, remote: ({ url, headers }) => ({ serverUrl: url, headers }) },
  zed: { local: plain, remote: ({ url, headers }) => ({ url, headers }) },
  cline: {
    local: plain,
    remote: ({ url, headers, isSse }) => ({ type: isSse ? 'sse' : 'streamableHttp', url, headers }),
    takesFolder: true,
  },
  opencode: {
    local: ({ command, args, env, cwd }) => ({ type: 'local', command: [command, ...args], environment: env, cwd }),
    remote: ({ url, headers, oauth, redirectUri }) => ({
      type: 'remote',
      url,
      headers,
      oauth: { clientId: oauth?.clientId, clientSecret: oauth?.clientSecret, redirectUri },
    }),
    takesRedirect: /^/,
    takesFolder: true,
  },
  goose: {
    local: ({ command, args, env, cwd }) => ({ type: 'stdio', cmd: command, args, envs: env, cwd }),
    remote: ({ url, headers }) => ({ type: 'streamable_http', uri: url, headers }),
    takesFolder: true,
  },
  pi: { local: plain, remote: ({ url, headers }) => ({ url, headers }), takesFolder: true },
}

function withoutEmpty(entry: Entry): Entry {
  const given: Entry = JSON.parse(JSON.stringify(entry))
  return Object.fromEntries(Object.entries(given).filter(([, value]) => !isEmpty(value)))
}

function localOf(transport: Exclude<DraftTransport, { kind: 'http' }>, { takesFolder }: Shape): Local {
  if (transport.kind === 'folder') {
    return { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', transport.path], env: {} }
  }
  const { command, args, cwd } = transport
  const env = valuesByName(transport.env)
  if (!cwd || takesFolder) return { command, args, env, cwd }
  if (process.platform !== 'win32')
    return { command: 'sh', args: ['-c', 'cd "$0" && exec "$@"', cwd, command, ...args], env }
  if ([cwd, command, ...args].some(isChangedByCmd))
    throw new Failure('invalid', 'its file takes no working folder, and cmd.exe would change its command line')
  return { command: 'cmd', args: ['/d', '/c', 'cd', '/d', cwd, '&&', command, ...args], env }
}

function exceptionsTaken({ takesAudience, takesRedirect }: Shape, auth: DraftAuth | undefined) {
  const { redirectUri, params } = auth?.kind === 'oauth' ? auth : {}
  return {
    redirectUri: redirectUri && takesRedirect?.test(redirectUri) ? redirectUri : undefined,
    audience: takesAudience && params?.audience,
  }
}

/** The exceptions for which this client's file has no place. Plain HTTP needs none. */
export function exceptionsLeftBehind(dialect: ClientId, transport: DraftTransport): Detail[] {
  if (transport.kind !== 'http') return []
  const { redirectUri, audience } = exceptionsTaken(SHAPES[dialect], transport.auth)
  return exceptionsOf({ ...transport, allowHttp: false }).filter(
    ({ value }) => value !== redirectUri && value !== `audience=${audience}`,
  )
}

/** `transport` has its secrets. Throws the end of a sentence that says why this client cannot take it. */
export function serverEntry(dialect: ClientId, transport: DraftTransport): Entry {
  const shape = SHAPES[dialect]
  if (transport.kind !== 'http') return withoutEmpty(shape.local(localOf(transport, shape)))
  const { url, auth } = transport
  if (!shape.remote) throw new Failure('invalid', 'its file takes no address, so add the service in its own settings')
  if (auth?.kind === 'command') throw new Failure('invalid', 'its token comes from a command, which only Patchbay runs')
  const oauth =
    auth?.kind === 'oauth' && auth.clientId
      ? {
          clientId: auth.clientId,
          clientSecret: auth.clientSecret,
          scopes: auth.scopes?.length ? auth.scopes : undefined,
        }
      : undefined
  const isSse = /\/sse\/?$/.test(URL.parse(url)?.pathname ?? '')
  const headers = valuesByName(transport.headers)
  return withoutEmpty(shape.remote({ url, headers, isSse, oauth, ...exceptionsTaken(shape, auth) }))
}
