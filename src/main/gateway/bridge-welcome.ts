// Turns a bridge's first line into an agent and a run, or tells the bridge why not.
import type { Socket } from 'node:net'
import { z } from 'zod'
import { messageOf, Refusal } from '#shared/errors.ts'
import { type BridgeHello, SOCKET_VERSION } from '../wire/local-socket.ts'
import { Attachment, noSuchConnection, type Served, endpointSlug } from './attachment.ts'
import { BridgeSession, tell } from './bridge-session.ts'

const Hello: z.ZodType<BridgeHello> = z.object({
  kind: z.literal('bridge'),
  version: z.literal(SOCKET_VERSION),
  agent: z.string(),
  connection: z.string().nullable(),
  folder: z.string().nullable(),
  parent: z.number().optional(),
  token: z.string().optional(),
})

function attachBridge(served: Served, socket: Socket, firstLine: unknown): void {
  const { engine } = served
  const hello = Hello.safeParse(firstLine).data
  if (!hello) {
    throw new Refusal(
      'unavailable',
      'This bridge and the running Patchbay differ in version. Ask the person to restart both.',
    )
  }
  const { agent, folder, connection } = hello
  // On Windows each bridge's parent is a cmd.exe of its own, so an agent's bridges in one folder count as having one.
  const parent = process.platform === 'win32' ? 0 : hello.parent
  const bridges = engine.runs.list().filter((run) => run.agent === agent && run.via === 'bridge').length
  if (bridges >= engine.limits.bridgesPerAgent) {
    throw new Refusal('rate_limited', `This agent already has ${bridges} bridges open. Close one, then try again.`)
  }
  const only = connection === null ? null : endpointSlug(engine, connection)
  if (only === undefined) throw new Refusal('not_allowed', noSuchConnection(String(connection)))
  const run = engine.runs.start({ agent, folder, via: 'bridge', endpoint: only, parent, token: hello.token })
  new BridgeSession(socket, new Attachment(served, run)).start()
}

export function welcomeBridge(served: Served, socket: Socket, firstLine: unknown): void {
  try {
    attachBridge(served, socket, firstLine)
  } catch (error) {
    if (!(error instanceof Refusal)) served.engine.log.error('A bridge could not attach.', error)
    const code = error instanceof Refusal ? error.code : 'unavailable'
    tell(socket, { kind: 'refused', code, message: messageOf(error) })
    socket.destroySoon()
  }
}
