// Lets `npx` download from the person's registry without a prompt. An accepted host could also be published to, so the
// server gets a stand-in that only passes downloads on, and sends no credential with them.
import { execFile } from 'node:child_process'
import { existsSync, readFileSync, statSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { promisify } from 'node:util'
import { messageOf } from '#shared/errors.ts'
import type { Sandbox } from '#shared/sandbox.ts'
import { findProgram } from '../../../../system/programs.ts'
import type { Host } from '../../../host.ts'
import type { GuardedFetch } from '../../../safety/guarded-fetch.ts'
import { inheritedEnvironment } from '../environment.ts'
import type { LoginPath } from '../login-path.ts'
import type { Launch } from '../started-tree.ts'

/** No DNS has this name. The sandbox's proxy knows it. */
export const MIRROR_HOST = 'npm.patchbay.invalid'
const PASSED_BACK = ['content-type', 'cache-control', 'etag', 'last-modified']

const ASKING_MS = 20_000

function namesRegistry(folder: string): boolean {
  const file = join(folder, '.npmrc')
  return existsSync(file) && statSync(file).isFile() && /^[ \t]*registry[ \t]*=/m.test(readFileSync(file, 'utf8'))
}

/** This runs unconfined, so it is the npm on the person's own PATH, with nothing of the connection's. */
async function ownRegistry(host: Pick<Host, 'env' | 'home' | 'places'>, PATH: string): Promise<string> {
  const npm = await findProgram('npm', { PATH })
  if (!npm) return ''
  const options = { cwd: host.home, env: { ...inheritedEnvironment(host), PATH }, timeout: ASKING_MS }
  const words = ['config', 'get', 'registry', '--no-update-notifier', '--logs-max=0']
  return (await promisify(execFile)(npm, words, options)).stdout.trim()
}

/** Undefined unless this is npm. A registry that the connection or its project names is a host like any other. */
export async function registryFor(
  { program, args, cwd, env }: Launch,
  host: Pick<Host, 'env' | 'home' | 'places'>,
  loginPath: Pick<LoginPath, 'read'>,
): Promise<URL | undefined> {
  if (!/^np[mx]$/.test(basename(program))) return undefined
  const isNamed = [...Object.keys(env), ...args].some((word) => /^(npm_config_|--)(registry|userconfig)\b/i.test(word))
  if (isNamed || (cwd !== host.home && namesRegistry(cwd))) return undefined
  const named = await ownRegistry(host, await loginPath.read()).catch(() => '')
  const url = URL.parse(named.replace(/\/?$/, '/'))
  return url?.protocol.startsWith('http') ? new URL(url.origin + url.pathname) : undefined
}

export function npmVariables(registry: URL, network: Sandbox['network']): Record<string, string> {
  if (network === 'any') return { npm_config_registry: registry.href }
  return {
    npm_config_registry: `http://${MIRROR_HOST}${registry.pathname}`,
    npm_config_replace_registry_host: 'always',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    ...(network === 'none' && { npm_config_offline: 'true' }),
  }
}

export async function mirror(
  request: IncomingMessage,
  response: ServerResponse,
  { registry, fetch }: { registry: URL | undefined; fetch: GuardedFetch },
): Promise<void> {
  const path = URL.parse(request.url ?? '')?.pathname
  if (!registry || request.method !== 'GET' || !path?.startsWith(registry.pathname))
    return void response.writeHead(403).end('Only downloads pass.')
  const gone = new AbortController()
  response.once('close', () => gone.abort())
  const { accept = '*/*', 'if-none-match': tag } = request.headers
  try {
    const send = fetch.for({ url: registry.href, allowHttp: true })
    const headers = { accept, ...(tag && { 'if-none-match': tag }) }
    const answer = await send(registry.origin + path, { headers, signal: gone.signal })
    response.writeHead(
      answer.status,
      Object.fromEntries([...answer.headers].filter(([name]) => PASSED_BACK.includes(name))),
    )
    await pipeline(answer.body ?? [], response)
  } catch (error) {
    if (response.headersSent) response.destroy()
    // With the network down, npm would use what it has. A 5xx it would repeat for over a minute.
    else if (tag) response.writeHead(304, { etag: tag }).end()
    else
      response.writeHead(424, { 'content-type': 'application/json' }).end(JSON.stringify({ error: messageOf(error) }))
  }
}
