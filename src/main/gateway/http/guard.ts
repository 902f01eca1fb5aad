// Turns an HTTP request into an agent, a folder and an endpoint, or turns it away before its body is read.
import type { IncomingMessage } from 'node:http'
import { isAbsolute } from 'node:path'
import type { Engine } from '../../engine/engine.ts'
import type { Agent } from '../../engine/storage/records.ts'
import { noSuchConnection, endpointSlug } from '../attachment.ts'
import { HttpRefusal } from './reply.ts'

export interface Caller {
  agent: Agent
  folder: string | null
  only: string | null
}

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i
/** Docker Desktop and Podman's machine pass these names on to this computer's loopback. */
const CONTAINER_HOST = /^host\.(docker|containers)\.internal(:\d{1,5})?$/i
const ENDPOINT = /^\/mcp(?:\/([^/?]+))?\/?(?:\?.*)?$/
const BEARER = /^Bearer +(\S+)$/i

function decoded(name: string): string {
  try {
    return decodeURIComponent(name)
  } catch {
    return name
  }
}

function folderOf(header: string | string[] | undefined): string | null {
  if (typeof header !== 'string' || header === '') return null
  // Node reads a header as Latin-1. A path arrives as UTF-8 bytes, or percent-encoded as a whole.
  const text = Buffer.from(header, 'latin1').toString()
  const stated = text.includes('\uFFFD') ? header : text
  const folder = isAbsolute(stated) ? stated : decoded(stated)
  if (isAbsolute(folder) && !folder.includes('\0')) return folder
  throw new HttpRefusal(400, 'X-Patchbay-Project must be the absolute path of a folder.')
}

export function identify(engine: Engine, { headers, url = '' }: IncomingMessage): Caller {
  const { host = '', origin, authorization = '' } = headers
  const token = BEARER.exec(authorization)?.[1]
  const agent = token === undefined ? undefined : engine.agents.byToken(token)
  // A web page can point its own name at 127.0.0.1, but it cannot choose its Host and Origin headers.
  if (CONTAINER_HOST.test(host)) {
    if (agent?.remote?.kind !== 'container' || origin !== undefined)
      throw new HttpRefusal(403, 'Under this Host, Patchbay takes only the token of an agent that runs in a container.')
  } else if (!LOOPBACK_HOST.test(host)) throw new HttpRefusal(403, 'The Host header must name 127.0.0.1 or localhost.')
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new HttpRefusal(403, 'Patchbay does not serve web pages: this Origin is not its own.')
  }
  const endpoint = ENDPOINT.exec(url)
  if (!endpoint) throw new HttpRefusal(404, 'Patchbay serves /mcp and /mcp/<connection>.')
  if (!agent) {
    const problem = token === undefined ? 'The token is missing' : 'This token belongs to no agent'
    const message = `${problem}. Send "Authorization: Bearer <token>", with a token from the Agents screen or \`patchbay agent add\`.`
    throw new HttpRefusal(401, message, { headers: { 'WWW-Authenticate': 'Bearer realm="Patchbay"' } })
  }
  const name = decoded(endpoint[1] ?? '')
  const only = name === '' ? null : endpointSlug(engine, name)
  if (only === undefined) throw new HttpRefusal(404, noSuchConnection(name))
  const folder = agent.remote ? (agent.remote.project ?? null) : folderOf(headers['x-patchbay-project'])
  return { agent, folder, only }
}
