// Turns the words of `patchbay add` into a draft of a connection.
import { existsSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import { type Command, Option } from '@commander-js/extra-typings'
import { ConnectionDraft, type ConnectionDraftInput, type DraftAuth } from '#shared/connection-draft.ts'
import { Sharing } from '#shared/connection.ts'
import { valuesIn, wordsOf } from '../../engine/connections/draft-parts.ts'
import { withMarks } from '../../engine/connections/marks.ts'
import { fillFromStdin } from '../secret-input.ts'
import { gather } from './gather.ts'
import { sandboxFlagIn, sandboxOptions, sandboxWishOf } from './sandbox.ts'

const EXAMPLES = `
A secret's value may be -, to read it from stdin.
For --plain and --secret, an argument is named by its number, counted from 1 after the command,
and a value in a URL by its parameter. The word url names whatever looks secret in the URL.

Examples:
  patchbay add linear https://mcp.linear.app/mcp
  patchbay add docs https://mcp.example.com/mcp --header 'X-Api-Key: -'
  patchbay add notes --folder ~/notes
  patchbay add crm --bundle crm.mcpb --set api_key=-
  patchbay add memory --env DEBUG=1 -- npx -y @modelcontextprotocol/server-memory
  patchbay add git --sandbox --write ~/shop --no-network -- mcp-server-git`

const OAUTH_ONLY = ['scope', 'clientId', 'clientSecret', 'redirectHost', 'issuer', 'redirectUri', 'authParam'] as const
export const REMOTE_ONLY = ['header', 'tokenCommand', 'allowHttp', 'cert', 'key', ...OAUTH_ONLY] as const
const LOCAL_ONLY = ['env', 'cwd', 'sandbox'] as const

export const SET_HELP = 'a setting of the bundle; may be repeated, also for one with several values'

const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|jar)$/

export function declareAdd(program: Command) {
  return program
    .command('add')
    .description('save a connection, connect to it and pin its tools')
    .usage('NAME URL [options] | NAME --folder DIR | NAME --bundle FILE | NAME [options] -- COMMAND [ARG...]')
    .argument('<name>', 'what you and your agents call it')
    .argument('[target...]', 'a URL, or after -- a command')
    .option('--header <K: V>', 'a header to send; may be repeated', gather)
    .option('--scope <scope>', 'an OAuth scope to ask for; may be repeated', gather)
    .option('--client-id <id>', 'your own OAuth client')
    .option('--client-secret <secret>', 'that client’s secret')
    .addOption(
      new Option('--redirect-host <host>', 'for a provider that insists on one').choices([
        '127.0.0.1',
        'localhost',
      ] as const),
    )
    .addOption(
      new Option('--redirect-uri <uri>', 'the one that your OAuth client was registered with').conflicts(
        'redirectHost',
      ),
    )
    .option('--issuer <url>', 'accept exactly this issuer, although the server names another')
    .option('--auth-param <K=V>', 'an extra sign-in parameter, such as audience; may be repeated', gather)
    .addOption(
      new Option('--token-command <command>', 'a command that prints a bearer token').conflicts([...OAUTH_ONLY]),
    )
    .option('--allow-http', 'allow plain, unencrypted HTTP to a private address')
    .option('--cert <file>', 'a client certificate, in PEM form')
    .option('--key <file>', 'that certificate’s private key, in PEM form')
    .option('--env <K=V>', 'a variable for the command; may be repeated', gather)
    .option('--plain <K>', 'this variable, header or argument is no secret; may be repeated', gather)
    .option('--secret <K>', 'this variable, header or argument is a secret; may be repeated', gather)
    .option('--cwd <dir>', 'the folder that the command starts in')
    .option('--sandbox', 'confine the command to the folders and hosts that it is given')
    .option('--no-sandbox', 'do not confine it')
    .addOption(sandboxOptions.read())
    .addOption(sandboxOptions.write())
    .addOption(sandboxOptions.host())
    .addOption(sandboxOptions.noNetwork())
    .option('--bundle <file>', 'install an .mcpb or .dxt file in a sandbox, or update NAME with it')
    .option('--set <KEY=VALUE>', SET_HELP, gather)
    .option('--folder <dir>', 'serve the files of this folder, with the built-in server')
    .addOption(
      new Option('--sharing <sharing>', 'one server for all, for each project or for each run').choices(
        Sharing.options,
      ),
    )
    .addHelpText('after', EXAMPLES)
}

export type Add = ReturnType<typeof declareAdd>
type Options = ReturnType<Add['opts']>

/** The message never repeats the value, which may be a secret. */
function pairs(add: Add, option: '--header' | '--env' | '--auth-param', given: string[] = []) {
  const separator = option === '--header' ? ':' : '='
  return given.map((pair) => {
    const at = pair.indexOf(separator)
    if (at < 1) add.error(`error: ${option} takes ${option === '--header' ? "'Name: value'" : 'NAME=value'}`)
    const [name, value] = [pair.slice(0, at), pair.slice(at + 1)]
    return { name, value: option === '--header' ? value.trim() : value }
  })
}

/** The ids of the marks that K of --plain or --secret stands for. */
function idsNamed(draft: ConnectionDraft, name: string): string[] {
  if (valuesIn(draft.transport).some((item) => item.name === name)) return [`value:${name}`]
  return wordsOf(draft).flatMap(({ id, text, parts }) => {
    const isNamed = ({ start, found }: (typeof parts)[number]) =>
      name === 'url' ? found : ['?', '&'].some((sign) => text.endsWith(`${sign}${name}=`, start))
    const named = id === 'address' ? parts.filter(isNamed) : id === `argument:${name}` ? parts : []
    return named.map((part) => part.id)
  })
}

