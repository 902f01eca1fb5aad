// Commands about agents, switches and tool modes. Each knows whether it would widen access.
import { z } from 'zod'
import { agentSwitchesIn } from '#shared/access.ts'
import { AgentId, ClientId, Switch, ToolOffer, ToolSwitch } from '#shared/agent.ts'
import { Failure } from '#shared/errors.ts'
import { placeOf, Remote, RemoteDraft } from '#shared/remote.ts'
import { ToolMode, ToolView } from '#shared/tool.ts'
import { mayLookAt } from '../../system/disk-walk.ts'
import { CLIENTS } from '../clients/table.ts'
import { isToolOffFor } from '../agents/own-entries.ts'
import { projectPath } from '../agents/projects.ts'
import type { Engine } from '../engine.ts'
import { checkToolSwitch } from '../policy/tool-switches.ts'
import type { Connection } from '../storage/records.ts'
import { command } from './command.ts'
import { waysOf, WithToken } from './remote.ts'

const SWITCH_WIDTH: Record<Switch, number> = { off: 0, inherit: 1, on: 2 }
const MODE_WIDTH: Record<ToolMode, number> = { off: 0, 'always-ask': 1, ask: 2, allow: 3, read: 4 }

const MODE_SENTENCES: Record<ToolMode, string> = {
  read: 'Let tools run without asking',
  allow: 'Let tools make changes without asking',
  ask: 'Let tools run after a prompt or under a standing approval',
  'always-ask': 'Let tools run after a prompt',
  off: 'Switch tools off',
}

const Done = z.object({})
const ById = z.object({ id: z.string() })

function positionNow({ settings, agents }: Engine, connection: Connection, agent?: string, path?: string): Switch {
  const own = agent === undefined ? undefined : agents.find(agent).switches
  if (path === undefined) return own ? (own[connection.id] ?? 'inherit') : connection.everyone ? 'on' : 'off'
  const project = settings.current.projects.find((each) => each.path === path)
  const switches = agent === undefined ? project?.switches : project && agentSwitchesIn(project, agent)
  return switches?.[connection.id] ?? 'inherit'
}

/** Whose off wins over an on for this project, if anybody's does. */
function offAbove(engine: Engine, connection: Connection, agent: string | undefined, project: string): string | null {
  const around = engine.access.nesting.around(project).map(({ path }) => path)
  const holders = [undefined, ...around].flatMap((path) => [
    { agent: undefined, path },
    { agent, path },
  ])
  const off = holders.find(
    (each) => (each.agent ?? each.path) && positionNow(engine, connection, each.agent, each.path) === 'off',
  )
  return off ? [off.agent, off.path].filter(Boolean).join(' in ') : null
}

