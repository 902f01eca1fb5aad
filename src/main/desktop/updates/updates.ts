// Takes an update from the check to the restart, and holds it while runs are live or prompts wait.
import { existsSync, readFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { app } from 'electron'
import { parse } from 'yaml'
import { z } from 'zod'
import type { UpdateState, UpdateStatus } from '#shared/contract/updates.ts'
import { Failure, messageOf } from '#shared/errors.ts'
import type { Engine } from '../../engine/engine.ts'
import { Notifier } from '../../engine/notifier.ts'
import { ownCommand } from '../launch-record.ts'
import { causeOf, isCheckDue, mayCheck, type Source, sourceOf, waitsFor } from './decisions.ts'
import type { Download, Feed } from './feed.ts'
import { install, isIntact } from './install.ts'

/** Timers stand still while the computer sleeps, so the clock is read this often instead. */
const LOOK_EVERY_MS = 10 * 60_000
/** At login the network may not be up yet. */
const FIRST_LOOK_MS = 30_000
/** An agent that restarts or reloads its servers is back within this time. */
const CALM_MS = 5000

function readResource(name: string): string | undefined {
  const file = join(process.resourcesPath, name)
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined
}

function findSource() {
  return sourceOf({
    platform: process.platform,
    isPackaged: app.isPackaged,
    isAppImage: ownCommand().command !== process.execPath,
    packageType: readResource('package-type'),
    feed: z.object({ url: z.string() }).safeParse(parse(readResource('app-update.yml') ?? '')).data?.url,
  })
}

export class Updates {
  readonly changed = new Notifier()
  readonly #engine: Engine
  readonly #source = findSource()
  #state: UpdateState = { kind: 'unchecked' }
  #feed: Feed | undefined
  #download: Download | undefined
  #fetching: AbortController | undefined
  #checkedAt = 0
  #calm: NodeJS.Timeout | undefined

  constructor(engine: Engine) {
    this.#engine = engine
    if ('why' in this.#source) return
    setTimeout(() => this.#checkIfDue(), FIRST_LOOK_MS).unref()
    setInterval(() => this.#checkIfDue(), LOOK_EVERY_MS).unref()
    engine.settings.changed.on(({ before, after }) => {
      if (before.preferences.checkForUpdates === after.preferences.checkForUpdates) return
      if (after.preferences.checkForUpdates) this.#checkIfDue()
      else this.#fetching?.abort()
    })
    engine.runs.changed.on(() => this.#keepWaiting())
    engine.prompts.changed.on(() => this.#keepWaiting())
    // Quitting ends every run too, which is no reason to install.
    app.on('before-quit', () => this.cancel())
  }

  get status(): UpdateStatus {
    return 'why' in this.#source ? this.#source : { host: this.#source.feed.host, state: this.#state }
  }

  get state(): UpdateState | undefined {
    return 'why' in this.#source ? undefined : this.#state
  }

  check(): void {
    if (!('why' in this.#source) && mayCheck(this.#state)) void this.#fetch(this.#source)
  }

  install({ now }: { now: boolean }): void {
    const state = this.#state
    if (state.kind !== 'ready' && state.kind !== 'waiting') throw new Failure('conflict', 'No update is ready.')
    const busy = now ? null : this.#waitsFor()
    if (busy) this.#enter({ kind: 'waiting', version: state.version, waitsFor: busy })
    else void this.#install()
  }

  cancel(): void {
    this.#fetching?.abort()
    if (this.#state.kind === 'waiting') this.#enter({ kind: 'ready', version: this.#state.version })
  }

  #enter(state: UpdateState): void {
    clearTimeout(this.#calm)
    this.#state = state
    this.changed.notify()
  }

  #checkIfDue(): void {
    const { checkForUpdates } = this.#engine.settings.current.preferences
    if (isCheckDue(checkForUpdates, this.#state, Date.now() - this.#checkedAt)) this.check()
  }

  async #fetch(source: Source): Promise<void> {
    const { signal } = (this.#fetching = new AbortController())
    const before = this.#state
    this.#checkedAt = Date.now()
    this.#enter({ kind: 'checking' })
    try {
      this.#feed ??= new (await import('./feed.ts')).Feed(source)
      const download = await this.#feed.fetchNewer(signal, (version, percent) =>
        this.#enter({ kind: 'downloading', version, percent }),
      )
      this.#download = download ?? undefined
      this.#enter(download ? { kind: 'ready', version: download.version } : { kind: 'newest' })
    } catch (error) {
      const state = this.#state
      if (!signal.aborted) this.#engine.log.error('No update could be fetched', error)
      // A version that is here already can be installed offline.
      if (state.kind === 'checking' && before.kind === 'ready') return this.#enter(before)
      if (signal.aborted) return this.#enter({ kind: 'unchecked' })
      const what = state.kind === 'downloading' ? `Version ${state.version} was not downloaded.` : 'The check failed.'
      this.#enter({ kind: 'failed', problem: `${what} ${causeOf(error)} Nothing was changed.` })
    }
  }

  #waitsFor(): string | null {
    const { runs, agents, prompts } = this.#engine
    const names = runs.list().map(({ agent }) => agents.get(agent)?.name ?? agent)
    return waitsFor(names, prompts.list().length)
  }

  #keepWaiting(): void {
    if (this.#state.kind !== 'waiting') return
    const busy = this.#waitsFor()
    this.#enter({ ...this.#state, waitsFor: busy ?? 'a few quiet seconds' })
    if (!busy) this.#calm = setTimeout(() => void this.#install(), CALM_MS)
  }

  async #install(): Promise<void> {
    const [source, download] = [this.#source, this.#download]
    if ('why' in source || !download) return
    const { version } = download
    this.#enter({ kind: 'installing', version })
    try {
      if (await isIntact(download)) return await install(source.kind, download, this.#engine.host)
      await rm(download.file, { force: true })
      const problem = `The download of version ${version} has changed or is gone, so it was not installed.`
      this.#enter({ kind: 'failed', problem })
    } catch (error) {
      this.#engine.log.error(`Version ${version} was not installed`, error)
      this.#enter({ kind: 'ready', version, problem: messageOf(error) })
    }
  }
}
