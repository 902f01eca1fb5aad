// Every secret that Patchbay stores: decrypted in memory, and replaced whole on disk by each change.
import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { Failure, messageOf } from '#shared/errors.ts'
import type { VaultState } from '#shared/sign-in.ts'
import type { UnreadableRecord } from '#shared/state.ts'
import { renameFile } from './replace-file.ts'
import type { Host } from '../host.ts'
import { Notifier } from '../notifier.ts'
import type { Redactor } from '../safety/redactor.ts'
import { VAULT } from './formats.ts'
import { currentVersion } from './migration.ts'
import { decrypt, encrypt, KEY_BYTES } from './vault-cipher.ts'
import { vaultStatusOf } from './vault-failure.ts'
import {
  type Entry,
  type Kept,
  keyOf,
  readVaultFile,
  secretsIn,
  unsealEntries,
  type ValueSchemas,
  withoutKeys,
  type WrappedKey,
  writeVaultFile,
} from './vault-file.ts'
import { VaultKeys } from './vault-keys.ts'

const SAVE_AGAIN_MS = 2000
/** A keychain may be showing the person a dialog of its own. The rest of the engine does not wait that out. */
const START_WAIT_MS = 3000

interface Changes {
  /** `value` is any JSON. `secrets` are the strings in it that the redactor must know. */
  put?: { key: string; value: unknown; secrets: string[] }[]
  remove?: string[]
}

interface Contents {
  key: Buffer
  wrappedKey: WrappedKey
  entries: ReadonlyMap<string, Entry>
  kept: Kept
}

interface Parts {
  host: Pick<Host, 'places' | 'keychain' | 'passphrase'>
  redactor: Pick<Redactor, 'hold'>
  schemas?: ValueSchemas
}

export class Vault {
  /** Its state or its entries changed. */
  readonly changed = new Notifier()
  readonly #parts: Parts
  readonly #path: string
  readonly #keys: VaultKeys
  #contents: Contents | undefined
  #opening: Promise<void> | undefined
  #starting: Promise<void> | undefined
  #failure: Failure | undefined
  #unreadable: ReadonlyMap<unknown, UnreadableRecord> = new Map()
  #keyStorage: VaultState['keyStorage'] = null
  #unsaved: { cause: string; retry: NodeJS.Timeout } | undefined
  #closed = false

  constructor({ host, redactor, schemas }: Parts) {
    this.#parts = { host, redactor, schemas }
    this.#path = host.places.vault
    this.#keys = new VaultKeys(host.keychain)
  }

  get isOpen(): boolean {
    return this.#contents !== undefined
  }

