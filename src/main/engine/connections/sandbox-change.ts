// Compares two sandboxes, and changes that of a saved connection with a word in the trace.
import { isDeepStrictEqual } from 'node:util'
import { Failure } from '#shared/errors.ts'
import { coversHost } from '#shared/sandbox-hosts.ts'
import { NETWORK_WORDS, type Sandbox, sandboxLines } from '#shared/sandbox.ts'
import type { Connection } from '../storage/records.ts'
import type { Settings } from '../storage/settings.ts'
import type { Trace } from '../storage/trace/trace.ts'
import { findConnection } from './names.ts'
import { checkedSandbox, isWithin, ONLY_COMMANDS, realFolder, type Surroundings } from './sandbox-check.ts'

interface Line {
  label: string
  value: string
}

function networkGains(before: Sandbox, after: Sandbox): Line[] {
  if (before.network === 'any' || after.network === 'none') return []
  if (after.network === 'any') return [{ label: 'Network', value: NETWORK_WORDS.any }]
  const had = before.network === 'hosts' ? before.hosts : []
  return [
    ...(before.network === 'none' ? [{ label: 'Network', value: NETWORK_WORDS.hosts }] : []),
    ...after.hosts.flatMap((value) => (had.some((entry) => coversHost(entry, value)) ? [] : { label: 'Host', value })),
  ]
}

/** The innermost folder decides. Links are followed, since the server may have put one inside a folder that it has. */
function rightTo(path: string, sandbox: Sandbox): 'read' | 'write' | undefined {
  const around = (['read', 'write'] as const)
    .flatMap((right) => sandbox[right].map((folder) => ({ right, folder: realFolder(folder) })))
    .filter(({ folder }) => isWithin(folder, realFolder(path)))
  return around.toSorted((a, b) => a.folder.length - b.folder.length).at(-1)?.right
}

/** What a server can reach with `after` and could not with `before`. No sandbox reaches everything. */
export function gainsOf(before: Sandbox | undefined, after: Sandbox | undefined): Line[] {
  if (!before) return []
  if (!after) return [{ label: 'Sandbox', value: 'Off. The server can reach all that you can.' }]
  const line = (label: string) => (path: string) => {
    const real = realFolder(path)
    return { label, value: real === path ? path : `${path}, which leads to ${real}` }
  }
  const read = after.read.filter((path) => !rightTo(path, before))
  const written = [...new Set([...after.write, ...before.read])].filter(
    (path) => rightTo(path, after) === 'write' && rightTo(path, before) !== 'write',
  )
  return [...read.map(line('Reads')), ...written.map(line('Reads and writes')), ...networkGains(before, after)]
}

/** Says nothing if the sandbox is as it was. */
export function noteSandbox(trace: Trace, connection: Connection, before: Sandbox | undefined): void {
  const { name, sandbox } = connection
  if (isDeepStrictEqual(before, sandbox)) return
  const did = sandbox ? (before ? 'Changed' : 'Switched on') : 'Switched off'
  const detail = sandbox && { detail: sandboxLines(sandbox) }
  trace.note({ kind: 'settings', summary: `${did} the sandbox of ${name}`, connection, ...detail })
}

/** Checks `wanted` and saves it. Null switches the sandbox off. */
export function setSandbox(
  { host, settings, trace }: { host: Surroundings; settings: Settings; trace: Trace },
  id: string,
  wanted: Sandbox | null,
): Sandbox | undefined {
  const connection = findConnection(settings.current.connections, id)
  if (wanted && connection.transport.kind !== 'stdio') throw new Failure('invalid', ONLY_COMMANDS)
  const sandbox = wanted ? checkedSandbox(wanted, host, connection.sandbox) : undefined
  if (isDeepStrictEqual(sandbox, connection.sandbox)) return sandbox
  settings.change((data) => {
    const stored = data.connections.find((other) => other.id === connection.id)
    if (stored) stored.sandbox = sandbox
  })
  noteSandbox(trace, { ...connection, sandbox }, connection.sandbox)
  return sandbox
}
