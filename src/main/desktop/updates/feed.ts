// electron-updater, set up to send nothing about the person and to fetch from safe addresses only. It loads on first use.
import { once } from 'node:events'
import { posix } from 'node:path'
import {
  AppImageUpdater,
  type AppUpdater,
  DebUpdater,
  MacUpdater,
  NsisUpdater,
  type UpdateCheckResult,
} from 'electron-updater'
import { mayFetch, type Source } from './decisions.ts'

const UPDATERS = { deb: DebUpdater, appImage: AppImageUpdater, nsis: NsisUpdater, mac: MacUpdater }

/** All that a request says. Chromium would add the person's language if none were given. */
const HEADERS = { 'User-Agent': 'Patchbay', Accept: '*/*', 'Accept-Language': '*', 'Cache-Control': 'no-cache' }

const SILENCE_MS = 60_000
/** The library reports no progress of a download whose length is not stated. */
const UNMEASURED_MS = 30 * 60_000

export interface Download {
  version: string
  file: string
  /** In base64. */
  sha512: string
  /** The one that fetched it, and so can install it. */
  updater: AppUpdater
}

type OnProgress = (version: string, percent: number) => void

function createUpdater({ kind, feed }: Source): AppUpdater {
  const updater = Object.assign(new UPDATERS[kind](), {
    logger: null,
    autoDownload: false,
    autoInstallOnAppQuit: false,
    allowDowngrade: false,
    disableWebInstaller: true,
    // Asking for the changed parts only would tell the feed which version is installed.
    disableDifferentialDownload: true,
    isUserWithinRollout: () => true,
  })
  // No option turns these off: an id for staged rollouts that is kept in a file, and the clock's time as a query.
  Object.defineProperties(updater, {
    stagingUserIdPromise: { value: { value: Promise.resolve('') } },
    isAddNoCacheQuery: { value: false },
  })
  const { webRequest } = updater.netSession
  webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !mayFetch(feed, url) }))
  webRequest.onBeforeSendHeaders((_, answer) => answer({ requestHeaders: HEADERS }))
  return updater
}

export class Feed {
  readonly #source: Source
  #updater: AppUpdater

  constructor(source: Source) {
    this.#source = source
    this.#updater = createUpdater(source)
  }

  /** Null if the feed has nothing newer. */
  async fetchNewer(signal: AbortSignal, onProgress: OnProgress): Promise<Download | null> {
    signal.throwIfAborted()
    const silence = new AbortController()
    const stop = AbortSignal.any([signal, silence.signal])
    let timer: NodeJS.Timeout | undefined
    // The library's own timeout waits for an event that Electron's requests never emit.
    function allow(ms: number) {
      clearTimeout(timer)
      timer = setTimeout(() => silence.abort(new Error('The feed stopped answering.')), ms)
    }
    try {
      allow(SILENCE_MS)
      const found = await Promise.race([this.#updater.checkForUpdates(), once(stop, 'abort').then(() => null)])
      stop.throwIfAborted()
      if (!found?.isUpdateAvailable) return null
      stop.addEventListener('abort', () => found.cancellationToken?.cancel())
      allow(UNMEASURED_MS)
      onProgress(found.updateInfo.version, 0)
      return await this.#download(found, (percent) => {
        allow(SILENCE_MS)
        onProgress(found.updateInfo.version, percent)
      })
    } catch (error) {
      if (!stop.aborted) throw error
      // The library cannot cancel a check, and would answer every later one with the one that hangs.
      this.#updater = createUpdater(this.#source)
      throw stop.reason
    } finally {
      clearTimeout(timer)
    }
  }

  async #download(found: UpdateCheckResult, onProgress: (percent: number) => void): Promise<Download> {
    const updater = this.#updater
    // On macOS only this event gives the path.
    let file = ''
    updater.on('update-downloaded', ({ downloadedFile }) => (file = downloadedFile))
    updater.on('download-progress', ({ percent }) => onProgress(Math.floor(percent)))
    try {
      await updater.downloadUpdate(found.cancellationToken)
    } finally {
      updater.removeAllListeners('download-progress').removeAllListeners('update-downloaded')
    }
    const { version, files } = found.updateInfo
    const nameOf = (url: string) => posix.basename(decodeURIComponent(new URL(url, this.#source.feed).pathname))
    const sha512 = files.find(({ url }) => file.endsWith(nameOf(url)))?.sha512
    if (!sha512) throw new Error('The feed gives no checksum for it.')
    return { version, file, sha512, updater }
  }
}