  /** False until something has been stored. Asks no keychain. */
  get exists(): boolean {
    return this.isOpen || existsSync(this.#path)
  }

  /** Entries that do not parse. `get` does not see them, and they stay in the file until their key is changed. */
  get unreadable(): UnreadableRecord[] {
    return this.#contents?.kept.entries.flatMap((entry) => this.#unreadable.get(entry) ?? []) ?? []
  }

  state(): VaultState {
    const where = { keyStorage: this.#keyStorage, file: this.#path }
    if (this.#contents) {
      const message =
        this.#unsaved &&
        `A renewed sign-in could not be saved (${this.#unsaved.cause}). It works for now, and Patchbay keeps trying. ` +
          'Free some disk space before you quit, or you will have to sign in again.'
      return { ...where, status: 'open', message: message ?? null }
    }
    const status = vaultStatusOf(this.#failure)
    if (status) return { ...where, status, message: messageOf(this.#failure) }
    return { ...where, status: this.#opening ? 'opening' : 'unused', message: null }
  }

  /** At launch. Whatever goes wrong shows in `state()`. */
  async start(): Promise<void> {
    if (!this.exists) return
    const opened = this.open().catch(() => {})
    const { promise: timedOut, resolve } = Promise.withResolvers<void>()
    // A passphrase needs nobody, so it always ends, however slow the computer is.
    const timer = this.#keyStorage === 'passphrase' ? undefined : setTimeout(resolve, START_WAIT_MS)
    this.#starting = Promise.race([opened, timedOut]).finally(() => {
      clearTimeout(timer)
      this.#starting = undefined
    })
    await Promise.all([opened, this.#starting])
  }

  /** Set while the vault opens at launch. Whatever must be redacted waits for it, since no secret is known yet. */
  get starting(): Promise<void> | undefined {
    return this.#starting
  }

  /** Opens the vault, or makes it. Callers share one attempt, and a later call tries again. */
  open(): Promise<void> {
    if (this.#contents) return Promise.resolve()
    return this.#opening ?? this.#attempt(this.#parts.host.passphrase)
  }

  /** Like `open`, with a passphrase that the person typed. */
  async openWith(passphrase: string): Promise<void> {
    while (this.#opening) await this.#opening.catch(() => {})
    if (!this.#contents) await this.#attempt(passphrase)
  }

  /** Puts the key under a passphrase, or without one into the keychain. If that fails, the old way still opens it. */
  async moveKey(passphrase: string | undefined): Promise<void> {
    if (this.exists) await this.open()
    else await this.openWith(passphrase ?? '')
    const wrappedKey = await this.#keys.wrap(this.#need().key, passphrase)
    this.#commit({ ...this.#need(), wrappedKey })
  }

  /** Renames a vault that cannot be opened, so that a new one can start. Returns its new path. */
  setAside(): string {
    if (this.#contents || this.#opening || !this.#failure || !this.exists)
      throw new Failure('conflict', 'Only a vault that cannot be opened can be set aside.')
    const stamp = new Date().toISOString().replaceAll(/[:.]/g, '-')
    const keptAs = this.#path.replace(/\.json$/, `.kept-${stamp}.json`)
    renameFile(this.#path, keptAs)
    this.#failure = undefined
    this.#keyStorage = null
    this.changed.notify()
    return keptAs
  }

  /** A value keeps its identity until it is put again. Do not alter it. */
  get(key: string): unknown {
    return this.#need().entries.get(key)?.value
  }

  /** With those of entries that do not parse, so that they can be removed. */
  keys(prefix: string): string[] {
    const { entries, kept } = this.#need()
    return [...entries.keys(), ...kept.entries.flatMap((entry) => keyOf(entry) ?? [])].filter((key) =>
      key.startsWith(prefix),
    )
  }

  /** All or nothing: if the disk refuses, this throws and nothing has changed. */
  change(changes: Changes): void {
    this.#commit(this.#after(changes))
  }

  /** For what cannot be had again, such as a rotated refresh token: if the disk refuses, it is held and saved later. */
  changeOrHold(changes: Changes): void {
    this.#take(this.#after(changes))
    this.#saveHeld()
  }

  /** Writes the file again from memory. */
  save(): void {
    this.#commit(this.#need())
  }

  seal(bytes: Uint8Array): Buffer {
    return encrypt(this.#need().key, 'file', bytes)
  }

  unseal(sealed: Uint8Array): Buffer {
    const bytes = decrypt(this.#need().key, 'file', sealed)
    if (!bytes) throw new Failure('damaged_data', 'This sealed file is damaged, or belongs to another vault.')
    return bytes
  }

  close(): void {
    if (this.#unsaved) this.#saveHeld()
    clearTimeout(this.#unsaved?.retry)
    this.#closed = true
  }

  #need(): Contents {
    if (this.#contents) return this.#contents
    throw this.#failure ?? new Failure('vault_unavailable', 'The saved secrets are not unlocked yet.')
  }

  #attempt(passphrase: string | undefined): Promise<void> {
    this.#opening = this.#load(passphrase)
      .catch((error: unknown) => {
        this.#failure = error instanceof Failure && vaultStatusOf(error) ? error : undefined
        throw this.#failure ?? new Failure('vault_unavailable', messageOf(error), { cause: error })
      })
      .finally(() => {
        this.#opening = undefined
        this.changed.notify()
      })
    this.changed.notify()
    return this.#opening
  }

  async #load(passphrase: string | undefined): Promise<void> {
    const file = readVaultFile(this.#path)
    this.#keyStorage = file?.key.storage ?? null
    if (file) {
      const key = await this.#keys.unwrap(file.key, passphrase)
      const { entries, kept, unreadable } = unsealEntries(file, key, this.#parts.schemas ?? {})
      this.#unreadable = unreadable
      if (kept.entries.length > 0) this.#parts.redactor.hold('unreadable', secretsIn(kept))
      this.#take({ key, wrappedKey: file.key, entries, kept })
      try {
        if (file.version < currentVersion(VAULT)) this.#commit(this.#need())
      } catch {
        // The disk may be full. The old file is whole, and the next change saves the new format or says why it cannot.
      }
    } else {
      const key = randomBytes(KEY_BYTES)
      const wrappedKey = await this.#keys.wrap(key, passphrase)
      // A keychain's dialog can stay open for long, and the person may have restored a file meanwhile.
      if (this.exists) return this.#load(passphrase)
      this.#commit({ key, wrappedKey, entries: new Map(), kept: { envelope: {}, entries: [] } })
    }
    this.#failure = undefined
  }

  #take(contents: Contents): void {
    const { redactor } = this.#parts
    const before = this.#contents?.entries
    for (const [key, entry] of contents.entries) if (before?.get(key) !== entry) redactor.hold(key, entry.secrets)
    for (const key of before?.keys() ?? []) if (!contents.entries.has(key)) redactor.hold(key, [])
    this.#contents = contents
  }

  #after({ put = [], remove = [] }: Changes): Contents {
    const contents = this.#need()
    const entries = new Map(contents.entries)
    for (const key of remove) entries.delete(key)
    for (const entry of put) entries.set(entry.key, structuredClone(entry))
    return { ...contents, entries, kept: withoutKeys(contents.kept, [...remove, ...put.map(({ key }) => key)]) }
  }

  #commit(contents: Contents): void {
    // The folder's lock is gone by now, so another engine may own the file.
    if (this.#closed) throw new Failure('vault_unavailable', 'Patchbay is quitting.')
    try {
      writeVaultFile(this.#path, contents.key, contents.wrappedKey, [...contents.entries.values()], contents.kept)
    } catch (error) {
      throw new Failure('failed', `The secrets could not be saved: ${messageOf(error)}`, { cause: error })
    }
    clearTimeout(this.#unsaved?.retry)
    this.#unsaved = undefined
    this.#take(contents)
    this.#keyStorage = contents.wrappedKey.storage
    this.changed.notify()
  }

  #saveHeld(): void {
    try {
      this.#commit(this.#need())
    } catch (error) {
      if (this.#closed) return
      const isFirstFailure = !this.#unsaved
      clearTimeout(this.#unsaved?.retry)
      this.#unsaved = {
        cause: messageOf(error instanceof Failure ? error.cause : error),
        retry: setTimeout(() => this.#saveHeld(), SAVE_AGAIN_MS).unref(),
      }
      if (isFirstFailure) this.changed.notify()
    }
  }
}
