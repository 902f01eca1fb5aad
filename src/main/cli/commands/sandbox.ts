// `patchbay sandbox`, and the options that it shares with `patchbay add`.
import { resolve } from 'node:path'
import { Argument, type Command, Option } from '@commander-js/extra-typings'
import { BLOCKED_WORDS, type Sandbox, sandboxLines, withWorkingFolder } from '#shared/sandbox.ts'
import type { SandboxWish } from '../../engine/consent/sandbox.ts'
import type { CommandOutput } from '../../engine/consent/table.ts'
import { print, printJson, printTable, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { gather } from './gather.ts'

const EXAMPLES = `
With neither on nor off, it shows the sandbox and what it blocked.
Each of --read, --write and --host replaces its own list. A list that you leave out stays as it is.

Examples:
  patchbay sandbox files on --write ~/notes --no-network
  patchbay sandbox github on --host api.github.com --host localhost:8080
  patchbay sandbox github`

export const sandboxOptions = {
  read: () => new Option('--read <dir>', 'a folder that the sandbox may read; may be repeated').argParser(gather),
  write: () => new Option('--write <dir>', 'a folder that it may read and change; may be repeated').argParser(gather),
  host: () =>
    new Option('--host <host>', "HOST or HOST:PORT that it may reach, or '*' for any; may be repeated").argParser(
      gather,
    ),
  noNetwork: () => new Option('--no-network', 'it reaches no host, and asks about none').conflicts('host'),
}

interface SandboxOptions {
  read?: string[]
  write?: string[]
  host?: string[]
  network: boolean
}

/** The first of these options that was given. */
export function sandboxFlagIn(options: SandboxOptions): string | undefined {
  const list = (['read', 'write', 'host'] as const).find((name) => options[name])
  return list ? `--${list}` : options.network ? undefined : '--no-network'
}

/** The engine puts the home folder in place of a `~`, and refuses an empty word, which here would mean this folder. */
const whole = (path: string) => (/^(?:~(?:$|[/\\])|\s*$)/.test(path) ? path : resolve(path))

export function sandboxWishOf({ read, write, host, network }: SandboxOptions): SandboxWish {
  return { read: read?.map(whole), write: write?.map(whole), hosts: host, network: network ? undefined : 'none' }
}

const FLAGS = { host: '--host', read: '--read', write: '--write' }

/** After a start, since the list of what was blocked ends with an engine that ran for one command only. */
export function saySandbox({ slug, health, sandbox }: CommandOutput<'test'>): void {
  if (!sandbox) return
  for (const warning of sandbox.warnings) say(`Warning: ${warning}`)
  for (const { kind, target, canAllow } of sandbox.blocked)
    say(`The sandbox kept it from ${BLOCKED_WORDS[kind]} ${target}${canAllow ? `, which ${FLAGS[kind]} allows` : ''}.`)
  if (health.status !== 'ready') say(`It is confined. See \`patchbay sandbox ${slug}\`, and --help to change that.`)
}

function show({
  name,
  sandbox,
  workingFolder,
  sharing,
  warnings,
  problem,
  blocked,
}: CommandOutput<'sandbox.show'>): void {
  print(sandbox ? `${name} runs in a sandbox.` : `${name} has no sandbox, and can reach all that you can.`)
  if (!sandbox) return
  printTable([
    ...sandboxLines(withWorkingFolder(sandbox, workingFolder), sharing).map(({ label, value }) => [label, value]),
    ...blocked.map(({ kind, target }) => ['Kept from', `${BLOCKED_WORDS[kind]} ${target}`]),
  ])
  for (const warning of warnings) say(`Warning: ${warning}`)
  if (problem) say(`It does not start until this is put right: ${problem}`)
}

/** A list is replaced whole, which is easy to miss. */
function sayDropped(before: Sandbox, after: Sandbox): void {
  const kept = [...after.read, ...after.write, ...after.hosts]
  const dropped = [...before.read, ...before.write, ...before.hosts].filter((each) => !kept.includes(each))
  if (dropped.length > 0) say(`No longer listed: ${dropped.join(', ')}`)
}

export function addSandboxCommand(program: Command): void {
  const command = program
    .command('sandbox')
    .description('confine a local server to some folders and hosts, or show how it is confined')
    .argument('<name>', 'the connection')
    .addArgument(new Argument('[switch]', 'whether it is confined').choices(['on', 'off'] as const))
    .addOption(sandboxOptions.read())
    .addOption(sandboxOptions.write())
    .addOption(sandboxOptions.host())
    .addOption(sandboxOptions.noNetwork())
    .option('--reset', 'keep nothing that it was given before')
    .option('--json', 'print a JSON object')
    .addHelpText('after', EXAMPLES)
  command.action(async (name, to, options) => {
    const flag = sandboxFlagIn(options) ?? (options.reset && '--reset')
    if (flag && to !== 'on') command.error(`error: ${flag} says what a sandbox is given, so it goes with "on"`)
    const report = options.json ? printJson : show
    if (to === undefined) return report(await send('sandbox.show', { name }))
    const wish = to === 'on' ? { ...sandboxWishOf(options), reset: options.reset } : null
    const { before, ...now } = await send('sandbox', { name, wish })
    report(now)
    if (before && now.sandbox) sayDropped(before, now.sandbox)
  })
}
