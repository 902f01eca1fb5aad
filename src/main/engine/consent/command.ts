// The shape of what the command line can ask of an engine. No command can answer a prompt.
import type { z } from 'zod'
import type { SettingsChange } from '../prompts/prompts.ts'
import type { Engine } from '../engine.ts'

export type Consent = SettingsChange

/** What a command tells its terminal on the way: a line for stderr, or a page for the person to open. */
export type Remark = { kind: 'progress'; text: string } | { kind: 'page'; url: string }

export interface Terminal {
  /** Aborts when the person interrupts, or the terminal goes away. */
  signal: AbortSignal
  tell: (remark: Remark) => void
}

/** `run` does exactly what `consent` describes, whatever changes while the person thinks. */
export interface Plan<Output> {
  /** Present when running this would widen what some agent can do. */
  consent?: Consent
  run: (terminal: Terminal) => Output | Promise<Output>
  /** Lets go of what the plan holds, whether or not it ran. An engine that closes does so by itself. */
  release?: () => Promise<void>
}

export interface Command<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  input: Input
  output: Output
  /** Checks the input and changes nothing, so nobody is asked about a command that cannot work. */
  plan: (engine: Engine, input: unknown) => Promise<Plan<z.output<Output>>>
}

export function command<Input extends z.ZodType, Output extends z.ZodType>(
  input: Input,
  output: Output,
  plan: (engine: Engine, input: z.output<Input>) => Plan<z.output<Output>> | Promise<Plan<z.output<Output>>>,
): Command<Input, Output> {
  return { input, output, plan: async (engine, given) => plan(engine, input.parse(given)) }
}
