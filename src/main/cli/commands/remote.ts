// `patchbay agent setup` and `agent new-token`, and how the steps for a remote agent are printed.
import type { Command } from '@commander-js/extra-typings'
import { Failure } from '#shared/errors.ts'
import { type RemoteWay, TOKEN_PLACE } from '#shared/remote.ts'
import { print, printJson, say } from '../output.ts'
import { send } from '../reach-engine.ts'

function withToken(ways: RemoteWay[], token: string): RemoteWay[] {
  const filled = (step: RemoteWay['steps'][number]) => ({ ...step, text: step.text.replace(TOKEN_PLACE, token) })
  return ways.map((way) => ({ ...way, steps: way.steps.map(filled) }))
}

export function printWays(answer: { id: string; token?: string; ways: RemoteWay[] }, json: boolean | undefined): void {
  const { id, token } = answer
  const ways = withToken(answer.ways, token ?? TOKEN_PLACE)
  if (json) return printJson({ ...answer, ways })
  say(
    token
      ? `The token of ${id} is shown only now. Keep it out of shared files.`
      : `Put its token in place of ${TOKEN_PLACE}.`,
  )
  for (const [index, { title, about, steps }] of ways.entries()) {
    const heading = `${ways.length > 1 ? `Way ${index + 1} of ${ways.length}: ` : ''}${title}`
    for (const line of ['', heading, about, ...steps.flatMap(({ says, text }) => ['', says, ...text.split('\n')])])
      print(line)
  }
}

export function addRemoteCommands(agent: Command): void {
  agent
    .command('setup <id>')
    .description('print again what connects an agent over SSH, in a container or in WSL')
    .option('--json', 'print {id, ways}')
    .action(async (id, { json }) => {
      const { ways } = await send('agent.setup', { id })
      if (ways) return printWays({ id, ways }, json)
      throw new Failure('invalid', `${id} runs on this computer. It attaches with \`patchbay mcp --agent ${id}\`.`)
    })

  agent
    .command('new-token <id>')
    .description('replace an agent’s token, and end the runs that use the old one')
    .option('--json', 'print {id, token}')
    .action(async (id, { json }) => {
      const { token, ways } = await send('agent.newToken', { id })
      if (ways) return printWays({ id, token, ways }, json)
      if (json) return printJson({ id, token })
      say(`The old token of ${id} no longer works. This one is shown only once:`)
      print(token)
    })
}
