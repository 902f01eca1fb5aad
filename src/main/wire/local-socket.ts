// The engine's local socket: how a bridge opens it, and how to reach only one that belongs to this user.
import { once } from 'node:events'
import { lstatSync } from 'node:fs'
import { connect, type OnReadOpts, type Socket } from 'node:net'
import { dirname } from 'node:path'
import type { Places } from '../places.ts'
import type { Reason } from './json-rpc.ts'
import { connectToPipe } from './pipe.ts'

export const SOCKET_VERSION = 1

/** A bridge's first line. JSON-RPC follows, a message a line. */
export interface BridgeHello {
  kind: 'bridge'
  version: number
  agent: string
  connection: string | null
  folder: string | null
  /** The id of the process that started the bridge. Older bridges leave it out. */
  parent?: number | undefined
  /** Needed only of a remote agent, such as one in WSL. */
  token?: string | undefined
}

/** The gateway's own lines to a bridge. They start with `{"kind"`, and no JSON-RPC line from the gateway does. */
export type BridgeNotice = { kind: 'attached' } | ({ kind: 'refused' } & Reason) | { kind: 'ended' }

/** Cline gives a server three seconds to answer its handshake. The others give it about thirty. */
export function waitsForHandshake(agent: string): boolean {
  return agent !== 'cline'
}

/** Exists from a bridge's launch of the app until the engine listens. */
export function launchMarkerOf(places: Places): string {
  return `${places.desktop}.launching`
}

/** A long data folder puts its socket in /tmp, where another user could have made that folder first. */
export function checkSocketFolder(places: Places): void {
  const folder = dirname(places.socket)
  if (folder === places.folder) return
  const found = lstatSync(folder)
  if (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0) return
  throw new Error(`${folder} is not a folder that only you can open. Remove it, then start Patchbay again.`)
}

/** Null when no engine listens. The caller handles the socket's errors from here on. */
export async function connectToEngine(places: Places, onread?: OnReadOpts): Promise<Socket | null> {
  try {
    if (places.pipe) return await connectToPipe(places.pipe, onread)
    checkSocketFolder(places)
    const socket = connect({ path: places.socket, onread })
    await once(socket, 'connect')
    return socket
  } catch (error) {
    if (error instanceof Error && 'code' in error && (error.code === 'ENOENT' || error.code === 'ECONNREFUSED')) {
      return null
    }
    throw error
  }
}

/** Starts the id of a request that the bridge repeats for its agent. The answer is not for the agent. */
export const REPLAY_PREFIX = 'patchbay/replay/'
