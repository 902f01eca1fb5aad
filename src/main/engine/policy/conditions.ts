// The conditions on arguments that narrow a standing approval: makes them from an answer, and matches calls to them.
//
// `prepareArguments` in `arguments/reading.ts` comes first. `arguments/suggested-conditions.ts` has what to offer.
import { isAbsolute } from 'node:path'
import type { Condition } from '#shared/approval.ts'
import { Failure } from '#shared/errors.ts'
import type { Answer } from '#shared/prompt.ts'
import { isJsonObject, type JsonObject, type ToolDefinition } from '#shared/tool.ts'
import { fingerprint } from '../safety/fingerprint.ts'
import { wordsOf } from './arguments/kinds.ts'
import { MOST_OF_A_KIND, readingOf } from './arguments/reading.ts'
import { placeOfCall } from './arguments/server-place.ts'
import { isPlainOnWindows, plainWords, quoted } from './arguments/shell.ts'
import { isOnHost } from './arguments/url.ts'
import { DiskWalk } from '../../system/disk-walk.ts'
import { contains, liesInside, locationsOf, realLocation, type ServerPlace, withHome } from './paths.ts'

export interface CallToCheck {
  definition: ToolDefinition
  args: JsonObject
  /** From `serverPlace`. */
  place: ServerPlace | null
}

type Parsed = Exclude<Condition, { kind: 'equals' }>
const KIND_HELD = { inside: 'path', sql: 'sql', command: 'command', host: 'url' } as const

/** These decide what a command's words mean. */
const SETS_UP_COMMAND = /^(env|envs|env vars|environment( variables)?|shell|interpreter|executable)$/
const USUAL_SHELL = /^((\/usr)?\/bin\/)?(sh|bash|zsh)$/

function isUnremarkable(value: unknown): boolean {
  if (typeof value === 'string') return value === '' || USUAL_SHELL.test(value)
  return typeof value !== 'object' || value === null || Object.keys(value).length === 0
}

/**
 * Gives `meets`, which tells whether the call meets all the conditions of one approval, and never those that
 * could not be read (null). It remembers what it saw on the disk, so make one for each look at a call, and use it for
 * every approval in that look.
 *
 * A condition holds every text of its kind in the call. An argument with a condition of its own answers to that one,
 * and any other to one of those that the approval has.
 */
export function matcherFor({
  definition,
  args,
  place,
}: CallToCheck): (conditions: readonly Condition[] | null) => boolean {
  const disk = new DiskWalk()
  const locations = new Map<string, string[] | null>()
  const fingerprints = new Map<string, string>()
  let start: ServerPlace | null = null
  const reading = () => readingOf(definition, args)

  function allows(condition: Parsed, text: string): boolean {
    if (condition.kind === 'sql') return reading().onlyReads([text])
    if (condition.kind === 'host') return isOnHost(condition.host, text)
    if (condition.kind === 'inside') {
      start ??= place && placeOfCall(place, reading().found.path)
      if (!locations.has(text)) locations.set(text, locationsOf(text, start, disk))
      return locations.get(text)?.every((location) => contains(condition.folder, location)) ?? false
    }
    // A remote server may run on Windows.
    if ((!place || process.platform === 'win32') && !isPlainOnWindows(text)) return false
    const words = reading().wordsOf(text)
    return (
      words !== null &&
      (reading()
        .wordsOf(condition.command)
        ?.every((word, at) => words[at] === word) ??
        false)
    )
  }

  /** The person may hold an argument to a kind that the rules did not see in it. */
  function textsOf({ kind, argument }: Parsed): unknown[] {
    const found = reading().found[KIND_HELD[kind]].filter((each) => each.argument === argument)
    const own = [args[argument]].flat()
    const isNested = own.every((value) => isJsonObject(value))
    return found.length > 0 && (isNested || kind === 'command') ? found.map(({ text }) => text) : own
  }

  function meetsOwn(condition: Condition): boolean {
    const { argument } = condition
    if (!Object.hasOwn(args, argument)) return false
    if (condition.kind === 'equals') {
      if (!fingerprints.has(argument)) fingerprints.set(argument, fingerprint(args[argument]))
      return fingerprints.get(argument) === fingerprint(condition.value)
    }
    const texts = textsOf(condition)
    if (texts.length === 0 || texts.length > MOST_OF_A_KIND || !texts.every((text) => typeof text === 'string'))
      return false
    return condition.kind === 'sql' ? reading().onlyReads(texts) : texts.every((text) => allows(condition, text))
  }

  function holdsTheRest({ kind }: Parsed, conditions: readonly Condition[]): boolean {
    const { found, isWhole } = reading()
    const alike = conditions.filter((each): each is Parsed => each.kind === kind)
    const isFree = (name: string) =>
      !conditions.some((each) => each.argument === name && (each.kind === kind || each.kind === 'equals'))
    const all = found[KIND_HELD[kind]]
    const rest = all.filter(({ argument }) => isFree(argument)).map(({ text }) => text)
    if (!isWhole || all.length > MOST_OF_A_KIND) return false
    if (kind === 'sql') return rest.length === 0 || reading().onlyReads(rest)
    if (kind === 'command') {
      const setsUp = (name: string) => SETS_UP_COMMAND.test(wordsOf(name)) && !isUnremarkable(args[name])
      if ([...Object.keys(args).filter(setsUp), ...found.code.map(({ argument }) => argument)].some(isFree))
        return false
    }
    return rest.every((text) => alike.some((condition) => allows(condition, text)))
  }

  return (conditions) =>
    conditions !== null &&
    conditions.every(meetsOwn) &&
    conditions.every((each) => each.kind === 'equals' || holdsTheRest(each, conditions))
}

