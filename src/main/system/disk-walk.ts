// Walks paths as the system would, through every link, at a bounded cost.
// `realpath` will not do: the file may not exist yet, and a link that dangles now still leads a write to its target.
import { lstatSync, opendirSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, parse, resolve, sep } from 'node:path'
import { isOffDisk, plainPath, withoutLongPrefix } from './windows-paths.ts'

const MOST_LINKS = 40
const IS_WINDOWS = process.platform === 'win32'
const SEPARATORS = IS_WINDOWS ? /[\\/]/ : /\//
/** A step through a path costs 1. A look at the disk costs more, and more again for each folder above. */
const BUDGET = 400_000
const COST_OF_LOOK = 40
const COST_OF_ENTRY = 10
/** Three ASCII characters have a twin too, such as the Kelvin sign for K. */
const MAY_HAVE_TWIN = /[^ -~]|[K;`]/

type Entry = 'missing' | { name: string } | { target: string }

/** Windows takes a name in any case, and by its short form, such as `PATCHB~1`. */
function nameOnDisk(path: string): string {
  const name = basename(path)
  try {
    return basename(realpathSync.native(path)) || name
  } catch (error) {
    // The drivers of some virtual disks cannot say.
    if (name.includes('~')) throw error
    return name
  }
}

/** A drive letter may stand for a folder on another drive. One that stands for a share is kept. */
function withRealDrive(path: string): string {
  const [drive] = /^[a-z]:\\/i.exec(path) ?? []
  if (!drive) return path
  let real = drive.toUpperCase()
  try {
    const found = realpathSync.native(drive)
    if (!isOffDisk(found)) real = found
  } catch {
    // There is no such drive.
  }
  return `${real}\\${path.slice(drive.length)}`
}

/** It remembers what it saw, so it serves one check and no later one. */
export class DiskWalk {
  readonly #entries = new Map<string, Entry>()
  readonly #listings = new Map<string, Map<string, string[]>>()
  readonly #named: readonly string[]
  readonly #respells: boolean
  #left = BUDGET

  /** On Windows a walk fails before it touches a device, or a network share on which none of `named` lies. */
  constructor(named: readonly string[] = [], { respells = IS_WINDOWS } = {}) {
    this.#named = named
    this.#respells = respells
  }

  /** From then on every walk fails. */
  get isExhausted(): boolean {
    return this.#left < 0
  }

  /** Null when the walk fails. */
  locate(path: string): string | null {
    return this.#attempt(path, false)
  }

  /** For the filesystem server, a missing name also means an entry that differs only in how its accents are composed. */
  locateWithTwins(path: string): (string | null)[] {
    return MAY_HAVE_TWIN.test(path) ? [this.locate(path), this.#attempt(path, true)] : [this.locate(path)]
  }

  /** Where the disk itself stops the walk, it stops any other look too. */
  staysOnDisk(path: string): boolean {
    try {
      return this.#walk(path, false) !== null
    } catch {
      return !this.isExhausted
    }
  }

  #attempt(path: string, takesTwins: boolean): string | null {
    try {
      return this.#walk(path, takesTwins)
    } catch {
      return null
    }
  }

  #walk(stated: string, takesTwins: boolean): string | null {
    if (IS_WINDOWS && isOffDisk(stated, this.#named)) return null
    // Windows deals with `..` before it looks at the disk.
    const path = IS_WINDOWS ? this.#onRealDrive(resolve(withoutLongPrefix(stated))) : stated
    let root = parse(path).root.replaceAll('/', sep)
    let here: string[] = []
    const ahead = path.slice(root.length).split(SEPARATORS).toReversed()
    /** How many names at the end of `here` do not exist. Nothing below them needs a look. */
    let missing = 0
    let links = 0
    this.#spend(ahead.length)
    for (let step = ahead.pop(); step !== undefined; step = ahead.pop()) {
      if (step === '' || step === '.') continue
      if (step === '..') {
        here.pop()
        missing = Math.max(0, missing - 1)
        continue
      }
      const entry = missing > 0 ? 'missing' : this.#entry(root, [...here, step])
      const mayHaveTwin = takesTwins && entry === 'missing' && missing === 0 && MAY_HAVE_TWIN.test(step)
      const [twin, other] = mayHaveTwin ? this.#twins(root + here.join(sep), step) : []
      if (other !== undefined) return null
      if (twin !== undefined) ahead.push(twin)
      else if (entry === 'missing') {
        here.push(step)
        missing++
      } else if ('name' in entry) here.push(entry.name)
      else {
        if (++links > MOST_LINKS || (IS_WINDOWS && isOffDisk(entry.target, this.#named))) return null
        const isRooted = IS_WINDOWS && parse(entry.target).root !== ''
        const target = isRooted ? this.#onRealDrive(resolve(root, withoutLongPrefix(entry.target))) : entry.target
        const start = parse(target).root
        if (start) [root, here] = [start, []]
        const steps = target.slice(start.length).split(SEPARATORS)
        this.#spend(steps.length)
        ahead.push(...steps.toReversed())
      }
    }
    return root + here.join(sep)
  }

  #onRealDrive(path: string): string {
    this.#spend(COST_OF_LOOK)
    return this.#respells ? withRealDrive(path) : path
  }

  #entry(root: string, names: string[]): Entry {
    this.#spend(names.length)
    const path = root + names.join(sep)
    let entry = this.#entries.get(path)
    if (entry) return entry
    this.#spend(COST_OF_LOOK)
    const stats = lstatSync(path, { throwIfNoEntry: false })
    if (!stats) entry = 'missing'
    else if (stats.isSymbolicLink()) entry = { target: readlinkSync(path) }
    else entry = { name: this.#respells ? nameOnDisk(path) : basename(path) }
    this.#entries.set(path, entry)
    return entry
  }

  #twins(folder: string, name: string): string[] {
    let listing = this.#listings.get(folder)
    if (!listing) {
      const names: string[] = []
      using entries = opendirSync(folder)
      for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
        this.#spend(COST_OF_ENTRY)
        names.push(entry.name)
      }
      listing = Map.groupBy(names, (each) => each.normalize('NFC'))
      this.#listings.set(folder, listing)
    }
    return listing.get(name.normalize('NFC'))?.filter((each) => each !== name) ?? []
  }

  #spend(cost: number): void {
    this.#left -= cost
    if (this.isExhausted) throw new RangeError('These paths take too long to check.')
  }
}

/**
 * To be asked before any look at a path that an agent, a project or a server states. False on Windows for one that
 * is, or leads through a link to, a device or a network share on which none of the person's `named` paths lies.
 */
export function mayLookAt(path: string, named: readonly string[] = []): boolean {
  return !IS_WINDOWS || lookCheck(named)(path)
}

/** `mayLookAt` for many paths at one moment. It asks the disk once about the folders that they share. */
export function lookCheck(named: readonly string[]): (path: string) => boolean {
  const disk = new DiskWalk(named, { respells: false })
  return (path) => !IS_WINDOWS || (disk.staysOnDisk(path) && disk.staysOnDisk(plainPath(path)))
}
