// Makes Patchbay's own copy of a bundle, from a file or a download, so that nobody can change it once it is checked.
import { createHash } from 'node:crypto'
import { createReadStream, createWriteStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { BundleProgress } from '#shared/bundle.ts'
import { Failure, messageOf } from '#shared/errors.ts'
import type { Host } from '../../host.ts'
import type { Limits } from '../../limits.ts'
import { registryAddress } from '../../registry-address.ts'
import type { GuardedFetch } from '../../safety/guarded-fetch.ts'
import { Refused, sizeWords } from './refused.ts'

export type Source = { path: string } | { url: string; sha256: string }

export interface Work {
  host: Host
  limits: Limits
  fetch: GuardedFetch
  signal: AbortSignal
  report(progress: BundleProgress): void
}

interface Incoming {
  total: number | null
  chunks: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>
}

async function fromDisk(path: string): Promise<Incoming> {
  if (!isAbsolute(path)) throw new Refused('cannot be found without its whole path.')
  const found = await stat(path).catch((error: unknown) => {
    throw new Failure('not_found', `${path} does not exist, or may not be opened.`, { cause: error })
  })
  if (!found.isFile()) throw new Refused(`is ${found.isDirectory() ? 'a folder' : 'no plain file'}, not a bundle.`)
  return { total: found.size, chunks: () => createReadStream(path) }
}

async function fromNetwork(url: string, { host, fetch }: Work, signal: AbortSignal): Promise<Incoming> {
  // The registry named this address, so it may lead to no network that is more private than the registry's.
  const response = await fetch.for(registryAddress(host))(url, { signal })
  if (!response.ok) throw new Refused(`could not be downloaded: its address answered with status ${response.status}.`)
  return { total: Number(response.headers.get('content-length')) || null, chunks: () => response.body ?? [] }
}

/** Returns the SHA-256 of the copy, in hex. */
export async function receive(source: Source, copy: string, work: Work): Promise<string> {
  const { limits } = work
  const step = 'url' in source ? 'downloading' : 'reading'
  const tooLarge = new Refused(`is larger than ${sizeWords(limits.bundleBytes)}, which is the limit for a bundle.`)
  const ending = new AbortController()
  const signal = AbortSignal.any([work.signal, ending.signal])
  const stalled = setTimeout(() => ending.abort(), limits.registryMs)
  const hash = createHash('sha256')
  try {
    const { total, chunks } = await ('url' in source ? fromNetwork(source.url, work, signal) : fromDisk(source.path))
    if ((total ?? 0) > limits.bundleBytes) throw tooLarge
    async function* counted() {
      let done = 0
      for await (const chunk of chunks()) {
        done += chunk.length
        if (done > limits.bundleBytes) throw tooLarge
        stalled.refresh()
        hash.update(chunk)
        work.report({ step, done, total })
        yield chunk
      }
    }
    await pipeline(counted, createWriteStream(copy, { flags: 'wx', mode: 0o600 }), { signal })
  } catch (error) {
    if (error instanceof Refused || (error instanceof Failure && 'path' in source)) throw error
    const cause = ending.signal.aborted ? 'nothing came for too long' : messageOf(error)
    throw new Refused(`could not be ${'url' in source ? 'downloaded' : 'read'}: ${cause}`, { cause: error })
  } finally {
    clearTimeout(stalled)
    ending.abort()
  }
  const sha256 = hash.digest('hex')
  if ('url' in source && source.sha256.toLowerCase() !== sha256)
    throw new Refused('is not the file that the registry lists: its SHA-256 hash differs.')
  return sha256
}
