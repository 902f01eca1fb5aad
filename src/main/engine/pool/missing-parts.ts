// Finds what a connection needs and has lost, without starting it: its secrets, its folder or its program.
import type { Places } from '../../places.ts'
import type { Connection, Transport } from '../storage/records.ts'
import type { Vault } from '../storage/vault.ts'
import { missingBundleFiles } from './local/bundle-launch.ts'
import { missingOnDisk } from './local/launch.ts'
import { ServerError } from './server-error.ts'

/** A look that takes longer than this has met a slow disk, such as one on a network. */
const SLOW_LOOK_MS = 50
/** Its result is then used for this many times as long as it took. */
const REST_AFTER_SLOW_LOOK = 50

const slowLooks = new WeakMap<Transport, { missing: ServerError | null; until: number }>()

function lookAtDisk(transport: Transport): ServerError | null {
  const began = performance.now()
  const earlier = slowLooks.get(transport)
  if (earlier && began < earlier.until) return earlier.missing
  const missing = missingOnDisk(transport)
  const tookMs = performance.now() - began
  if (tookMs > SLOW_LOOK_MS) slowLooks.set(transport, { missing, until: began + tookMs * REST_AFTER_SLOW_LOOK })
  return missing
}

/** As after "Start over". A vault that is only locked may still hold them. */
export function hasLostSecrets({ secrets }: Connection, vault: Vault): boolean {
  if (!secrets) return false
  return vault.isOpen ? vault.get(secrets) === undefined : !vault.exists
}

export function missingPartOf(
  connection: Connection,
  { vault, host }: { vault: Vault; host: { places: Places } },
): ServerError | null {
  const files = missingBundleFiles(connection, host.places)
  if (files) return files
  if (!hasLostSecrets(connection, vault)) return connection.bundle ? null : lookAtDisk(connection.transport)
  const message = `The saved secrets of ${connection.name} are gone. Edit it, and enter them again.`
  return new ServerError(message, { remedy: 'edit' })
}
