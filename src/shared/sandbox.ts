// What a confined local server is given, beyond the system's programs, its own code and its private home.
import { z } from 'zod'

export const Sandbox = z.object({
  /** Whole paths of folders that it may read. */
  read: z.array(z.string()).default([]),
  /** Whole paths of folders that it may read and change. */
  write: z.array(z.string()).default([]),
  /** With `hosts`, it reaches the accepted hosts, and a new one asks. */
  network: z.enum(['none', 'hosts', 'any']).default('hosts'),
  /** Each is `host` or `host:port`. */
  hosts: z.array(z.string()).default([]),
})
export type Sandbox = z.infer<typeof Sandbox>
