// The variables by which a local server comes to trust the person's own certificate authorities.
import { existsSync, readFileSync } from 'node:fs'
import type { Host } from '../../host.ts'
import { namedFile, trustedAuthorities } from '../../safety/authorities.ts'
import { replaceFile } from '../../storage/replace-file.ts'

/** Python, uv, curl and OpenSSL read these in place of their own list, so the file must hold every authority. */
const REPLACING_VARIABLES = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE']

/** What the person has set for other programs stays. */
export function authorityVariables(host: Pick<Host, 'env' | 'places'>): Record<string, string> {
  const { authorities, authorityBundle } = host.places
  const named = namedFile(host)
  const asNamed: Record<string, string> = named === undefined ? {} : { NODE_EXTRA_CA_CERTS: named }
  if (!existsSync(authorities)) return asNamed
  try {
    const all = `${trustedAuthorities(host).join('\n')}\n`
    if (!existsSync(authorityBundle) || readFileSync(authorityBundle, 'utf8') !== all) replaceFile(authorityBundle, all)
  } catch {
    // A server that needs no network must still start. Any `https:` connection names the fault.
    return asNamed
  }
  const names = ['NODE_EXTRA_CA_CERTS', ...REPLACING_VARIABLES.filter((name) => !host.env[name])]
  return Object.fromEntries(names.map((name) => [name, authorityBundle]))
}
