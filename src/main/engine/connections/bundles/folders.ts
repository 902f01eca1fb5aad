// The folders that bundles are unpacked in. Each is deleted once no connection and no install under way needs it.
import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Places } from '../../../places.ts'
import type { Host } from '../../host.ts'
import type { Log } from '../../storage/log.ts'
import type { Bundle } from '../../storage/records.ts'
import type { Settings } from '../../storage/settings.ts'

interface Parts {
  host: Host
  settings: Settings
  log: Log
}

export function folderOf({ folder }: Bundle, places: Places): string {
  return join(places.bundles, folder)
}

export function hasFiles(bundle: Bundle, places: Places): boolean {
  return existsSync(join(folderOf(bundle, places), 'manifest.json'))
}

export class BundleFolders {
  readonly #parts: Parts
  readonly #holds = new Set<{ name: string }>()
  readonly #deleting = new Set<Promise<void>>()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#deleteLeftovers()
    parts.settings.changed.on(({ before, after }) => {
      if (before.connections === after.connections) return
      for (const { bundle } of before.connections) if (bundle) this.#deleteIfUnused(bundle.folder)
    })
  }

  /** Keeps a folder, by default a new one, until it is let go. */
  hold(name = randomBytes(4).toString('hex')): AsyncDisposable & { path: string } {
    const hold = { name }
    this.#holds.add(hold)
    return {
      path: join(this.#parts.host.places.bundles, name),
      [Symbol.asyncDispose]: () => {
        this.#holds.delete(hold)
        this.#deleteIfUnused(name)
        return this.deleted()
      },
    }
  }

  async deleted(): Promise<void> {
    await Promise.all(this.#deleting)
  }

  /** What a killed Patchbay left. Settings that cannot be read, or that wait to be put back, keep their folders. */
  #deleteLeftovers(): void {
    const { host, settings, log } = this.#parts
    const { bundles, lostSettings } = host.places
    if (!existsSync(bundles)) return
    try {
      const named =
        JSON.stringify(settings.stored) + (existsSync(lostSettings) ? readFileSync(lostSettings, 'utf8') : '')
      for (const name of readdirSync(bundles)) if (!named.includes(`"${name}"`)) this.#deleteIfUnused(name)
    } catch (error) {
      log.error('The folder of bundles could not be read.', error)
    }
  }

  #deleteIfUnused(name: string): void {
    const { host, settings, log } = this.#parts
    if (this.#holds.values().some((hold) => hold.name === name)) return
    if (settings.current.connections.some(({ bundle }) => bundle?.folder === name)) return
    // Windows keeps the files of a server that is still stopping.
    const deleting = rm(join(host.places.bundles, basename(name)), { recursive: true, force: true, maxRetries: 8 })
      .then(() => {
        const { bundles } = host.places
        if (this.#holds.size === 0 && existsSync(bundles) && readdirSync(bundles).length === 0) rmdirSync(bundles)
      })
      .catch((error: unknown) => log.error('The files of a bundle could not be deleted.', error))
      .finally(() => this.#deleting.delete(deleting))
    this.#deleting.add(deleting)
  }
}