export const policyCommands = {
  'agent.add': command(
    z.object({ id: AgentId, tools: ToolOffer, readOnly: z.boolean(), remote: RemoteDraft.optional() }),
    WithToken,
    (engine, input) => {
      engine.agents.checkFree(input.id)
      const client = ClientId.safeParse(input.id).data
      const remote = input.remote && engine.agents.remoteFrom(input.id, input.remote)
      return {
        consent: {
          summary: `Add ${input.readOnly ? 'a read-only' : 'an'} agent, which can use every connection that is on for everyone`,
          details: [
            { label: 'Agent', value: input.id },
            ...(remote ? [{ label: 'Runs', value: placeOf(remote) }] : []),
            ...(remote?.project ? [{ label: 'Project', value: remote.project }] : []),
          ],
        },
        run: () => {
          const name = client ? CLIENTS[client].name : input.id
          return { ...engine.actions['agents.add']({ ...input, remote, client, name }), ways: waysOf(engine, input.id) }
        },
      }
    },
  ),

  'agent.remove': command(ById, Done, (engine, input) => ({
    run: () => {
      engine.actions['agents.remove'](input)
      return {}
    },
  })),

  'agent.list': command(
    z.object({}),
    z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        tools: ToolOffer,
        readOnly: z.boolean(),
        paused: z.boolean(),
        runs: z.number(),
        remote: Remote.optional(),
      }),
    ),
    (engine) => ({
      run: () =>
        engine.settings.current.agents.map(({ id, name, tools, readOnly, paused, remote }) => {
          const runs = new Set(engine.runs.list().flatMap(({ agent, session }) => (agent === id ? session : []))).size
          return { id, name, tools, readOnly, paused, runs, remote }
        }),
    }),
  ),

  access: command(
    z.object({ name: z.string(), to: Switch, agent: z.string().optional(), project: z.string().optional() }),
    z.object({ overruledBy: z.string().nullable() }),
    (engine, { name, to, agent, project: stated }) => {
      const connection = engine.connections.find(name)
      const [{ projects }, { home }] = [engine.settings.current, engine.host]
      // A project opens its network share to Patchbay for good, so even an `off` there needs the person first.
      const opensShare = stated !== undefined && !mayLookAt(stated, [home, ...projects.map(({ path }) => path)])
      const project = stated === undefined || opensShare ? stated : projectPath(stated, projects, home)
      const from = positionNow(engine, connection, agent, project)
      const consent = {
        summary: `Switch a connection to "${to}"`,
        details: [
          { label: 'Connection', value: connection.name },
          { label: 'For', value: [agent, project].filter(Boolean).join(' in ') || 'Every agent' },
        ],
      }
      return {
        consent: opensShare || SWITCH_WIDTH[to] > SWITCH_WIDTH[from] ? consent : undefined,
        run: () => {
          // Setting what is set already could undo a change that came in between.
          if (opensShare || to !== from)
            engine.actions['access.set']({ connectionId: connection.id, to, agent, project })
          return { overruledBy: to === 'on' && project ? offAbove(engine, connection, agent, project) : null }
        },
      }
    },
  ),

  tool: command(
    z.object({ name: z.string(), tool: z.string(), mode: ToolMode }),
    z.object({ count: z.number() }),
    (engine, { name, tool, mode }) => {
      const connection = engine.connections.find(name)
      if (tool !== '*') engine.catalog.checkTools(connection, [tool])
      const tableNow = () => engine.catalog.tableOf(engine.connections.find(connection.id)).tools
      const chosen = [...tableNow().values()].filter(({ definition, state }) =>
        tool === '*' ? state === 'pinned' || state === 'unusable' : definition.name === tool,
      )
      if (chosen.length === 0) throw new Failure('not_found', `None of ${connection.name}’s tools is pinned yet.`)
      const widened = chosen.filter((entry) => MODE_WIDTH[mode] > MODE_WIDTH[entry.mode])
      const details = [
        { label: 'Connection', value: connection.name },
        { label: 'Tools', value: widened.map(({ definition }) => definition.name).join(', ') },
      ]
      return {
        consent: widened.length > 0 ? { summary: MODE_SENTENCES[mode], details } : undefined,
        run: () => {
          const now = tableNow()
          if (chosen.some(({ definition, hash }) => now.get(definition.name)?.hash !== hash)) {
            throw new Failure(
              'conflict',
              'A tool changed while this waited, so nothing was set. Run the command again.',
            )
          }
          const tools = chosen.map(({ definition }) => definition.name)
          engine.actions['tools.setMode']({ connectionId: connection.id, tools, mode })
          return { count: tools.length }
        },
      }
    },
  ),

  'tool.switch': command(
    z.object({ name: z.string(), tool: z.string(), to: ToolSwitch, agent: z.string() }),
    Done,
    (engine, { name, tool: stated, to, agent: id }) => {
      const connection = engine.connections.find(name)
      const position = { agent: id, tool: stated === '*' ? undefined : stated, to }
      checkToolSwitch(engine, connection, position)
      const agent = engine.agents.find(id)
      const widens =
        to === 'inherit' &&
        (stated === '*'
          ? agent.toolSwitches?.[connection.id] !== undefined
          : isToolOffFor(agent, connection.id, stated))
      const details = [
        { label: 'Connection', value: connection.name },
        { label: 'Tools', value: position.tool ?? 'All that are off for it' },
        { label: 'For', value: id },
      ]
      return {
        consent: widens ? { summary: 'Give an agent tools that are switched off for it', details } : undefined,
        run: () => {
          // Without consent, `inherit` must not undo an off that came in between.
          if (to === 'off' || widens) engine.actions['tools.setSwitch']({ connectionId: connection.id, ...position })
          return {}
        },
      }
    },
  ),

  tools: command(z.object({ name: z.string() }), z.array(ToolView), (engine, { name }) => ({
    run: () => engine.actions['tools.list']({ connectionId: engine.connections.find(name).id }),
  })),
}
