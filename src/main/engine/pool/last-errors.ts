// Keeps each connection's last error on disk, so that a restart does not turn a broken connection into a ready one.
// The file only repeats what the next attempt would find. So what cannot be read or written is left at that.
import { join } from 'node:path'
import { z } from 'zod'
import { Remedy } from '#shared/connection.ts'
import type { Host } from '../host.ts'
import { fingerprint } from '../safety/fingerprint.ts'
import type { Redactor } from '../safety/redactor.ts'
import type { Log } from '../storage/log.ts'
import { jsonAt } from '../storage/migration.ts'
import type { Connection } from '../storage/records.ts'
import { replaceFile } from '../storage/replace-file.ts'
import { quote } from './health.ts'
import type { LastError } from './server-group.ts'
import { ServerError } from './server-error.ts'

const Kept = z.object({
  id: z.string(),
  /** The fingerprint of the settings that met this error. */
  settings: z.string(),
  message: z.string(),
  detail: z.string(),
  remedy: Remedy,
  kind: z.enum(['permanent', 'temporary', 'offline']),
  needsCall: z.boolean(),
})
type Kept = z.infer<typeof Kept>

const File = z.object({ version: z.literal(1), errors: z.array(Kept) })

interface Parts {
  host: Host
  redactor: Redactor
  log: Log
}

/** A change to any of these needs a new server, and makes an earlier error void. */
export function startSettingsOf({ transport, secrets, sharing, followsAgent = false, sandbox }: Connection): unknown {
  return [transport, secrets ?? null, sharing, followsAgent, ...(sandbox ? [sandbox.read, sandbox.write] : [])]
}

/** A local server's hang ends with its process, and the vault and a sign-in have states of their own. */
function isLasting({ kind, remedy }: ServerError, { transport }: Connection): boolean {
  return (kind === 'permanent' || transport.kind === 'http') && remedy !== 'unlock' && remedy !== 'sign_in'
}

export class LastErrors {
  readonly #parts: Parts
  readonly #path: string
  readonly #byId: Map<string, Kept>

  constructor(parts: Parts) {
    this.#parts = parts
    this.#path = join(parts.host.places.folder, 'last-errors.json')
    this.#byId = new Map(File.safeParse(jsonAt(this.#path)).data?.errors.map((kept) => [kept.id, kept]))
  }

  of(connection: Connection): LastError | null {
    const kept = this.#byId.get(connection.id)
    if (!kept || kept.settings !== fingerprint(startSettingsOf(connection))) return null
    return { error: new ServerError(kept.message, kept), needsCall: kept.needsCall }
  }

  keep(connection: Connection, last: LastError | null): void {
    if (!last || !isLasting(last.error, connection)) return this.forget(connection.id)
    const { error, needsCall } = last
    const redact = (text: string) => this.#parts.redactor.text(text)
    const kept = {
      id: connection.id,
      settings: fingerprint(startSettingsOf(connection)),
      message: redact(error.message),
      detail: quote(error.detail, redact),
      remedy: error.remedy,
      kind: error.kind,
      needsCall,
    }
    if (JSON.stringify(kept) === JSON.stringify(this.#byId.get(kept.id))) return
    this.#byId.set(kept.id, kept)
    this.#save()
  }

  forget(id: string): void {
    if (this.#byId.delete(id)) this.#save()
  }

  #save(): void {
    try {
      replaceFile(this.#path, `${JSON.stringify({ version: 1, errors: [...this.#byId.values()] }, null, 2)}\n`)
    } catch (error) {
      this.#parts.log.error('last-errors.json could not be saved', error)
    }
  }
}
