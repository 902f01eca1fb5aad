// Notices that the settings or the vault were deleted. A running engine writes them again, and a starting one says so.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Failure, messageOf } from '#shared/errors.ts'
import type { Loss } from '#shared/state.ts'
import { isJsonObject } from '#shared/tool.ts'
import { renameFile } from './replace-file.ts'
import type { Host } from '../host.ts'
import type { Limits } from '../limits.ts'
import { SIGN_INS } from './formats.ts'
import type { Log } from './log.ts'
import type { Losses } from './losses.ts'
import { jsonAt, objectsIn } from './migration.ts'
import type { Settings } from './settings.ts'
import type { Trace } from './trace/trace.ts'
import type { Vault } from './vault.ts'

interface Parts {
  host: Pick<Host, 'places'>
  limits: Pick<Limits, 'fileCheckMs'>
  settings: Settings
  vault: Vault
  trace: Trace
  log: Log
  losses: Losses
}

const SETTINGS_GONE = 'settings.json is missing, so Patchbay started without your connections, agents and approvals.'
const NO_COPY =
  `${SETTINGS_GONE} Your saved secrets are untouched. ` +
  'Stop Patchbay and put the file back, restore a backup in Settings, or set them up again.'
const VAULT_GONE =
  'vault.json is missing, so your connections have lost their keys and sign-ins. Nothing else was changed. ' +
  'Stop Patchbay and put the file back, restore a backup in Settings, or enter the keys and sign in again.'

const FOLDER_GONE =
  'The data folder, or its engine.lock, was deleted or moved while Patchbay ran. No missing file is written again. ' +
  'To keep your connections and keys, save a backup in Settings before you quit. Then start Patchbay again.'

const fileAt = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino
const hasContent = (path: string) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0

function holdsSetUp(stored: unknown): boolean {
  return isJsonObject(stored) && objectsIn(stored.connections).length + objectsIn(stored.agents).length > 0
}

export class LostFiles {
  readonly #parts: Parts
  readonly #timer: NodeJS.Timeout
  /** The engine holds it open, so no other file gets its number. */
  readonly #lockFile: bigint | undefined
  #hasSettingsFile: boolean

