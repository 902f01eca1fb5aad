// Restores a backup: all of it is checked and shown first, and then all of it is written or none.
import { createHmac, randomBytes, randomUUID } from 'node:crypto'
import type { RestorePreview } from '#shared/backup.ts'
import { Failure } from '#shared/errors.ts'
import { conditionsKey } from '../policy/approvals.ts'
import type { Pool } from '../pool/pool.ts'
import { Secrets, secretStrings } from '../connections/secrets.ts'
import type { Redactor } from '../safety/redactor.ts'
import { type Backup, type Place, readBackup } from './backup-file.ts'
import { merge, type Merged } from './merge.ts'
import { describeRestore, keepsSignIn } from './preview.ts'
import type { BackupParts } from './save.ts'

type Parts = BackupParts & { pool: Pool; redactor: Redactor }

/** The digest covers secrets and goes to the window, so it is keyed. */
const DIGEST_KEY = randomBytes(32)

/** `replace` is as in `MergeOptions`. */
type Choice = Place & { replace?: string[] }

function plan({ host, settings, vault }: Parts, backup: Backup, replace: string[] = []) {
  const merged = merge(settings.current, backup.setup, {
    replace,
    secretsOf: ({ secrets }) => (secrets && vault.isOpen ? Secrets.safeParse(vault.get(secrets)).data : undefined),
    random: randomUUID,
  })
  const shown = describeRestore(settings.current, backup, merged, host)
  const digest = createHmac('sha256', DIGEST_KEY)
    .update(JSON.stringify([backup, shown]))
    .digest('hex')
  return { merged, shown, digest }
}

/** The vault's entries that nothing names after the restore. */
function outdated({ connections }: Merged): string[] {
  return connections.flatMap(({ before, after }) =>
    before?.secrets && before.secrets !== after.secrets ? before.secrets : [],
  )
}

export async function previewRestore(parts: Parts, { replace, ...place }: Choice): Promise<RestorePreview> {
  const backup = await readBackup(place)
  // Secrets that would be replaced are compared with the backup's first.
  if (outdated(plan(parts, backup).merged).length > 0) await parts.vault.open()
  const { shown, digest } = plan(parts, backup, replace)
  return { ...parts.redactor.storedOnly(shown), digest }
}

function vaultEntries({ connections, approvals }: Merged) {
  return [
    ...connections.flatMap(({ saved: { secretValues: value }, after: { secrets: key } }) =>
      key && value ? { key, value, secrets: secretStrings(value) } : [],
    ),
    ...approvals.flatMap(({ id, limits }) =>
      limits?.length ? { key: conditionsKey(id), value: limits, secrets: [] } : [],
    ),
  ]
}

/** The settings go last and in one piece. Until then nothing refers to the new secrets, and a fault undoes the rest. */
function write({ settings, vault, pins }: Parts, merged: Merged): void {
  using undo = new DisposableStack()
  const put = vaultEntries(merged)
  if (put.length > 0) {
    vault.change({ put })
    undo.defer(() => vault.change({ remove: put.map(({ key }) => key) }))
  }
  for (const { saved, after } of merged.connections) {
    const earlier = pins.export(after.id)
    pins.import(after.id, saved.pins)
    undo.defer(() => (earlier ? pins.import(after.id, earlier) : pins.forget(after.id)))
  }
  settings.change((draft) => Object.assign(draft, merged.data))
  undo.move()
}

export async function restore(
  parts: Parts,
  { digest: agreed, replace, ...place }: Choice & { digest: string },
): Promise<void> {
  const { vault, signIns, pins, pool, trace } = parts
  const backup = await readBackup(place)
  const first = plan(parts, backup).merged
  if (vaultEntries(first).length > 0 || outdated(first).length > 0) await vault.open()

  // From here to the last write nothing waits, so no other change can come between.
  const { merged, digest } = plan(parts, backup, replace)
  if (digest !== agreed) {
    throw new Failure('conflict', 'The file or your set-up has changed since the preview. Look at it again.')
  }
  write(parts, merged)
  const { connections, agents } = backup.setup
  trace.note({
    kind: 'settings',
    summary: 'Restored a backup',
    detail: { path: place.path, connections: connections.map(({ name }) => name), agents: agents.map(({ id }) => id) },
  })

  const replaced = merged.connections.filter(({ before }) => before)
  for (const { after } of replaced.filter((restored) => !keepsSignIn(restored))) {
    signIns.forget(after.id)
    pins.rememberEra(after.id, null)
  }
  const remove = outdated(merged)
  if (remove.length > 0) vault.change({ remove })
  // A running server was compared with the pins that have just been replaced.
  await Promise.all(replaced.map(({ after }) => pool.stop(after.id)))
  // A connection offers "Sign in" only once its server has asked for one.
  for (const { saved, after } of merged.connections) {
    if (saved.signsIn && after.enabled && after.transport.kind === 'http' && after.transport.auth.kind === 'oauth')
      pool.connectSoon(after.id)
  }
}
