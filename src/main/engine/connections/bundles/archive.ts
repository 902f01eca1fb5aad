// Lists a bundle's zip, refuses what is too large or would leave its folder, and unpacks it with every checksum checked.
// The format's own unpacker holds the whole zip in memory, and has no limits.
import { mkdir, symlink, writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { crc32 } from 'node:zlib'
import yauzl, { type Entry, type ZipFile } from 'yauzl'
import { messageOf } from '#shared/errors.ts'
import { isAmbiguous } from '../../../system/windows-paths.ts'
import type { Work } from './receive.ts'
import { quoted, Refused, sizeWords } from './refused.ts'

const TYPE_BITS = 0o170_000
const LINK = 0o120_000
const LONGEST_PATH = 1024
const DEEPEST = 64
const FILES_AT_ONCE = 8

const modeOf = (entry: Entry) => entry.externalFileAttributes >>> 16

function damaged(error: unknown, path?: string): Refused {
  if (error instanceof Refused) return error
  const where = path === undefined ? '' : ` at ${quoted(path)}`
  return new Refused(`is damaged${where}: ${messageOf(error).replace(/\.$/, '')}.`, { cause: error })
}

/** The path inside the bundle's folder, with no `.` or empty parts. Undefined if it is not inside. */
export function pathInside(name: string): string | undefined {
  const slashed = name.replaceAll('\\', '/')
  if (yauzl.validateFileName(slashed) !== null) return undefined
  return slashed
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/')
}

function pathOf(name: string): string {
  const path = pathInside(name)
  if (path === undefined) throw new Refused(`holds a path that leads out of its folder: ${quoted(name)}.`)
  const isOdd = /\p{Control}/u.test(path) || (process.platform === 'win32' && isAmbiguous(path))
  if (isOdd || path.length > LONGEST_PATH || path.split('/').length > DEEPEST)
    throw new Refused(`holds a path that cannot be used on this system: ${quoted(name)}.`)
  return path
}

/** A `..` after a name could climb out through another link. Without one, and with no link above it, no chain can. */
function staysInside(path: string, target: string): boolean {
  const [, climbs = '', rest = ''] = /^((?:\.{1,2}(?:\/|$))*)(.*)$/s.exec(target) ?? []
  return (
    target !== '' && pathInside(rest) !== undefined && pathInside(posix.join(posix.dirname(path), climbs)) !== undefined
  )
}

export class Archive implements Disposable {
  readonly #zip: ZipFile
  readonly #work: Work
  readonly #files = new Map<string, Entry>()
  readonly #links = new Map<string, string>()
  readonly #folders = new Set<string>()
  bytes = 0

  private constructor(zip: ZipFile, work: Work) {
    this.#zip = zip
    this.#work = work
  }

  static async open(path: string, work: Work): Promise<Archive> {
    const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false }).catch((error: unknown) => {
      throw new Refused('is damaged or is not a bundle: it is not a whole zip archive.', { cause: error })
    })
    const archive = new Archive(zip, work)
    try {
      await archive.#list()
      return archive
    } catch (error) {
      zip.close()
      throw damaged(error)
    }
  }

  /** Undefined if there is no such file. */
  async read(path: string, longest: number): Promise<Buffer | undefined> {
    const entry = this.#files.get(path)
    if (entry && entry.uncompressedSize > longest) throw new Refused(`has a ${path} of over ${sizeWords(longest)}.`)
    return entry && buffer(this.#contents(path, entry))
  }

  async unpack(folder: string): Promise<void> {
    await mkdir(folder, { mode: 0o700 })
    for (const path of this.#folders) await mkdir(join(folder, path), { recursive: true })
    const waiting = [...this.#files]
    const progress = { step: 'unpacking' as const, done: 0, total: this.bytes }
    const writeSome = async () => {
      for (let next; (next = waiting.pop());) {
        const [path, entry] = next
        const options = { flag: 'wx', mode: modeOf(entry) & 0o111 ? 0o755 : 0o644, signal: this.#work.signal }
        await writeFile(join(folder, path), this.#contents(path, entry), options).catch((error: unknown) => {
          waiting.length = 0
          throw error
        })
        progress.done += entry.uncompressedSize
        this.#work.report(progress)
      }
    }
    // All have ended before a failure is told, so that none writes into a folder that is being deleted.
    const results = await Promise.allSettled(Array.from({ length: FILES_AT_ONCE }, writeSome))
    for (const result of results) if (result.status === 'rejected') throw result.reason
    // Links come last, so that nothing is written through one.
    for (const [path, target] of this.#links) await symlink(target, join(folder, path))
  }

  [Symbol.dispose](): void {
    this.#zip.close()
  }

  async #list(): Promise<void> {
    const { limits, signal } = this.#work
    const tooMany = new Refused(`holds more than ${limits.bundleFiles.toLocaleString('en')} files, which is the limit.`)
    if (this.#zip.entryCount > limits.bundleFiles) throw tooMany
    for await (const entry of this.#zip.eachEntry()) {
      signal.throwIfAborted()
      await this.#add(entry)
      if (this.#folders.size > limits.bundleFiles) throw tooMany
    }
    const both = [...this.#files.keys(), ...this.#links.keys()].find((path) => this.#folders.has(path))
    if (both !== undefined)
      throw new Refused(
        `holds a path that goes through the ${this.#links.has(both) ? 'link' : 'file'} ${quoted(both)}.`,
      )
  }

  async #add(entry: Entry): Promise<void> {
    const { unpackedBundleBytes } = this.#work.limits
    const name = yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false)
    const path = pathOf(name)
    const isFolder = name.endsWith('/') || path === ''
    for (let above = isFolder ? path : posix.dirname(path); !['', '.'].includes(above); above = posix.dirname(above))
      this.#folders.add(above)
    if (isFolder) return
    if (this.#files.has(path) || this.#links.has(path)) throw new Refused(`holds ${quoted(path)} twice.`)
    if (entry.isEncrypted()) throw new Refused('is protected by a password.')
    // The reader fails as soon as a file gives more than it stated, so the stated sizes are a true bound.
    this.bytes += entry.uncompressedSize
    if (this.bytes > unpackedBundleBytes)
      throw new Refused(`is too large when unpacked: the limit is ${sizeWords(unpackedBundleBytes)}.`)
    if ((modeOf(entry) & TYPE_BITS) !== LINK) return void this.#files.set(path, entry)
    const target = entry.uncompressedSize > LONGEST_PATH ? '' : String(await buffer(this.#contents(path, entry)))
    if (!staysInside(path, target))
      throw new Refused(`holds a link that leads out of its folder: ${quoted(path)} points to ${quoted(target)}.`)
    this.#links.set(path, target)
  }

  async *#contents(path: string, entry: Entry): AsyncGenerator<Buffer> {
    let checksum = 0
    try {
      for await (const chunk of await this.#zip.openReadStreamPromise(entry)) {
        checksum = crc32(chunk, checksum)
        yield chunk
      }
    } catch (error) {
      throw damaged(error, path)
    }
    if (checksum !== entry.crc32) throw damaged('its checksum does not match', path)
  }
}