  constructor(parts: Parts) {
    const { host, settings, losses, limits } = (this.#parts = parts)
    this.#lockFile = fileAt(host.places.lock)
    this.#hasSettingsFile = !settings.startedEmpty
    this.#tried(() => this.#checkSettingsAtStart())
    this.#tried(() => this.#checkVaultAtStart())
    settings.changed.on(() => this.#copySettings())
    losses.dismissed.on((subject) => subject === 'settings' && this.#shelveLostSettings())
    // A watcher would write into a folder that is in the middle of being removed.
    this.#timer = setInterval(() => this.#tried(() => this.#writeAgain()), limits.fileCheckMs).unref()
  }

  views(): Loss[] {
    return this.#parts.losses
      .list()
      .map((loss) => ({ ...loss, canPutBack: loss.subject === 'settings' && this.#canPutBack }))
  }

  putBackSettings(): void {
    const { host, settings, trace, losses } = this.#parts
    const stored = jsonAt(host.places.lostSettings)
    if (!isJsonObject(stored)) throw new Failure('not_found', `${host.places.lostSettings} cannot be read.`)
    if (!this.#canPutBack) throw new Failure('conflict', 'That would replace what you have set up since.')
    settings.replace(stored)
    rmSync(host.places.lostSettings)
    trace.note({ kind: 'settings', summary: 'Put the missing settings back from their copy' })
    losses.dismiss('settings')
  }

  close(): void {
    clearInterval(this.#timer)
    this.#tried(() => this.#writeAgain())
  }

  get #canPutBack(): boolean {
    return !holdsSetUp(this.#parts.settings.current) && existsSync(this.#parts.host.places.lostSettings)
  }

  #tried(work: () => void): void {
    try {
      work()
    } catch (error) {
      this.#parts.log.error('The data folder could not be checked for missing files', error)
    }
  }

  #checkSettingsAtStart(): void {
    const { host, settings, vault, losses } = this.#parts
    const { settingsCopy, lostSettings } = host.places
    const withCopy =
      `${SETTINGS_GONE} Nothing is lost: a copy is kept as ${lostSettings}. ` +
      'Put it back in the app, or stop Patchbay and rename it to settings.json. Delete it to start afresh.'
    if (!settings.startedEmpty) {
      // The file may have been edited meanwhile.
      if (existsSync(settingsCopy)) this.#copySettings()
    } else if (holdsSetUp(jsonAt(settingsCopy))) {
      this.#shelveLostSettings()
      renameFile(settingsCopy, lostSettings)
      return losses.report('settings', withCopy)
    }
    // The person has put the file back themselves.
    if (JSON.stringify(jsonAt(lostSettings)) === JSON.stringify(settings.stored)) rmSync(lostSettings)
    const earlier = `settings.json once went missing. What it held then is kept as ${lostSettings}. Delete that if you do not need it.`
    if (existsSync(lostSettings)) return losses.show('settings', this.#canPutBack ? withCopy : earlier)
    if (!settings.startedEmpty || !vault.exists) return
    // A vault is also made, empty, by choosing a passphrase before anything else.
    const tell = () => {
      if (!vault.isOpen || vault.keys('').length > 0) losses.report('settings', NO_COPY)
    }
    if (vault.starting) void vault.starting.then(tell)
    else tell()
  }

  #checkVaultAtStart(): void {
    const { host, settings, vault, losses } = this.#parts
    const { folder } = host.places
    // After "Start over" the person knows.
    if (vault.exists || readdirSync(folder).some((name) => name.startsWith('vault.kept-'))) return
    const signIns = jsonAt(join(folder, SIGN_INS.name))
    const wasSignedIn = isJsonObject(signIns) && objectsIn(signIns.standings).some(({ hasTokens }) => hasTokens)
    if (wasSignedIn || settings.current.connections.some(({ secrets }) => secrets)) losses.report('vault', VAULT_GONE)
  }

  /** It is not flushed, so a change costs no more for it. A copy that a crash cut short does not parse, and is ignored. */
  #copySettings(): void {
    const { host, settings } = this.#parts
    this.#hasSettingsFile = true
    const { stored } = settings
    if (JSON.stringify(jsonAt(host.places.settingsCopy)) === JSON.stringify(stored)) return
    try {
      writeFileSync(host.places.settingsCopy, JSON.stringify(stored, null, '\t'), { mode: 0o600 })
    } catch {
      // The disk may be full. An older copy could hold an approval that has been revoked since.
      this.#tried(() => rmSync(host.places.settingsCopy, { force: true }))
    }
  }

  #shelveLostSettings(): void {
    const { lostSettings } = this.#parts.host.places
    const stamp = new Date().toISOString().replaceAll(/[:.]/g, '-')
    if (existsSync(lostSettings)) renameFile(lostSettings, lostSettings.replace(/\.json$/, `-${stamp}.json`))
  }

  #writeAgain(): void {
    const { host, settings, vault, losses } = this.#parts
    // Whoever removes or empties the whole folder means it, and a new folder of that name is another engine's.
    if (fileAt(host.places.lock) !== this.#lockFile) {
      clearInterval(this.#timer)
      return losses.show('folder', FOLDER_GONE)
    }
    const files = [
      { subject: 'settings', path: host.places.settings, isHeld: this.#hasSettingsFile, part: settings },
      { subject: 'vault', path: host.places.vault, isHeld: vault.isOpen, part: vault },
    ] as const
    for (const { subject, path, isHeld, part } of files) {
      const gone = `${basename(path)} was deleted while Patchbay ran`
      try {
        if (!isHeld || hasContent(path)) continue
        part.save()
        losses.report(subject, `${gone}. It was written again from memory, and nothing was lost.`)
      } catch (error) {
        losses.report(subject, `${gone}, and cannot be written again: ${messageOf(error)}. Do not quit until it can.`)
      }
    }
  }
}
