// Opens the engine to agents: the local socket for bridges and commands, a socket for remote agents, and HTTP on loopback.
import { setImmediate } from 'node:timers/promises'
import { Failure, messageOf } from '#shared/errors.ts'
import type { GatewayState } from '#shared/state.ts'
import { serveCommand } from '../engine/consent/serve-command.ts'
import type { Engine } from '../engine/engine.ts'
import { welcomeBridge } from './bridge-welcome.ts'
import { Broker } from './broker/broker.ts'
import { Listener } from './http/listener.ts'
import { Router } from './http/router.ts'
import { listenForCommands } from './local-socket.ts'
import { Outlets } from './outlets.ts'
import { RemoteSocket } from './remote-socket.ts'

const SHUTTING_DOWN = 'Patchbay is shutting down. Ask the person to open it again.'

export interface Gateway {
  /** Null while HTTP is off or its port is taken. */
  readonly url: string | null
  close(): Promise<void>
}

/** Without `port`, it follows the preference as that changes. */
export async function startGateway(engine: Engine, options: { port?: number; http?: boolean }): Promise<Gateway> {
  const served = { engine, broker: new Broker(engine), outlets: new Outlets(engine.limits) }
  const local = await listenForCommands(
    engine,
    (socket) => void serveCommand(engine, socket),
    (socket, firstLine) => welcomeBridge(served, socket, firstLine),
  ).catch(async (error: unknown) => {
    await served.broker.close()
    throw new Failure('failed', `The local socket could not be opened: ${messageOf(error)}`, { cause: error })
  })

  let state: GatewayState = { url: null, problem: null }
  const router = new Router(served)
  const listener = new Listener(router, (next) => {
    if (next.url === state.url && next.problem === state.problem) return
    state = next
    engine.setGateway(state)
  })
  const remote = new RemoteSocket(served)
  const wantedPort = () =>
    options.http === false ? null : (options.port ?? engine.settings.current.preferences.gatewayPort)
  let port = wantedPort()
  const stopFollowing = engine.settings.changed.on(() => {
    if (wantedPort() !== port) void listener.moveTo((port = wantedPort()))
    void remote.follow()
  })
  await Promise.all([listener.moveTo(port), remote.follow()])

  let closing: Promise<void> | undefined
  async function close(): Promise<void> {
    stopFollowing()
    // An agent whose stream just breaks would wait for its own time limit, so open calls are answered first.
    for (const run of engine.runs.list()) if (run.via === 'http') run.close(SHUTTING_DOWN)
    await setImmediate()
    await Promise.all([remote.close(), local.close(), listener.moveTo(null)])
    router.close()
    await served.broker.close()
  }

  return {
    get url() {
      return state.url
    },
    close: () => (closing ??= close()),
  }
}
