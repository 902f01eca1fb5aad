// Searches the MCP Registry. Nothing else in Patchbay contacts it, and nothing is kept.
import { Failure, messageOf } from '#shared/errors.ts'
import type { Host } from '../host.ts'
import type { Limits } from '../limits.ts'
import { registryAddress } from '../registry-address.ts'
import type { GuardedFetch } from '../safety/guarded-fetch.ts'
import { entryOf } from './entry.ts'
import { Listed, Page } from './server-json.ts'

const PAGE = 30
const LARGEST_REPLY = 8 * 1024 * 1024

interface Parts {
  host: Host
  limits: Limits
  fetch: GuardedFetch
  closing: AbortSignal
}

async function readPage(response: Response) {
  if (!response.ok) {
    await response.body?.cancel()
    const code = response.status >= 500 || response.status === 429 ? 'offline' : 'failed'
    throw new Failure(code, `The registry answered with status ${response.status}.`)
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > LARGEST_REPLY) throw new Failure('failed', 'The registry’s answer is too large.')
    chunks.push(chunk)
  }
  try {
    return Page.parse(JSON.parse(Buffer.concat(chunks).toString()))
  } catch (error) {
    throw new Failure('failed', 'The registry’s answer is not a list of servers.', { cause: error })
  }
}

async function fetchPage({ host, limits, fetch, closing }: Parts, query: URLSearchParams) {
  const address = registryAddress(host)
  const timeout = AbortSignal.timeout(limits.registryMs)
  try {
    const init = { headers: { accept: 'application/json' }, signal: AbortSignal.any([timeout, closing]) }
    return await readPage(await fetch.for(address)(`${address}/v0.1/servers?${query}`, init))
  } catch (error) {
    if (error instanceof Failure) throw error
    throw new Failure('offline', timeout.aborted ? 'The registry did not answer in time.' : messageOf(error), {
      cause: error,
    })
  }
}

export async function searchRegistry(parts: Parts, { query, cursor }: { query: string; cursor?: string }) {
  // The registry matches a part of the name only, and names have dashes where people type spaces.
  const search = query.replace(/\s+/g, '-')
  const parameters = { search, version: 'latest', limit: String(PAGE), ...(cursor && { cursor }) }
  const { servers, metadata } = await fetchPage(parts, new URLSearchParams(parameters))
  const listed = (servers ?? []).map((server) => Listed.safeParse(server).data)
  return {
    entries: listed.flatMap((server) => (server && entryOf(server)) ?? []),
    unreadable: listed.filter((server) => !server).length,
    nextCursor: metadata?.nextCursor && metadata.nextCursor !== cursor ? metadata.nextCursor : null,
  }
}
