// What the person is told about a sandbox before it is theirs: what a server seems to need, and what is risky to give.
import { statSync } from 'node:fs'
import { basename, isAbsolute, join, relative } from 'node:path'
import type { DraftTransport } from '#shared/connection-draft.ts'
import { hostEntryOf } from '#shared/sandbox-hosts.ts'
import { isContainerEngine, NEW_SANDBOX, type Sandbox } from '#shared/sandbox.ts'
import { mayLookAt } from '../../system/disk-walk.ts'
import { tidyPath } from './draft-check.ts'
import { isWithin, pathProblem, realFolder, type Surroundings } from './sandbox-check.ts'

/** Under the home folder. */
const KEY_PLACES = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.netrc',
  '.npmrc',
  '.git-credentials',
  '.mozilla',
  '.config/gcloud',
  '.config/gh',
  '.config/google-chrome',
  '.config/chromium',
  '.local/share/keyrings',
  'Library/Keychains',
  'Library/Cookies',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/Firefox',
]

/** A sandbox sees these anyway. */
const PROGRAMS = /^\/(?:usr|bin|sbin|lib\w*|etc|opt|System)(?:\/|$)|\.(?:[cm]?[jt]s|py|rb|sh|jar)$/

function warningFor(path: string, isWritable: boolean, { home }: Surroundings): string | null {
  const [real, own] = [realFolder(path), realFolder(home)]
  const leaves = 'leave the sandbox by changing a file that another program runs'
  if (isWithin(real, own))
    return `"${path}" holds your whole home folder. The server can read your keys and cookies${isWritable ? `, and ${leaves}` : ''}.`
  if (KEY_PLACES.map((place) => realFolder(join(own, place))).some((at) => isWithin(real, at) || isWithin(at, real)))
    return `"${path}" is a place for keys or cookies, which the server can then use as you.`
  const isSettings = isWithin(own, real) && /^(?:\.|Library(?:\/|$)|bin$)/.test(relative(own, real))
  return isWritable && isSettings ? `"${path}" belongs to other programs. The server may be able to ${leaves}.` : null
}

export function sandboxWarnings({ read, write }: Sandbox, around: Surroundings): string[] {
  return [...read, ...write].flatMap((path) => warningFor(path, write.includes(path), around) ?? [])
}

/** The folders that these arguments or values name, to read and write, and the files, to read. */
function pathsNamedIn(words: string[], around: Surroundings): Pick<Sandbox, 'read' | 'write'> {
  const named = words.map((word) => tidyPath(word.replace(/^--?[\w-]+=/, ''), around.home))
  const paths = [...new Set(named)].filter(
    (path) => isAbsolute(path) && !PROGRAMS.test(path) && mayLookAt(path) && !pathProblem(path, around),
  )
  const write = paths.filter((path) => statSync(path).isDirectory())
  return { read: paths.filter((path) => !write.includes(path)), write }
}

/** The host that a package runner is told to fetch from. */
function packageHostsOf({ command, args }: { command: string; args: string[] }): string[] {
  if (!/^(npx|uvx|dnx)$/.test(basename(command))) return []
  const source = args.map((word) => /^--(?:registry|default-index|source)=(.+)/.exec(word)?.[1]).find(Boolean)
  return source ? [hostEntryOf(source) ?? []].flat() : []
}

/**
 * A sandbox with what the server seems to need, unless it can have none.
 * Without `words`, paths are looked for in all of its arguments and variables.
 */
export function sandboxOffer(
  { transport }: { transport: DraftTransport },
  around: Surroundings,
  words?: string[],
): Sandbox | undefined {
  if (transport.kind !== 'stdio' || isContainerEngine(transport.command)) return undefined
  const values = transport.env.flatMap(({ value, plain }) => (plain === false ? [] : (value ?? [])))
  return {
    ...NEW_SANDBOX,
    ...pathsNamedIn(words ?? [...transport.args, ...values], around),
    hosts: packageHostsOf(transport),
  }
}
