// The certificate authorities that Patchbay trusts: Node's, the system's and the person's own.
import { X509Certificate } from 'node:crypto'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { getCACertificates } from 'node:tls'
import { Failure, messageOf } from '#shared/errors.ts'
import type { Host } from '../host.ts'

export type TrustSources = Pick<Host, 'env'> & Partial<Pick<Host, 'places'>>

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g

/** The packaged app's `nodeOptions` fuse unsets Node's variable before any code runs, so the launchers copy it. */
export function namedFile({ env }: TrustSources): string | undefined {
  return env.PATCHBAY_CA_CERTS || env.NODE_EXTRA_CA_CERTS || undefined
}

function ownFiles(host: TrustSources): string[] {
  const saved = host.places?.authorities
  return [namedFile(host) ?? [], saved !== undefined && existsSync(saved) ? saved : []].flat()
}

function certificatesIn(file: string): string[] {
  try {
    const bytes = readFileSync(file)
    // Node ignores an empty file too, and some set-ups name one for every computer.
    if (bytes.toString().trim() === '') return []
    // Windows and macOS export one certificate in binary form.
    return (bytes.toString().match(PEM) ?? [bytes]).map((each) => new X509Certificate(each).toString())
  } catch (error) {
    const cause = error instanceof Error && 'syscall' in error ? messageOf(error) : 'it holds no valid certificate'
    throw new Failure('failed', `The certificate authorities in ${file} cannot be read: ${cause}.`, { cause: error })
  }
}

/** Changes when the person's own files do, so that a new authority needs no restart. */
export function authoritiesStamp(host: TrustSources): string {
  return JSON.stringify(
    ownFiles(host)
      .map((file) => statSync(file, { throwIfNoEntry: false }))
      .map((found) => [found?.ctimeMs, found?.size]),
  )
}

/** Reading them takes a moment. */
export function trustedAuthorities(host: TrustSources): string[] {
  const own = ownFiles(host).flatMap(certificatesIn)
  return [...new Set([...getCACertificates('default'), ...getCACertificates('system'), ...own])]
}
