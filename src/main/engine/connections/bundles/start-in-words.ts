// Shows how a bundle starts, as one command line with its variables.
import { commandLineOf } from '#shared/command-line.ts'
import type { BundleStart } from '../../storage/records.ts'

export function startInWords({ command, args, env }: BundleStart): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${commandLineOf([value])}`)
  return [...variables, commandLineOf([command, ...args])].join(' ')
}
