// The ports that this process serves agents and sign-ins on, which no sandboxed server may reach.
import type { Server } from 'node:net'

const servers = new Set<Server>()

export function markAsOwn<Listening extends Server>(server: Listening): Listening {
  return server.once('listening', () => servers.add(server)).once('close', () => servers.delete(server))
}

export function isOwnPort(port: number): boolean {
  return servers.values().some((server) => {
    const address = server.address()
    return typeof address === 'object' && address?.port === port
  })
}
