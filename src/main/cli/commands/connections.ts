// `patchbay add`, `remove`, `test`, `login`, `logout` and `list`.
import type { Command } from '@commander-js/extra-typings'
import { Failure, messageOf } from '#shared/errors.ts'
import { openBrowser } from '../browser.ts'
import { print, printJson, printTable, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { addBundle } from './add-bundle.ts'
import { declareAdd, draftFrom } from './add.ts'
import { requireReady } from './ready.ts'

const OWN_CLIENT_HINT =
  'Remove it, and add it again with --client-id (and --client-secret), --header or --token-command.'

async function logIn(name: string, { browser }: { browser: boolean }): Promise<void> {
  const onPage = (url: string) => {
    say(`Sign in to ${name} on this page:`)
    print(url)
    if (browser) openBrowser(url).catch((error: unknown) => say(`${messageOf(error)} Open the page yourself.`))
  }
  try {
    say(`Signed in. ${requireReady(await send('login', { name }, { onPage }), 'Signed in, but ')}`)
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'client_needed') throw error
    throw new Failure(error.code, `${error.message} ${OWN_CLIENT_HINT}`)
  }
}

async function list({ json }: { json?: true }): Promise<void> {
  const connections = await send('list', {})
  if (json) return printJson(connections)
  if (connections.length === 0) return say('There are no connections yet. See `patchbay add --help`.')
  const rows = connections.map(({ name, status, tools, held, target, message, sandbox }) => [
    name,
    status,
    held > 0 ? `${tools} (${held} held)` : String(tools),
    sandbox ? `${target} (sandboxed)` : target,
    message ?? '',
  ])
  printTable([['NAME', 'STATUS', 'TOOLS', 'TARGET', ''], ...rows])
  if (connections.some(({ status }) => status === 'error'))
    say('`patchbay test NAME` tries again, and names the cause.')
}

export function addConnectionCommands(program: Command): void {
  const add = declareAdd(program)
  add.action(async (name, target, { bundle }) => {
    if (bundle !== undefined) return addBundle(add, name, bundle, target)
    const added = await send('add', await draftFrom(add, name, target))
    if (added.health.status === 'signed_out') print(`Added ${added.name}. Sign in with: patchbay login ${added.slug}`)
    else print(requireReady(added, 'It was saved, but '))
  })

  program
    .command('remove <name>')
    .description('remove a connection, with its secrets and approvals')
    .action(async (name) => print(`Removed ${(await send('remove', { name })).name}.`))

  program
    .command('test <name>')
    .description('connect now, and compare its tools with the pinned ones')
    .action(async (name) => print(requireReady(await send('test', { name }))))

  program
    .command('login <name>')
    .description('sign in: prints the address, waits, then pins the tools')
    .option('--no-browser', 'only print the address')
    .action(logIn)

  program
    .command('logout <name>')
    .description('sign out, and revoke the tokens where the provider can')
    .action(async (name) => print(`Signed out of ${(await send('logout', { name })).name}.`))

  program.command('list').description('list the connections').option('--json', 'print a JSON array').action(list)
}
