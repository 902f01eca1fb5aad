// `patchbay agent move-in` and `agent move-out`.
import { Argument, type Command, Option } from '@commander-js/extra-typings'
import { Asker, ClientId } from '#shared/agent.ts'
import type { MovedOut, MovePlan } from '#shared/contract/move.ts'
import { Failure } from '#shared/errors.ts'
import { copyOfEnvironment } from '../../system/environment.ts'
import { CLIENTS } from '../../engine/clients/table.ts'
import { moveDetails } from '../../engine/consent/move.ts'
import { confirming, detailLines } from '../confirm.ts'
import { counted, oneLine, print, printJson, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { fillFromStdin } from '../secret-input.ts'

async function askForValues({ servers }: MovePlan): Promise<Record<string, Record<string, string>>> {
  const wanted = servers.flatMap(({ key, name, asks }) =>
    asks
      .filter(({ otherwise }) => otherwise === null)
      .map(({ id, label }) => ({ key, id, name: oneLine(`${name}: ${label}`), value: '-' })),
  )
  await fillFromStdin(wanted)
  const values: Record<string, Record<string, string>> = {}
  for (const { key, id, value } of wanted) (values[key] ??= {})[id] = value
  return values
}

function report({ agents }: MovedOut, sentence: (name: string, servers: string) => string): void {
  for (const { name, entries, reload, problem } of agents) {
    if (problem) continue
    const names = entries.length > 0 ? `: ${entries.join(', ')}` : ''
    print(oneLine(`${sentence(name, counted(entries.length, 'server'))}${names}. ${reload}`))
  }
}

function failIfAny(problems: (string | null)[]): void {
  const found = problems.filter((problem) => problem !== null)
  if (found.length > 0) throw new Failure('failed', found.join('\n'))
}

export function addMoveCommands(agent: Command): void {
  const clientsArgument = () => new Argument('<client...>', 'the programs').choices(ClientId.options)

  agent
    .command('move-in')
    .description('move a client’s servers into Patchbay, under the names that they have now')
    .addArgument(clientsArgument())
    .addOption(new Option('--asks <who>', 'who asks before a change (at first, patchbay)').choices(Asker.options))
    .option('--dry-run', 'show the review, and start and change nothing', false)
    .option('--yes', 'agree to the review', false)
    .option('--allow-http', 'allow plain, unencrypted HTTP to their private addresses', false)
    .option('--json', 'print {agents, connections, skipped}, or with --dry-run {agents, servers, skipped}', false)
    .action(async (clients, { asks, dryRun, yes, json, allowHttp }) => {
      const input = { clients, asks, terminal: { env: copyOfEnvironment(), folder: process.cwd(), allowHttp } }
      if (dryRun) {
        const plan = await send('agent.previewMove', input)
        const { digest: _digest, ...shown } = plan
        return json ? printJson(shown) : detailLines(moveDetails(plan)).forEach((line) => print(line))
      }
      const values = process.stdin.isTTY ? await askForValues(await send('agent.previewMove', input)) : {}
      const confirm = confirming(yes, 'Move these in?', 'Nothing was moved.')
      const moved = await send('agent.moveIn', { ...input, values }, { confirm })
      if (json) printJson(moved)
      else {
        report(moved, (name, servers) => `${name} moved in with ${servers}`)
        for (const { name, reason } of moved.skipped) print(oneLine(`${name} stays in its file. ${reason}`))
      }
      for (const { name } of moved.connections.filter(({ needsSignIn }) => needsSignIn)) {
        say(oneLine(`${name} needs a sign-in: patchbay login ${JSON.stringify(name)}`))
      }
      const unplanned = clients.filter((client) => !moved.agents.some((each) => each.client === client))
      failIfAny([
        ...moved.agents.map(({ problem }) => problem),
        ...unplanned.map((client) => `${CLIENTS[client].name} did not move in, and its files are as they were.`),
      ])
    })

  agent
    .command('move-out')
    .description('give a client its own servers again')
    .addArgument(clientsArgument())
    .option('--with-added', 'also write out the connections that were added later, and disconnect it', false)
    .option('--yes', 'agree to write its secrets into its files', false)
    .action(async (clients, { withAdded, yes }) => {
      const confirm = confirming(yes, 'Move these out?', 'Nothing was moved.')
      const moved = await send('agent.moveOut', { clients, withAdded }, { confirm })
      report(moved, (name, servers) => `${name} moved out with ${servers}`)
      for (const client of clients.filter((id) => !moved.agents.some((each) => each.client === id))) {
        print(`${CLIENTS[client].name} has nothing of this Patchbay.`)
      }
      failIfAny(moved.agents.map(({ problem }) => problem))
    })
}
