// Finds the few standing approvals that might cover a call, so that a call costs the same however many there are.
import { dirname } from 'node:path'
import type { Condition } from '#shared/approval.ts'
import { realFolder } from '../agents/projects.ts'
import type { Run } from '../agents/run.ts'
import { fingerprint } from '../safety/fingerprint.ts'
import type { StandingApproval } from '../storage/records.ts'
import type { ToolEntry } from '../tools/tool-table.ts'
import { readingOf } from './arguments/reading.ts'
import { quoted } from './arguments/shell.ts'
import { readUrl } from './arguments/url.ts'
import type { CallToCheck } from './conditions.ts'
import { DiskWalk } from '../../system/disk-walk.ts'
import { locationsOf } from './paths.ts'

/** Commands that differ only after so many words share a key. */
const KEY_WORDS = 12

export interface Granted {
  approval: StandingApproval
  /** Set when it ends with that run. */
  run?: Run
  /** Null when they cannot be read. Such an approval covers nothing. */
  conditions: Condition[] | null
}

interface Lookup extends CallToCheck {
  run: Run
  tool: ToolEntry
}

/** What tells approvals of one tool apart: `key` is an approval's own, and `keysOf` gives those that a call could meet. */
interface Selector {
  name: string
  key: string
  keysOf: (call: Lookup) => string[]
}

type Shelf = Map<string, { keysOf: Selector['keysOf']; byKey: Map<string, Granted[]> }>

function withAncestors(path: string): string[] {
  const paths = [path]
  for (let last = path; dirname(last) !== last; last = dirname(last)) paths.push(dirname(last))
  return paths
}

/** A condition holds every text of its argument, so the first is enough to find it by. */
function firstTexts({ definition, args }: Lookup, argument: string, kind: 'path' | 'url' | 'command'): string[] {
  const found = readingOf(definition, args).found[kind].find((each) => each.argument === argument)
  return [...new Set([found?.text, [args[argument]].flat()[0]])].filter((text) => typeof text === 'string')
}

function folderKeys(call: Lookup, argument: string): string[] {
  const locate = (text: string) => locationsOf(text, call.place, new DiskWalk())?.[0] ?? []
  return firstTexts(call, argument, 'path').flatMap(locate).flatMap(withAncestors)
}

function hostKeys(call: Lookup, argument: string): string[] {
  const urls = firstTexts(call, argument, 'url').flatMap((text) => readUrl(text) ?? [])
  return urls.flatMap(({ hostname, port }) => [hostname, `${hostname}:${port}`])
}

function commandKeys(call: Lookup, argument: string): string[] {
  return firstTexts(call, argument, 'command').flatMap((text) => {
    const words = quoted(readingOf(call.definition, call.args).wordsOf(text) ?? []).split(' ', KEY_WORDS)
    return words.map((_word, index) => words.slice(0, index + 1).join(' '))
  })
}

function selectorOf({ project }: StandingApproval, conditions: Condition[]): Selector {
  const values = conditions.filter((condition) => condition.kind === 'equals')
  if (values.length > 0) {
    return {
      name: JSON.stringify(values.map(({ argument }) => argument)),
      key: fingerprint(values.map(({ value }) => value)),
      keysOf: (call) => [fingerprint(values.map(({ argument }) => call.args[argument]))],
    }
  }
  for (const each of conditions) {
    const by = (key: string, keys: typeof hostKeys): Selector => {
      return { name: `${each.kind} ${each.argument}`, key, keysOf: (call) => keys(call, each.argument) }
    }
    if (each.kind === 'inside') return by(each.folder, folderKeys)
    if (each.kind === 'host') return by(each.host, hostKeys)
    if (each.kind === 'command') return by(each.command.split(' ', KEY_WORDS).join(' '), commandKeys)
  }
  if (project === undefined) return { name: 'any', key: '', keysOf: () => [''] }
  const keysOf = ({ run }: Lookup) => (run.project === null ? [] : withAncestors(realFolder(run.project)))
  return { name: 'project', key: realFolder(project), keysOf }
}

/** `covered` is a definition's hash, the id of the connection that a flow comes from, or null for every tool. */
const shelfKey = (connectionId: string, covered: string | null, holder: string | null) =>
  `${connectionId} ${covered} ${holder === null ? '*' : holder}`

export class ApprovalIndex {
  readonly #shelves = new Map<string, Shelf>()

  constructor(all: Iterable<Granted>) {
    for (const granted of all) {
      const { approval, run, conditions } = granted
      if (!conditions) continue
      const place = shelfKey(approval.connectionId, approval.flowFrom ?? approval.definition, run?.id ?? approval.agent)
      const shelf: Shelf = this.#shelves.get(place) ?? new Map()
      const { name, key, keysOf } = selectorOf(approval, conditions)
      const group = shelf.get(name) ?? { keysOf, byKey: new Map<string, Granted[]>() }
      group.byKey.set(key, [...(group.byKey.get(key) ?? []), granted])
      this.#shelves.set(place, shelf.set(name, group))
    }
  }

  *flows(run: Run, fromId: string, toId: string): Generator<Granted> {
    for (const holder of [run.agent, run.id, null]) {
      for (const { byKey } of this.#shelves.get(shelfKey(toId, fromId, holder))?.values() ?? []) {
        for (const granted of byKey.values()) yield* granted
      }
    }
  }

  /** Those of the call's own tool come first. The caller checks each in full. */
  *candidates(call: Lookup): Generator<Granted> {
    const { run, tool } = call
    for (const definition of [tool.hash, null]) {
      for (const holder of [run.agent, run.id, null]) {
        const shelf = this.#shelves.get(shelfKey(tool.connection.id, definition, holder))
        for (const { keysOf, byKey } of shelf?.values() ?? []) {
          for (const key of keysOf(call)) yield* byKey.get(key) ?? []
        }
      }
    }
  }
}
