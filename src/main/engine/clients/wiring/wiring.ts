// Connects and disconnects clients by editing their own config files, and reports the state of each.
import { existsSync, mkdirSync, rmdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { ClientId } from '#shared/agent.ts'
import type { ClientView, FileEdit, Unwired, Wired } from '#shared/contract/clients.ts'
import { Failure } from '#shared/errors.ts'
import type { Host } from '../../host.ts'
import type { Agent } from '../../storage/records.ts'
import { replaceFile } from '../../storage/replace-file.ts'
import type { Vault } from '../../storage/vault.ts'
import { filesToWire, isInstalled } from './installed.ts'
import { bridgeCommand, checkLauncher } from '../launcher.ts'
import { withFileInErrors, causeOf, changeFile, hashOf, readBytes } from '../files/config-file.ts'
import { addEntry, needsBackup, removeEntry, entryStateIn, type Target, Undo } from './entry-edit.ts'
import { foldersOf } from '../folders.ts'
import { Records } from '../records.ts'
import { CLIENTS, ENTRY_NAME } from '../table.ts'

const WiredFile = z.object({ client: ClientId, path: z.string(), undo: Undo, madeFolder: z.string().optional() })

export const idOf = (client: ClientId, path: string) => `${client}.${hashOf(path).slice(0, 16)}`

export function removeEmptyFolders(folder: string, outermost: string): void {
  try {
    for (let at = folder; at.startsWith(outermost); at = dirname(at)) rmdirSync(at)
  } catch {
    // The folder is not empty: the client has put files there since, so it stays.
  }
}

export class Wiring {
  readonly #host: Host
  readonly #vault: Vault
  readonly #records: Records<z.infer<typeof WiredFile>>

  constructor({ host, vault }: { host: Host; vault: Vault }) {
    this.#host = host
    this.#vault = vault
    this.#records = new Records(join(host.places.backups, 'wired'), WiredFile, vault)
  }

  /** Every file that may hold the client's entry. One that was connected counts even if the client's folder has moved. */
  pathsOf(client: ClientId): string[] {
    const recorded = this.#records.ids().filter((id) => id.startsWith(`${client}.`))
    const files = [...CLIENTS[client].files(foldersOf(this.#host)), ...recorded.map((id) => this.#records.get(id))]
    return [...new Set(files.flatMap((file) => file?.path ?? []))]
  }

  view(client: ClientId, agent: Agent | undefined): ClientView {
    const { name, reload } = CLIENTS[client]
    const files = this.pathsOf(client).map((path) => ({ path, ...this.#inspect(client, path) }))
    const lost = files.find((file) => file.entryState === 'altered' || (file.recorded && file.entryState !== 'intact'))
    const wired = files.filter((file) => file.entryState === 'intact' || file.entryState === 'altered' || file.recorded)
    const paths = wired.length > 0 ? wired.map((file) => file.path) : this.targets(client)
    const unreadable = files.find((file) => file.problem && paths.includes(file.path))
    const whatHappened = lost?.entryState === 'absent' ? 'is gone from' : 'was changed or switched off in'
    const agentRemoved =
      wired.length > 0 && !agent ? 'Its entry is there, but its agent was removed from Patchbay.' : null
    const problem = lost ? `Patchbay’s entry ${whatHappened} ${lost.path}.` : agentRemoved
    return {
      id: client,
      name,
      installed: CLIENTS[client].files(foldersOf(this.#host)).some(isInstalled),
      state: problem ? 'lost' : wired.length === 0 ? 'not_connected' : agent?.attachedAt ? 'connected' : 'waiting',
      files: paths,
      problem: unreadable?.problem ?? problem,
      reload,
      backups: paths.filter((path) => this.#records.hasBackup(idOf(client, path))),
    }
  }

  async preview(client: ClientId): Promise<FileEdit[]> {
    checkLauncher(this.#host.places.launcher)
    const editOf = (path: string) => ({ path, ...addEntry(readBytes(path), this.#target(client)).shown })
    return Promise.all(this.targets(client).map((path) => withFileInErrors(path, () => editOf(path))))
  }

  async connect(client: ClientId): Promise<Wired> {
    // If one of its files does not parse, none is written.
    const planned = await this.preview(client)
    const wantsBackup = planned.some(({ change }) => change === 'add' || change === 'replace')
    if (wantsBackup) await this.#vault.open().catch(() => {})
    const files: FileEdit[] = []
    for (const { path } of planned) files.push(await this.#connectFile(client, path))
    return { files, withoutBackup: wantsBackup && !this.#vault.isOpen }
  }

  async disconnect(client: ClientId): Promise<Unwired> {
    const changes: Unwired = []
    for (const path of this.pathsOf(client)) {
      const id = idOf(client, path)
      const record = this.#records.get(id)
      if (!record && !this.#mayHoldEntry(client, path)) continue
      if (record && (await withFileInErrors(path, () => needsBackup(readBytes(path), record.undo))))
        await this.#vault.open()
      let change: Unwired[number]['change'] | undefined
      await changeFile(path, CLIENTS[client].locks ?? false, (bytes) => {
        const removed = removeEntry(bytes, this.#target(client), record?.undo, () => this.#backup(id))
        change = removed.change
        return removed.bytes
      })
      if (change) changes.push({ path, change })
      if (record?.madeFolder) removeEmptyFolders(dirname(path), record.madeFolder)
      this.#records.remove(id)
    }
    return changes
  }

  async saveBackup(client: ClientId, path: string, to: string): Promise<void> {
    const id = idOf(client, path)
    if (!this.#records.hasBackup(id)) throw new Failure('not_found', `There is no backup of ${path}.`)
    await this.#vault.open()
    await withFileInErrors(to, () => replaceFile(to, this.#records.backup(id)))
  }

  async #connectFile(client: ClientId, path: string): Promise<FileEdit> {
    const id = idOf(client, path)
    const earlier = this.#records.get(id)
    const madeFolder = await withFileInErrors(path, () => mkdirSync(dirname(path), { recursive: true }))
    let edit: FileEdit = { path, change: 'none', line: 0, added: '' }
    try {
      await changeFile(path, CLIENTS[client].locks ?? false, (bytes) => {
        const added = addEntry(bytes, this.#target(client))
        edit = { path, ...added.shown }
        if (added.undo) this.#remember(id, { client, path, undo: added.undo, madeFolder }, earlier, bytes)
        return added.bytes
      })
    } catch (error) {
      if (earlier) this.#records.put(id, earlier, null)
      else this.#records.remove(id)
      throw error
    }
    return edit
  }

  #remember(id: string, record: z.infer<typeof WiredFile>, earlier: typeof record | undefined, bytes: Buffer | null) {
    if (record.undo.replaced && !this.#vault.isOpen) {
      const cause = `it has an entry "${ENTRY_NAME}" that this Patchbay did not write, and there is no key to seal a backup with`
      throw new Failure('vault_unavailable', `${cause}. Remove that entry, or unlock the key storage`)
    }
    // Connecting again must keep the first backup, which has the only copy of the entry that was replaced then.
    if (earlier?.undo.replaced && !record.undo.replaced) return this.#records.put(id, earlier, null)
    this.#records.remove(id)
    this.#records.put(id, record, this.#vault.isOpen ? bytes : null)
  }

  #backup(id: string): Buffer {
    if (this.#records.hasBackup(id)) return this.#records.backup(id)
    throw new Failure(
      'not_found',
      'its backup is missing. Save the file as UTF-8 if it is not, or remove the entry by hand',
    )
  }

  #inspect(client: ClientId, path: string) {
    const recorded = this.#records.get(idOf(client, path)) !== undefined
    try {
      return { recorded, entryState: entryStateIn(readBytes(path), this.#target(client)) }
    } catch (error) {
      return { recorded, problem: `${path} cannot be read: ${causeOf(error)}.` }
    }
  }

  /** A broken file that never names Patchbay is no reason for Disconnect to fail. */
  #mayHoldEntry(client: ClientId, path: string): boolean {
    const { entryState } = this.#inspect(client, path)
    if (entryState) return entryState === 'intact' || entryState === 'altered'
    try {
      return readBytes(path)?.includes(ENTRY_NAME) ?? false
    } catch {
      return false
    }
  }

  /** The files that hold the client's entry, or would get it. */
  targets(client: ClientId): string[] {
    const known = this.pathsOf(client).filter(
      (path) => this.#records.get(idOf(client, path)) && existsSync(dirname(path)),
    )
    if (known.length > 0 && CLIENTS[client].oneFile) return known
    return [...new Set([...filesToWire(CLIENTS[client], foldersOf(this.#host)), ...known])]
  }

  #target(client: ClientId): Target {
    const { syntax, key } = CLIENTS[client]
    const { launcher } = this.#host.places
    return { syntax, key, launcher, entry: CLIENTS[client].entry(bridgeCommand(launcher, client)) }
  }
}
