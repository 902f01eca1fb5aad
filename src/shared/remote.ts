// An agent that runs elsewhere: on an SSH host, in a container or in WSL. And the steps that connect it.
import { z } from 'zod'

/** It goes into a command, so it holds nothing that any shell would read, and cannot pass for an option. */
const SshHost = z
  .string()
  .max(300)
  .regex(/^(ssh:\/\/)?\w[\w.@:-]*$/, 'Give the host as you would to ssh: a name from its config, or user@host.')

const PORT_RANGE = 'The port on that host is a number from 1024 to 65535.'
const FarPort = z.int(PORT_RANGE).min(1024, PORT_RANGE).max(65_535, PORT_RANGE)

/** A folder on this computer. The paths that such an agent states are not, so all its runs count as working here. */
const project = z.string().optional()

const Ssh = z.object({ kind: z.literal('ssh'), host: SshHost, port: FarPort, project })
const Container = z.object({ kind: z.literal('container'), project })
const Wsl = z.object({ kind: z.literal('wsl'), project })

export const Remote = z.discriminatedUnion('kind', [Ssh, Container, Wsl])
export type Remote = z.infer<typeof Remote>

export const RemoteDraft = z.discriminatedUnion('kind', [Ssh.partial({ port: true }), Container, Wsl])
export type RemoteDraft = z.infer<typeof RemoteDraft>

/** Stands in a step where the token goes. Patchbay knows a token only at the moment that it makes it. */
export const TOKEN_PLACE = '<token>'

export const RemoteWay = z.object({
  id: z.string(),
  title: z.string(),
  about: z.string(),
  /** Empty where `about` says why this way cannot be used now. */
  steps: z.array(z.object({ kind: z.enum(['command', 'devcontainer', 'config']), says: z.string(), text: z.string() })),
})
export type RemoteWay = z.infer<typeof RemoteWay>

export function placeOf(remote: RemoteDraft): string {
  if (remote.kind === 'ssh') return `On ${remote.host}, over SSH`
  return remote.kind === 'container' ? 'In a container' : 'In WSL'
}