function refusal(argument: string, problem: string): Failure {
  return new Failure('invalid', problem, { fields: { [argument]: problem } })
}

function conditionOf(when: NonNullable<Answer['when']>[number]): { condition: Condition; wanted: string } {
  const { argument } = when
  if ('sql' in when) return { condition: { kind: 'sql', argument }, wanted: 'SQL that only reads' }
  if ('host' in when) {
    const host = when.host.trim().toLowerCase()
    return { condition: { kind: 'host', argument, host }, wanted: `a URL on ${host}` }
  }
  const words = plainWords(when.command)
  const condition: Condition = { kind: 'command', argument, command: words ? quoted(words) : when.command }
  return { condition, wanted: `one plain command that starts with ${when.command}` }
}

/** A slip here would grant more than the person meant, so whatever does not fit the call is refused. */
export function conditionsFrom(answer: Pick<Answer, 'limit' | 'inside' | 'when'>, call: CallToCheck): Condition[] {
  const { limit = [], inside = [], when = [] } = answer
  const { args, place } = call
  const named = [...limit, ...[...inside, ...when].map(({ argument }) => argument)]
  const missing = named.find((name) => !Object.hasOwn(args, name))
  if (missing !== undefined) throw new Failure('invalid', `This call has no argument "${missing}".`)
  const meets = matcherFor(call)
  const values = [...new Set(limit)].map((argument): Condition => ({ kind: 'equals', argument, value: args[argument] }))
  const folders = inside.map(({ argument, folder: stated }): Condition => {
    const full = place ? withHome(stated, place.home) : stated
    const folder = isAbsolute(full) && realLocation(full)
    const condition = folder && ({ kind: 'inside', argument, folder } as const)
    if (condition && (liesInside(folder, args[argument], place) || meets([condition]))) return condition
    throw refusal(argument, `"${argument}" of this call is not a path inside ${stated}.`)
  })
  const parsed = when.map(conditionOf)
  for (const { condition, wanted } of parsed) {
    const alike = parsed.map((each) => each.condition).filter(({ kind }) => kind === condition.kind)
    if (meets([...values, ...alike])) continue
    throw refusal(
      condition.argument,
      `"${condition.argument}" of this call, or another argument like it, is not ${wanted}.`,
    )
  }
  return [...values, ...folders, ...parsed.map(({ condition }) => condition)]
}
