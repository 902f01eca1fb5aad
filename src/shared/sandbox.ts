// What a confined local server is given, beyond the system's programs, its own code and its private home.
import { z } from 'zod'
import type { Sharing } from './connection.ts'

export const Sandbox = z.object({
  /** Whole paths of folders, or of single files, that it may read. */
  read: z.array(z.string()).default([]),
  /** Those that it may read and change. */
  write: z.array(z.string()).default([]),
  /** With `hosts`, it reaches the accepted hosts, and a new one asks. */
  network: z.enum(['none', 'hosts', 'any']).default('hosts'),
  /** Each is spelt as `hostEntryOf` gives it. */
  hosts: z.array(z.string()).default([]),
})
export type Sandbox = z.infer<typeof Sandbox>

/** Something that a sandbox kept from its server. `target` is as it would stand in `hosts`, `read` or `write`. */
export const BlockedAccess = z.object({
  kind: z.enum(['host', 'read', 'write']),
  target: z.string(),
  count: z.number(),
  at: z.number(),
  /** False for what no setting opens, such as Patchbay's own port and data. */
  canAllow: z.boolean(),
})
export type BlockedAccess = z.infer<typeof BlockedAccess>

export const BLOCKED_WORDS = { host: 'reaching', read: 'reading', write: 'writing to' }

/** A server may change its own working folder, unless the sandbox lists that one as read-only. */
export function withWorkingFolder(sandbox: Sandbox, folder: string | undefined): Sandbox {
  const isListed = folder === undefined || [...sandbox.read, ...sandbox.write].includes(folder)
  return isListed ? sandbox : { ...sandbox, write: [...sandbox.write, folder] }
}

export const NETWORK_WORDS = { none: 'None', hosts: 'Accepted hosts. A new one asks.', any: 'Any host, without asking' }

/** A sandbox in words, for prompts, reviews and the terminal. */
export function sandboxLines(
  { read, write, network, hosts }: Sandbox,
  sharing: Sharing = 'shared',
): { label: string; value: string }[] {
  return [
    ...read.map((value) => ({ label: 'Reads', value })),
    ...write.map((value) => ({ label: 'Reads and writes', value })),
    ...(sharing === 'shared' ? [] : [{ label: 'Reads and writes', value: 'The project that it works in' }]),
    { label: 'Network', value: NETWORK_WORDS[network] },
    ...(network === 'hosts' ? hosts : []).map((value) => ({ label: 'Host', value })),
  ]
}

export const NEW_SANDBOX: Sandbox = { read: [], write: [], network: 'hosts', hosts: [] }

/** One step, so that it never undoes what a prompt or another step changed in the meantime. */
export const SandboxEdit = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['read', 'write', 'host', 'remove-path', 'remove-host']), target: z.string() }),
  z.object({ kind: z.literal('network'), network: Sandbox.shape.network.unwrap() }),
])
export type SandboxEdit = z.infer<typeof SandboxEdit>

export function withEdit(sandbox: Sandbox, edit: SandboxEdit): Sandbox {
  if (edit.kind === 'network') return { ...sandbox, network: edit.network }
  const { kind, target } = edit
  const without = (list: string[]) => list.filter((each) => each !== target)
  if (kind === 'remove-host') return { ...sandbox, hosts: without(sandbox.hosts) }
  // Allowing one host must not bring back those that were accepted before the network was taken away.
  if (kind === 'host' && sandbox.network === 'none') return { ...sandbox, network: 'hosts', hosts: [target] }
  if (kind === 'host') return { ...sandbox, hosts: [...sandbox.hosts, target] }
  const others = { ...sandbox, read: without(sandbox.read), write: without(sandbox.write) }
  return kind === 'remove-path' ? others : { ...others, [kind]: [...others[kind], target] }
}

export const NO_CONTAINERS =
  'A container is started by Docker or Podman, outside any sandbox of Patchbay’s, and a sandbox keeps them out of ' +
  'reach. The container’s own options decide what it sees.'

export function isContainerEngine(command: string): boolean {
  return /(?:^|[/\\])(?:docker|podman|nerdctl|finch)(?:\.exe)?$/i.test(command)
}
