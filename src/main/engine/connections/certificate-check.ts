// Checks that a client certificate and its key can be read, and belong together.
import { createPrivateKey, X509Certificate } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { messageOf } from '#shared/errors.ts'
import { mayLookAt } from '../../system/disk-walk.ts'

const LARGEST_FILE = 1024 * 1024

function pemAt(path: string, what: string): string {
  if (!path) throw new Error(`A client certificate needs its ${what} file too.`)
  if (!isAbsolute(path)) throw new Error(`Give the whole path of the ${what} file "${path}".`)
  try {
    const stats = statSync(path)
    if (stats.isFile() && stats.size <= LARGEST_FILE) return readFileSync(path, 'utf8')
  } catch {
    throw new Error(`The ${what} file "${path}" does not exist, or may not be opened.`)
  }
  throw new Error(`"${path}" is not a ${what} file.`)
}

function certificateAt(path: string) {
  const pem = pemAt(path, 'certificate')
  try {
    return new X509Certificate(pem)
  } catch {
    throw new Error(`"${path}" holds no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----.`)
  }
}

function keyAt(path: string) {
  const pem = pemAt(path, 'key')
  if (/^-----BEGIN ENCRYPTED |^Proc-Type: 4,ENCRYPTED/m.test(pem))
    throw new Error(`The key in "${path}" is under a passphrase. Give a copy that has none.`)
  try {
    return createPrivateKey(pem)
  } catch {
    throw new Error(`"${path}" holds no private key in PEM form.`)
  }
}

/** The file that is at fault, and why. The message never quotes what a file holds. */
export function certificateProblem({ cert, key }: { cert: string; key: string }): ['cert' | 'key', string] | null {
  // A network share is first reached when the connection starts, which is after the person has agreed to it.
  if (!mayLookAt(cert) || !mayLookAt(key)) {
    const partial = (['cert', 'key'] as const).find((name) => !isAbsolute({ cert, key }[name]))
    return partial ? [partial, 'Give the whole paths of the certificate file and the key file.'] : null
  }
  let certificate: X509Certificate | undefined
  try {
    certificate = certificateAt(cert)
    if (certificate.checkPrivateKey(keyAt(key))) return null
    return ['key', `The key in "${key}" does not belong to the certificate in "${cert}".`]
  } catch (error) {
    return [certificate ? 'key' : 'cert', messageOf(error)]
  }
}
