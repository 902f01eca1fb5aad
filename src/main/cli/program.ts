// Parses the command line, and turns how a command ended into an exit status: 0 done, 1 failed, 2 wrong usage.
import { Command, CommanderError } from '@commander-js/extra-typings'
import { reportOf } from '#shared/errors.ts'
import manifest from '../../../package.json' with { type: 'json' }
import { addBundleCommand } from './commands/add-bundle.ts'
import { addClientCommands } from './commands/clients.ts'
import { addConnectionCommands } from './commands/connections.ts'
import { addMoveCommands } from './commands/move.ts'
import { addPolicyCommands } from './commands/policy.ts'
import { addPrivateCommand } from './commands/private.ts'
import { addSandboxCommand } from './commands/sandbox.ts'
import { addServeCommands, openApp } from './commands/serve.ts'
import { addTraceCommand } from './commands/trace.ts'
import { say } from './output.ts'

const FOOTER = `
With no command, patchbay opens the app.

Environment:
  PATCHBAY_HOME        the data folder (default: ~/.patchbay)
  PATCHBAY_PASSPHRASE  unlocks the vault in place of the keychain

Exit status: 0 done, 1 failed, 2 wrong usage.`

function buildProgram(): Command {
  const program = new Command('patchbay')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', FOOTER)
  addServeCommands(program)
  addConnectionCommands(program)
  addBundleCommand(program)
  const agent = addPolicyCommands(program)
  addClientCommands(program, agent)
  addMoveCommands(agent)
  addPrivateCommand(program)
  addSandboxCommand(program)
  addTraceCommand(program)
  return program
}

export async function runProgram(args: string[]): Promise<number> {
  // `patchbay trace | head` closes the pipe, which is no fault.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
  try {
    await (args.length === 0 ? openApp() : buildProgram().parseAsync(args, { from: 'user' }))
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
    say(`patchbay: ${reportOf(error).message}`)
    return 1
  }
}
