// Every command, and the lines that carry one over the local socket.
import { z } from 'zod'
import { FailureReport } from '#shared/errors.ts'
import { bundleCommands } from './bundles.ts'
import { clientCommands } from './clients.ts'
import { connectionCommands } from './connections.ts'
import { moveCommands } from './move.ts'
import { policyCommands } from './policy.ts'
import { privateCommands } from './private.ts'
import { sandboxCommands } from './sandbox.ts'
import { remoteCommands } from './remote.ts'
import { traceCommands } from './trace.ts'

export const commands = {
  ...connectionCommands,
  ...bundleCommands,
  ...policyCommands,
  ...privateCommands,
  ...sandboxCommands,
  ...remoteCommands,
  ...clientCommands,
  ...moveCommands,
  ...traceCommands,
}

export type CommandName = keyof typeof commands
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]['input']>
export type CommandOutput<Name extends CommandName> = z.output<(typeof commands)[Name]['output']>

export const CommandLine = z.object({ name: z.string(), input: z.unknown() })

export const EngineLine = z.discriminatedUnion('kind', [
  // From here on the command may have changed something, so it is not sent again.
  z.object({ kind: z.literal('started') }),
  z.object({ kind: z.literal('progress'), text: z.string() }),
  z.object({ kind: z.literal('page'), url: z.string() }),
  z.object({ kind: z.literal('done'), output: z.unknown() }),
  z.object({ kind: z.literal('failed'), error: FailureReport }),
])
export type EngineLine = z.infer<typeof EngineLine>
