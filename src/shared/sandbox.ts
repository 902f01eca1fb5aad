// What a confined local server is given, beyond the system's programs, its own code and its private home.
import { z } from 'zod'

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

export const NETWORK_WORDS = { none: 'None', hosts: 'Accepted hosts. A new one asks.', any: 'Any host, without asking' }

/** A sandbox in words, for prompts, reviews and the terminal. */
export function sandboxLines({ read, write, network, hosts }: Sandbox): { label: string; value: string }[] {
  return [
    ...read.map((value) => ({ label: 'Reads', value })),
    ...write.map((value) => ({ label: 'Reads and writes', value })),
    { label: 'Network', value: NETWORK_WORDS[network] },
    ...(network === 'hosts' ? hosts : []).map((value) => ({ label: 'Host', value })),
  ]
}
