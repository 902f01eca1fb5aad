// Checks that an unpacked bundle holds what it would start, and that this is a program for this system.
import { existsSync, lstatSync, statSync } from 'node:fs'
import { chmod, open, writeFile } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { mayLookAt } from '../../../system/disk-walk.ts'
import type { BundleStart } from '../../storage/records.ts'
import { pathInside } from './archive.ts'
import { forAnotherSystem, type Manifest, startOf } from './manifest.ts'
import { quoted, Refused } from './refused.ts'

const OWN_FOLDER = /^\$\{__dirname\}[\\/]*/
const SEPARATOR = /\$\{(?:\/|pathSeparator)\}/g
/** These fetch the server, so the entry point that the format demands may be a mere name. */
const FETCHERS = new Set(['npx', 'uvx'])
/** The first bytes of each system's programs, in hex. */
const FIRST_BYTES = { linux: /^7f454c46/, darwin: /^(?:c[ef]faedfe|cafebab[ef])/, win32: /^4d5a/ }
/** The processors that an ELF file can name, at this offset. */
const ELF_MACHINE = {
  offset: 18,
  names: new Map([
    [62, 'x64'],
    [183, 'arm64'],
  ]),
}

function fileIn(folder: string, named: string): string | undefined {
  const path = pathInside(named.replaceAll(SEPARATOR, '/').replace(OWN_FOLDER, ''))
  if (path === undefined) throw new Refused(`would start a path that leads out of its folder: ${quoted(named)}.`)
  const endings = process.platform === 'win32' ? ['.exe', ''] : ['', '.exe']
  return endings.map((ending) => path + ending).find((each) => each !== '' && existsSync(join(folder, each)))
}

async function checkSystem(path: string): Promise<void> {
  await using file = await open(path)
  const { buffer } = await file.read(Buffer.alloc(20), 0, 20, 0)
  const [system] = Object.entries(FIRST_BYTES).find(([, bytes]) => bytes.test(buffer.toString('hex'))) ?? []
  if (system && system !== process.platform) throw forAnotherSystem([system])
  const processor = system === 'linux' && ELF_MACHINE.names.get(buffer.readUInt16LE(ELF_MACHINE.offset))
  if (processor && processor !== process.arch)
    throw new Refused(`is for another system: it needs an ${processor} processor, and this one is ${process.arch}.`)
}

function lacking(named: string): Refused {
  return new Refused(`is damaged: it lacks its entry point, ${quoted(named.replace(OWN_FOLDER, ''))}.`)
}

export async function checkedStart(manifest: Manifest, folder: string): Promise<BundleStart> {
  const start = startOf(manifest)
  const { command, args } = start
  const { type, entry_point: entry } = manifest.server
  if (isAbsolute(command) && !mayLookAt(command))
    throw new Refused(`would start a program that is not on this computer: ${quoted(command)}.`)
  // Node would otherwise read its scripts by the package.json of a folder above, such as the home folder.
  const nodePackage = join(folder, 'package.json')
  if (type === 'node' && !lstatSync(nodePackage, { throwIfNoEntry: false })) await writeFile(nodePackage, '{}\n')
  const hasEntry = fileIn(folder, entry) !== undefined
  const isRelative = /[\\/]/.test(command) && !isAbsolute(command) && !command.startsWith('${')
  if (!OWN_FOLDER.test(command) && !isRelative && !(type === 'binary' && command === entry)) {
    if (!hasEntry && !FETCHERS.has(command)) throw lacking(entry)
    return start
  }
  const path = fileIn(folder, command)
  if (path === undefined || !statSync(join(folder, path)).isFile()) throw lacking(command)
  const own = `\${__dirname}/${path}`
  if (type === 'node' && /\.[cm]?js$/.test(path)) return { ...start, command: 'node', args: [own, ...args] }
  await checkSystem(join(folder, path))
  // A bundle that was packed on Windows has no executable bits.
  await chmod(join(folder, path), 0o755)
  return { ...start, command: own }
}
