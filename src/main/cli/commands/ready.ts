// Says that a connection is ready, or fails with the reason why it is not.
import { Failure } from '#shared/errors.ts'
import type { CommandOutput } from '../../engine/consent/table.ts'
import { counted } from '../output.ts'
import { saySandbox } from './sandbox.ts'

export function requireReady(connected: CommandOutput<'test'>, context = ''): string {
  const { name, health, tools } = connected
  saySandbox(connected)
  if (health.status === 'ready') return `${name} is ready, with ${counted(tools, 'tool')}.`
  throw new Failure('failed', `${context}${name} is not ready (${health.status}). ${health.message ?? ''}`.trim())
}
