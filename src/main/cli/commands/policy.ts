// `patchbay agent`, `access`, `tool` and `tools`.
import { resolve } from 'node:path'
import { Argument, type Command, Option } from '@commander-js/extra-typings'
import { Switch, ToolOffer, ToolSwitch } from '#shared/agent.ts'
import { invalidInput } from '#shared/errors.ts'
import { RemoteDraft } from '#shared/remote.ts'
import { ToolMode } from '#shared/tool.ts'
import { counted, print, printJson, printTable, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { addRemoteCommands, printWays } from './remote.ts'

function addAgentCommands(program: Command): Command {
  const agent = program.command('agent').description('add, wire, list and remove agents')

  agent
    .command('add <id>')
    .description('add an agent, and print its token')
    .addOption(new Option('--tools <way>', 'how tools are offered').choices(ToolOffer.options).default('auto' as const))
    .option('--read-only', 'let it see and run only tools marked as reads', false)
    .addOption(new Option('--ssh <host>', 'it runs on this SSH host').conflicts(['container', 'wsl']))
    .addOption(new Option('--container', 'it runs in a container on this computer').conflicts('wsl'))
    .option('--wsl', 'it runs in WSL')
    .option('--remote-port <port>', 'with --ssh: the tunnel’s port on that host', Number)
    .option('--project <dir>', 'for a remote agent: the folder on this computer that is its project')
    .option('--json', 'print {id, token}, and {ways} for a remote agent')
    .action(async (id, { tools, readOnly, json, ssh: host, container, wsl, remotePort: port, project }, add) => {
      const kind = host === undefined ? ((container && 'container') ?? (wsl && 'wsl')) : 'ssh'
      if (port !== undefined && kind !== 'ssh') add.error('error: --remote-port needs --ssh')
      if (project !== undefined && !kind) add.error('error: --project needs --ssh, --container or --wsl')
      const draft = kind && RemoteDraft.safeParse({ kind, host, port, project: project && resolve(project) })
      if (draft?.error) add.error(`error: ${invalidInput(draft.error).message}`)
      const { ways, ...added } = await send('agent.add', { id, tools, readOnly, remote: draft?.data })
      if (ways) return printWays({ ...added, ways }, json)
      if (json) return printJson(added)
      say(
        `Added ${id}. It can attach with \`patchbay mcp --agent ${id}\`, or by HTTP with this token, shown only once:`,
      )
      print(added.token)
    })

  agent
    .command('remove <id>')
    .description('remove an agent, end its runs and revoke its approvals')
    .action(async (id) => {
      await send('agent.remove', { id })
      print(`Removed ${id}.`)
    })

  agent
    .command('list')
    .description('list the agents')
    .option('--json', 'print a JSON array')
    .action(async ({ json }) => {
      const agents = await send('agent.list', {})
      if (json) return printJson(agents)
      if (agents.length === 0) return say('There are no agents yet. See `patchbay agent --help`.')
      const rows = agents.map(({ id, name, tools, runs, readOnly, paused, remote }) => {
        const marks = [readOnly && 'read-only', paused && 'paused', remote?.kind].filter(Boolean).join(', ')
        return [id, name, tools, String(runs), marks]
      })
      printTable([['ID', 'NAME', 'TOOLS', 'RUNS', ''], ...rows])
    })

  addRemoteCommands(agent)
  return agent
}

/** Returns the `agent` command, which has more subcommands elsewhere. */
export function addPolicyCommands(program: Command): Command {
  const agentCommand = addAgentCommands(program)

  program
    .command('access <name>')
    .description('switch a connection for everyone, for an agent, for a project, or for an agent in a project')
    .addArgument(new Argument('<switch>', 'its new position').choices(Switch.options))
    .option('--agent <id>', 'for this agent only')
    .option('--project <dir>', 'for this project only, and those inside it')
    .action(async (name, to, { agent, project: stated }, access) => {
      const project = stated === undefined ? undefined : resolve(stated)
      const whom = agent !== undefined && project !== undefined ? `${agent} in ${project}` : (agent ?? project)
      if (whom === undefined && to === 'inherit') access.error('error: inherit needs --agent or --project')
      const { overruledBy } = await send('access', { name, to, agent, project })
      print(`${name} is set to ${to} for ${whom ?? 'everyone'}.`)
      if (overruledBy !== null) say(`It stays off there, because it is off for ${overruledBy}, and any off wins.`)
    })

  program
    .command('tool <name>')
    .description('set the mode of a tool, or switch it off for one agent')
    .argument(
      '<tool>',
      "the server's own name for it, or '*' for all that are pinned now (with --agent, later ones too)",
    )
    .addArgument(
      new Argument('<mode>', 'read and allow run unasked, allow as a change; off is hidden').choices([
        ...ToolMode.options,
        'inherit',
      ] as const),
    )
    .option('--agent <id>', 'for this agent only: off, or inherit to follow the mode again')
    .action(async (name, tool, mode, { agent }, command) => {
      if (agent !== undefined) {
        const to = ToolSwitch.safeParse(mode).data ?? command.error('error: with --agent, a tool is off or inherit')
        await send('tool.switch', { name, tool, to, agent })
        return print(`Set ${tool === '*' ? 'every tool' : tool} to ${to} for ${agent}.`)
      }
      if (mode === 'inherit') return command.error('error: inherit needs --agent')
      const { count } = await send('tool', { name, tool, mode })
      print(`Set ${tool === '*' ? counted(count, 'tool') : tool} to ${mode}.`)
    })

  program
    .command('tools <name>')
    .description('list a connection’s tools, with their modes')
    .option('--json', 'print a JSON array')
    .action(async (name, { json }) => {
      const tools = await send('tools', { name })
      if (json) {
        return printJson(
          tools.map(({ definition, exposedName, mode, suggestedRead, hidden, offFor }) => ({
            tool: definition.name,
            name: exposedName,
            mode,
            suggestedRead: suggestedRead !== null,
            hidden,
            ...(offFor.length > 0 && { offFor }),
          })),
        )
      }
      const rows = tools.map(({ definition, mode, suggestedRead, hidden, offFor }) => {
        const off = offFor.length > 0 ? `Off for ${offFor.join(', ')}.` : null
        return [definition.name, mode, hidden ?? off ?? (suggestedRead && mode === 'ask' ? 'Looks like a read.' : '')]
      })
      printTable([['TOOL', 'MODE', ''], ...rows])
    })

  return agentCommand
}
