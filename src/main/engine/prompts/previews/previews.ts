// Builds what the person is shown of a call's effect. It calls no tool, and a failure gives no preview.
import { relative } from 'node:path'
import type { CallPreview, Preview } from '#shared/preview.ts'
import { isJsonObject, type JsonObject, type ToolDefinition } from '#shared/tool.ts'
import type { Host } from '../../host.ts'
import { wordsOf } from '../../policy/arguments/kinds.ts'
import { type Found, prepareArguments, readingOf } from '../../policy/arguments/reading.ts'
import { placeOfCall } from '../../policy/arguments/server-place.ts'
import { LONGEST_COMMAND } from '../../policy/arguments/shell.ts'
import { readSql } from '../../policy/arguments/sql.ts'
import { readUrl } from '../../policy/arguments/url.ts'
import type { CallToCheck } from '../../policy/conditions.ts'
import { DiskWalk } from '../../../system/disk-walk.ts'
import { isOwnFile } from '../../policy/own-files.ts'
import { contains, locationsOf } from '../../policy/paths.ts'
import type { Redactor } from '../../safety/redactor.ts'
import { propertiesOf } from '../../tools/schemas/json-schema.ts'
import { changedPart } from './changed-part.ts'
import { type FileChange, fileChangesOf } from './file-changes.ts'
import { isNetworkPath, type Present, presentAt } from './present-file.ts'
import { shellParts } from './shell-preview.ts'
import { highlighted } from './sql-preview.ts'
import { shortened, summaryOf } from './summary.ts'

/** Arguments past these get no preview, and show plainly. */
const MOST_PREVIEWS = 20
/** Characters of one text. The previews of a call share this, down to `SHORTEST_CUT` each. */
const LONGEST_TEXT = 100_000
const SHORTEST_CUT = 10_000
const LONGEST_PATH = 4096

const WORKING_FOLDER = /^(cwd|workdir|(working )?(dir|directory|folder))$/
/** A server on this computer may still keep its files elsewhere. */
const ELSEWHERE =
  /^(owner|repo|repository|branch|bucket|container|pod|host|vault|(project|drive|sandbox|connection) id)$/

/** What is known of this computer. */
interface Disk {
  folder: string | null
  look: (path: string) => Promise<{ path: string; present: Present }>
}

const NO_DISK: Disk = { folder: null, look: (path) => Promise.resolve({ path, present: { kind: 'unknown' } }) }

const cut = (text: string, length: number) => (text.length > length ? text.slice(0, length).toWellFormed() : text)

function lineOf(part: string, present: Present): number | null {
  const at = present.kind === 'text' ? present.text.indexOf(part) : -1
  if (present.kind !== 'text' || at < 0 || present.text.includes(part, at + 1)) return null
  return present.text.slice(0, at).split('\n').length
}

async function changePreview(change: FileChange, room: number, disk: Disk): Promise<Preview> {
  const file = change.path === null ? null : await disk.look(change.path)
  const path = shortened(file?.path ?? '', LONGEST_PATH, 'end')
  const present = file?.present ?? { kind: 'unknown' }
  const isCut = (...texts: string[]) => path !== (file?.path ?? '') || texts.some((text) => text.length > room)
  if (change.kind === 'edit') {
    const { before, after } = change
    const texts = { before: cut(before, room), after: cut(after, room), isCut: isCut(before, after) }
    return { ...change, ...texts, path: file && path, line: lineOf(before, present) }
  }
  const whole = { before: present.kind === 'text' ? present.text : '', after: change.text ?? '', line: 1 }
  const wasCut = isCut(whole.before, whole.after)
  const { before, after, line } = wasCut && !change.appends ? changedPart(whole.before, whole.after, room) : whole
  return {
    ...change,
    path,
    text: change.text === null ? null : cut(after, room),
    present: present.kind === 'text' ? { ...present, text: cut(before, room) } : present,
    line,
    isCut: wasCut,
  }
}

function sqlPreview({ at, text }: Found, room: number): Preview {
  const shown = cut(text, Math.min(room, 20_000))
  // The statements of one call share the time for checking, as they share the room.
  const { verdict, effects } = readSql(text, room)
  const tokens = highlighted(shown, verdict === 'reads')
  const said = effects.slice(0, 20).map((effect) => shortened(effect, 200))
  if (effects.length > said.length) said.push(`And ${effects.length - said.length} more`)
  return { kind: 'sql', arguments: at, isCut: shown !== text, verdict, effects: said, tokens }
}

function shellPreview({ at, text, owner }: Found, room: number, disk: Disk): Preview {
  const shown = cut(text, Math.min(room, LONGEST_COMMAND))
  const stated = Object.entries(owner).find(([key]) => WORKING_FOLDER.test(wordsOf(key)))?.[1]
  const folder = typeof stated === 'string' && stated ? shortened(stated, LONGEST_PATH, 'end') : disk.folder
  return { kind: 'shell', arguments: at, isCut: shown !== text, folder, ...shellParts(shown, shown !== text) }
}

function urlPreview({ at, text }: Found, room: number): Preview | [] {
  const url = cut(text, room)
  const reading = readUrl(url)
  if (!reading) return []
  return { kind: 'url', arguments: at, isCut: url !== text, url, host: reading.host, isAmbiguous: reading.isAmbiguous }
}