function withWord(add: Add, given: ConnectionDraftInput): ConnectionDraft {
  const draft = ConnectionDraft.parse(given)
  const { plain = [], secret = [] } = add.opts()
  const both = plain.find((name) => secret.includes(name))
  if (both !== undefined) add.error(`error: --plain and --secret both name ${both}`)
  const said = [...plain, ...secret].flatMap((name) => {
    const isSecret = secret.includes(name)
    const ids = idsNamed(draft, name)
    const others = draft.transport.kind === 'http' ? '--header, and no part of the URL' : '--env, and no argument'
    // After --secret, a name that is none may be the secret itself.
    if (ids.length === 0) add.error(`error: ${isSecret ? 'a --secret' : `--plain ${name}`} names no ${others}`)
    return ids.map((id) => [id, isSecret] as const)
  })
  return withMarks(draft, Object.fromEntries(said))
}

export function refuseOptions(add: Add, names: readonly (keyof Options)[], where: string): void {
  const stray = add.options.find((option) =>
    names.some((name) => name === option.attributeName() && add.opts()[name] !== undefined),
  )
  if (stray) add.error(`error: ${stray.long} does not go with ${where}`)
}

function paramsOf(add: Add): Record<string, string> {
  const given = pairs(add, '--auth-param', add.opts().authParam)
  const names = given.map(({ name }) => name)
  const twice = names.find((name, at) => names.indexOf(name) < at)
  if (twice !== undefined) add.error(`error: --auth-param sets ${twice} twice`)
  // A schema drops this name without a word.
  if (names.includes('__proto__')) add.error('error: --auth-param cannot set __proto__')
  return Object.fromEntries(given.map(({ name, value }) => [name, value]))
}

function certificateOf(add: Add): { cert: string; key: string } | undefined {
  const { cert, key } = add.opts()
  if (cert === undefined && key === undefined) return undefined
  if (!cert || !key) return add.error(cert ? 'error: --cert needs --key FILE' : 'error: --key needs --cert FILE')
  return { cert: resolve(cert), key: resolve(key) }
}

async function remote(add: Add, url: string): Promise<ConnectionDraftInput['transport']> {
  refuseOptions(add, LOCAL_ONLY, 'a URL')
  const { header, scope, clientId, clientSecret, tokenCommand, redirectHost, issuer, redirectUri, allowHttp } =
    add.opts()
  if (issuer?.trim() === '') add.error('error: --issuer takes a URL')
  if (redirectUri?.trim() === '') add.error('error: --redirect-uri takes a URI')
  const [params, certificate] = [paramsOf(add), certificateOf(add)]
  if (clientSecret !== undefined && clientId === undefined) add.error('error: --client-secret needs --client-id')
  const headers = pairs(add, '--header', header)
  const secret = clientSecret === undefined ? undefined : { name: 'the client secret', value: clientSecret }
  await fillFromStdin(secret ? [...headers, secret] : headers)
  let auth: DraftAuth | undefined
  if (tokenCommand !== undefined) auth = { kind: 'command', command: tokenCommand }
  else if (OAUTH_ONLY.some((name) => add.opts()[name] !== undefined)) {
    const scopes = scope?.flatMap((each) => each.split(/\s+/)).filter(Boolean)
    auth = { kind: 'oauth', scopes, clientId, clientSecret: secret?.value, redirectHost, issuer, redirectUri, params }
  }
  return { kind: 'http', url, headers, auth, allowHttp, certificate }
}

async function local(add: Add, [program = '', ...words]: string[]): Promise<ConnectionDraftInput['transport']> {
  refuseOptions(add, REMOTE_ONLY, 'a command')
  const { env: given, cwd, sharing = 'shared' } = add.opts()
  const env = pairs(add, '--env', given)
  await fillFromStdin(env)
  // The engine will start it from elsewhere, and `node server.js` must go on meaning this folder's file.
  const isHere = (word: string) => !isAbsolute(word) && existsSync(word)
  const namesFileHere = words.some(isHere)
  // In a project the server starts in that project's folder, where its script is not.
  const args = words.map((word) => (sharing !== 'shared' && SCRIPT.test(word) && isHere(word) ? resolve(word) : word))
  const command =
    /^\.{1,2}[\\/]/.test(program) || (/[\\/]/.test(program) && existsSync(program)) ? resolve(program) : program
  return {
    kind: 'stdio',
    command,
    args,
    env,
    cwd: cwd === undefined && !namesFileHere ? undefined : resolve(cwd ?? '.'),
  }
}

function sandboxOf(add: Add): ConnectionDraftInput['sandbox'] {
  if (add.opts().sandbox) return sandboxWishOf(add.opts())
  const flag = sandboxFlagIn(add.opts())
  if (flag) add.error(`error: ${flag} needs --sandbox. Without a sandbox, a server can reach all that you can.`)
  return undefined
}

export async function draftFrom(add: Add, name: string, target: string[]): Promise<ConnectionDraftInput> {
  const { folder, sharing, set } = add.opts()
  if (set) add.error('error: --set needs --bundle FILE')
  const sandbox = sandboxOf(add)
  const [url, ...more] = target
  if (folder !== undefined) {
    if (url !== undefined) add.error('error: --folder takes no URL or command')
    refuseOptions(add, [...REMOTE_ONLY, ...LOCAL_ONLY, 'plain', 'secret', 'sharing'], '--folder')
    return { name, transport: { kind: 'folder', path: resolve(folder) } }
  }
  if (url !== undefined && process.argv.includes('--'))
    return withWord(add, { name, sharing, sandbox, transport: await local(add, target) })
  if (url === undefined || more.length > 0) return add.error('error: give one URL, --folder DIR, or a command after --')
  return withWord(add, { name, sharing, transport: await remote(add, url) })
}
