// Commands about an agent's token, and the steps that connect an agent that runs elsewhere.
import { z } from 'zod'
import { RemoteWay } from '#shared/remote.ts'
import type { Engine } from '../engine.ts'
import { command } from './command.ts'

const ById = z.object({ id: z.string() })

/** An engine that was opened for one command does not listen, and the next one will on the port of its settings. */
export function waysOf(engine: Engine, id: string): RemoteWay[] | undefined {
  if (!engine.agents.find(id).remote) return undefined
  const { gateway, preferences } = engine.state()
  const planned = gateway.problem === null ? preferences.gatewayPort : 0
  const url = gateway.url ?? (planned === 0 ? null : `http://127.0.0.1:${planned}/mcp`)
  return engine.actions['agents.remoteWays']({ id, url })
}

export const WithToken = z.object({ id: z.string(), token: z.string(), ways: z.array(RemoteWay).optional() })

export const remoteCommands = {
  'agent.setup': command(ById, z.object({ ways: z.array(RemoteWay).optional() }), (engine, { id }) => ({
    run: () => ({ ways: waysOf(engine, id) }),
  })),

  'agent.newToken': command(ById, WithToken, (engine, { id }) => ({
    consent: {
      summary: 'Replace an agent’s token, and print the new one',
      details: [{ label: 'Agent', value: engine.agents.find(id).id }],
    },
    run: () => ({ ...engine.actions['agents.newToken']({ id }), ways: waysOf(engine, id) }),
  })),
}