function headlineOf(previews: Preview[], nameOf: (path: string) => string): string | null {
  const kinds = new Set(previews.map(({ kind }) => kind))
  if (kinds.has('shell')) return 'run a command'
  if (kinds.has('code')) return 'run code'
  if (kinds.has('sql')) return 'run SQL'
  const changes = previews.filter((each) => each.kind === 'edit' || (each.kind === 'file' && each.text !== null))
  const paths = new Set(changes.flatMap((each) => ('path' in each ? (each.path ?? []) : [])))
  const [[first], [path]] = [changes, paths]
  if (!first || path === undefined) return null
  if (paths.size > 1) return 'change several files'
  const name = shortened(nameOf(path), 60, 'end')
  if (first.kind !== 'file') return `edit ${name}`
  if (first.present.kind === 'none') return `create ${name}`
  if (first.appends) return `add to ${name}`
  return `${first.present.kind === 'unknown' ? 'write' : 'replace'} ${name}`
}

async function build(definition: ToolDefinition, args: JsonObject, disk: Disk): Promise<Preview[]> {
  await prepareArguments(definition, args)
  const { sql, command, code, url } = readingOf(definition, args).found
  const declared = declaredIn(definition, args)
  const changes = fileChangesOf(definition, declared).take(MOST_PREVIEWS).toArray()
  const count = sql.length + command.length + code.length + changes.length
  const room = Math.max(SHORTEST_CUT, Math.floor(LONGEST_TEXT / Math.max(1, count)))
  const some = (found: Found[]) => found.slice(0, MOST_PREVIEWS)
  return [
    ...some(command).map((found) =>
      shellPreview(found.owner === args ? { ...found, owner: declared } : found, room, disk),
    ),
    ...some(sql).map((found) => sqlPreview(found, room)),
    ...some(code).map(({ at, text }): Preview => ({
      kind: 'code',
      arguments: at,
      isCut: text.length > room,
      text: cut(text, room),
    })),
    ...(await Promise.all(changes.map((change) => changePreview(change, room, disk)))),
    ...some(url).flatMap((found) => urlPreview(found, SHORTEST_CUT)),
  ].slice(0, MOST_PREVIEWS)
}

/** A server may ignore what it does not declare, so `append: true` must not make an overwrite look like an append. */
function declaredIn({ inputSchema }: ToolDefinition, args: JsonObject): JsonObject {
  const declared = isJsonObject(inputSchema) ? propertiesOf(inputSchema) : {}
  const kept = Object.entries(args).filter(([key]) => Object.hasOwn(declared, key))
  return Object.keys(declared).length === 0 || kept.length === Object.keys(args).length
    ? args
    : Object.fromEntries(kept)
}

async function previewOn(
  disk: Disk,
  definition: ToolDefinition,
  args: JsonObject,
  bases: string[],
): Promise<CallPreview> {
  const previews = await build(definition, args, disk).catch(() => [])
  const nameOf = (path: string) => {
    const base = bases.find((folder) => path.startsWith(folder) && contains(folder, path))
    return (base && relative(base, path)) || path
  }
  return { headline: headlineOf(previews, nameOf), summary: summaryOf(definition, args), previews }
}

/** For a call that is over, when the disk no longer shows what it met. Its arguments are masked already. */
export function previewsWithoutDisk(definition: ToolDefinition, args: JsonObject): Promise<CallPreview> {
  return previewOn(NO_DISK, definition, args, [])
}

/**
 * For a prompt, with stored secrets masked. It holds text from the person's files, so it must reach neither the agent
 * nor the trace. The headline names a file inside `project` by its path from there.
 */
export function previewsOf(
  { definition, args: sent, place, project }: CallToCheck & { project?: string | null },
  { host, redactor }: { host: Pick<Host, 'places' | 'home'>; redactor: Pick<Redactor, 'storedOnly'> },
  args = redactor.storedOnly(sent),
): Promise<CallPreview> {
  if (!place || Object.keys(declaredIn(definition, args)).some((key) => ELSEWHERE.test(wordsOf(key))))
    return previewsWithoutDisk(definition, args)
  const paths = readingOf(definition, sent).found.path
  const real = new Set(paths.map(({ text }) => text))
  const start = placeOfCall(place, paths)
  const walk = new DiskWalk()
  const look = async (path: string) => {
    // A path in which a secret was masked leads somewhere else.
    const [location, other] = (real.has(path) && !isNetworkPath(path) && locationsOf(path, start, walk)) || []
    if (location === undefined || other !== undefined) return NO_DISK.look(path)
    const present: Present = isOwnFile(host, location) ? { kind: 'unknown' } : await presentAt(location)
    return redactor.storedOnly({ path: location, present })
  }
  const looks = new Map<string, ReturnType<Disk['look']>>()
  const lookOnce = (path: string) => {
    const result = looks.get(path) ?? look(path)
    looks.set(path, result)
    return result
  }
  const bases = [project ?? host.home, place.folder].filter((folder) => folder !== host.home)
  return previewOn({ folder: place.folder, look: lookOnce }, definition, args, bases)
}
