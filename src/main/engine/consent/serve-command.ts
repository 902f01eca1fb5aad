// Runs one command that came over the local socket. One that widens access becomes a prompt first.
import type { Socket } from 'node:net'
import { Failure, reportOf } from '#shared/errors.ts'
import { lineOf, readLine } from '../../wire/lines.ts'
import type { Engine } from '../engine.ts'
import type { Command, Consent, Terminal } from './command.ts'
import { CommandLine, commands, type EngineLine } from './table.ts'

type Permit = (engine: Engine, consent: Consent, terminal: Terminal) => Promise<void>

const askThePerson: Permit = async ({ prompts, trace }, { summary, details }, { signal, tell }) => {
  tell({ kind: 'progress', text: 'Waiting for approval in Patchbay…' })
  const asked = { summary: `${summary}?`, details: [...details, { label: 'Asked by', value: 'The command line' }] }
  const { answer, note } = await prompts.ask(prompts.aboutSettings(asked), signal, (given) => given)
  if (answer === 'accept') return
  trace.note({ kind: 'settings', summary: `Denied a command: ${summary}`, detail: details, outcome: 'denied' })
  throw new Failure('denied', `This was denied in Patchbay, and nothing was changed. ${note ?? ''}`.trim())
}

async function readCommand(socket: Socket, longest: number) {
  const line = await readLine(socket, longest)
  // A paused socket would never notice that the terminal has gone.
  socket.resume()
  if (line === 'too_large') throw new Failure('invalid', 'That command is too large.')
  if (line === 'closed') throw new Failure('cancelled', 'The command was cancelled.')
  return CommandLine.parse(JSON.parse(line.toString()))
}

export async function serveCommand(engine: Engine, socket: Socket, permit = askThePerson): Promise<void> {
  const write = (line: EngineLine) => void (socket.writable && socket.write(lineOf(line)))
  const leaving = new AbortController()
  socket.once('close', () => leaving.abort(new Failure('cancelled', 'The command was cancelled.')))
  const terminal = { signal: leaving.signal, tell: write }
  try {
    const { name, input } = await readCommand(socket, engine.limits.messageBytes)
    const known = new Map<string, Command>(Object.entries(commands)).get(name)
    if (!known) throw new Failure('invalid', `The Patchbay that is running has no command "${name}". Restart it.`)
    await engine.vault.starting
    const plan = await known.plan(engine, input)
    write({ kind: 'started' })
    const run = async () => {
      if (plan.consent) await permit(engine, plan.consent, terminal)
      return plan.run(terminal)
    }
    const output = await run().finally(plan.release)
    // `patchbay trace`, run next, reads the file.
    await engine.trace.flush().catch(() => {})
    write({ kind: 'done', output })
  } catch (error) {
    write({ kind: 'failed', error: engine.redactor.storedOnly(reportOf(error)) })
  }
  socket.end()
}
