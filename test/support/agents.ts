// Real MCP clients of both eras, attached to Patchbay by the bridge or by HTTP. It needs no test runner.
import { fileURLToPath } from 'node:url'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as StdioTransport2025 } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as HttpTransport2025 } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { COMPILE_CACHE } from './compile-cache.js'

export type Era = '2025' | '2026'

/** What an agent can be asked. Each handler that is given is also declared as a capability. */
export interface Answers {
  onRoots?: () => any
  onQuestion?: (params: any) => any
  onSampling?: (params: any) => any
  /** The default is forms and links. */
  elicitation?: object
  /** Declared besides. */
  capabilities?: object
}

export interface ByBridge extends Answers {
  era?: Era
  agent: string
  dataFolder: string
  /** The scratch HOME of the bridge. By default, the data folder. */
  home?: string
  /** The bridge's working folder, which is the run's project. */
  project?: string
  connection?: string
  /** The program and its first arguments, in place of the source's command line. */
  command?: string[]
  env?: Record<string, string | undefined>
}

export interface ByHttp extends Answers {
  era?: Era
  url: string | null
  token: string
  project?: string
  connection?: string
}

const CLI = fileURLToPath(new URL('../../src/main/cli.ts', import.meta.url))
const IDENTITY = { name: 'test-agent', version: '1.0.0' }
const PATIENCE = { timeout: 600_000 }

/** What an agent's config entry would hold. */
export function bridgeCommand({ agent, dataFolder, home = dataFolder, project, connection, ...given }: ByBridge) {
  const [command, ...start] = given.command ?? [process.execPath, CLI]
  const runtime = { ELECTRON_RUN_AS_NODE: '1', ...(!given.command && { NODE_COMPILE_CACHE: COMPILE_CACHE }) }
  const env = { PATH: process.env.PATH, HOME: home, ...runtime, PATCHBAY_HOME: dataFolder, ...given.env }
  const args = [...start, 'mcp', '--agent', agent, ...(connection ? ['--connection', connection] : [])]
  return { command, args, env, cwd: project ?? home }
}

function transportFor(how: ByBridge | ByHttp, Stdio, Http) {
  if ('agent' in how) return new Stdio({ ...bridgeCommand(how), stderr: 'ignore', maxBufferSize: 2 ** 27 })
  const headers = { Authorization: `Bearer ${how.token}`, ...(how.project && { 'X-Patchbay-Project': how.project }) }
  return new Http(new URL(how.connection ? `${how.url}/${how.connection}` : `${how.url}`), { requestInit: { headers } })
}

/** A bridge speaks 2025 and HTTP speaks 2026, unless `era` says otherwise. The caller closes the agent. */
export async function attachAgent(how: ByBridge | ByHttp) {
  const modern = (how.era ?? ('agent' in how ? '2025' : '2026')) === '2026'
  const { onRoots, onQuestion, elicitation = { form: {}, url: {} } } = how
  const capabilities = {
    ...how.capabilities,
    ...(onRoots && { roots: { listChanged: true } }),
    ...(onQuestion && { elicitation }),
    ...(how.onSampling && { sampling: {} }),
  }
  const client: any = modern
    ? new Client(IDENTITY, { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } })
    : new Client2025(IDENTITY, { capabilities })
  if (onRoots) client.setRequestHandler(modern ? 'roots/list' : ListRootsRequestSchema, onRoots)
  if (onQuestion)
    client.setRequestHandler(modern ? 'elicitation/create' : ElicitRequestSchema, ({ params }) => onQuestion(params))
  if (how.onSampling)
    client.setRequestHandler(modern ? 'sampling/createMessage' : CreateMessageRequestSchema, ({ params }) =>
      how.onSampling?.(params),
    )
  const transport = modern
    ? transportFor(how, StdioClientTransport, StreamableHTTPClientTransport)
    : transportFor(how, StdioTransport2025, HttpTransport2025)
  /** Every notification but progress, as `{ method, params }`. */
  const heard: { method: string; params?: any }[] = []
  client.fallbackNotificationHandler = async ({ method, params }) => void heard.push({ method, params })
  await client.connect(transport)

  return {
    client,
    transport,
    heard,
    /** A 2026 agent hears of changes only once it listens. A 2025 agent always does. */
    async listen(resourceSubscriptions: string[] = []) {
      const lists = { toolsListChanged: true, resourcesListChanged: true, promptsListChanged: true }
      if (modern) await client.listen({ ...lists, resourceSubscriptions })
      else for (const uri of resourceSubscriptions) await client.subscribeResource({ uri })
    },
    async toolNames(): Promise<string[]> {
      return (await client.listTools()).tools.map((tool) => tool.name)
    },
    call(name: string, args: object = {}, options: { signal?: AbortSignal; onprogress?: (progress) => void } = {}) {
      const params = { name, arguments: args }
      const all = { ...PATIENCE, ...options }
      return (modern ? client.callTool(params, all) : client.callTool(params, undefined, all)) as Promise<any>
    },
    async close() {
      if (!modern && !('agent' in how)) await transport.terminateSession().catch(() => {})
      await client.close()
    },
  }
}

export type TestAgent = Awaited<ReturnType<typeof attachAgent>>

export function textOf(result): string {
  return result.content.flatMap((block) => block.text ?? []).join('\n')
}

/** The refusal's code, or undefined for a call that ran. */
export function codeOf(result): string | undefined {
  return result._meta?.['patchbay/code']
}
