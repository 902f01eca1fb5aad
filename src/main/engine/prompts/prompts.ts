// The one queue of everything that waits for the person. Only the window and `serve`'s terminal can answer it.
import { randomUUID } from 'node:crypto'
import { Failure, type FailureReport, reportOf } from '#shared/errors.ts'
import { type Answer, type CallPrompt, keyOf, type Prompt, type SettingsPrompt } from '#shared/prompt.ts'
import { Notifier } from '../notifier.ts'
import type { Redactor } from '../safety/redactor.ts'

type WithoutStamp<Each> = Each extends unknown ? Omit<Each, 'id' | 'createdAt'> : never
export type NewPrompt = WithoutStamp<Prompt>

export type SettingsChange = Pick<SettingsPrompt, 'summary' | 'details' | 'connectionName'>

/** Applies an answer. If it throws, the prompt stays. */
type Settle = (answer: Answer) => void | Promise<void>

const ANSWERS: Record<Prompt['kind'], readonly Answer['answer'][]> = {
  call: ['once', 'run', 'hour', 'always', 'deny'],
  'tool-change': ['accept', 'deny'],
  settings: ['accept', 'deny'],
  question: ['accept', 'deny', 'cancel'],
}

export class Prompts {
  readonly changed = new Notifier()
  readonly added = new Notifier<Prompt>()
  /** A prompt left the queue without an answer of its own. */
  readonly withdrawn = new Notifier<string>()
  /** A call's agent stopped waiting, or came back. */
  readonly updated = new Notifier<CallPrompt>()
  readonly #redactor: Redactor
  readonly #queue = new Map<string, { prompt: Prompt; settle: Settle; answering: boolean; place: number }>()
  #lastPlace = 0

  constructor({ redactor }: { redactor: Redactor }) {
    this.#redactor = redactor
  }

  list(): Prompt[] {
    return [...this.#queue.values()].toSorted((a, b) => a.place - b.place).map(({ prompt }) => prompt)
  }

  /** For a prompt that takes a moment to prepare. */
  reservePlace(): number {
    return ++this.#lastPlace
  }

  /** Returns the function that takes the prompt out of the queue. One with the key of another shares its place. */
  open(content: NewPrompt | Prompt, settle: Settle, place = this.reservePlace()): () => void {
    const prompt: Prompt = { id: randomUUID(), ...content, createdAt: Date.now() }
    const { id } = prompt
    const replaced = this.#queue.values().find((each) => keyOf(each.prompt) === keyOf(prompt))
    const waiting = { prompt, settle, answering: false, place: replaced?.place ?? place }
    this.#queue.set(id, waiting)
    // A listener may answer at once, and by then the caller must hold what this returns.
    queueMicrotask(() => this.#queue.has(id) && this.added.notify(waiting.prompt))
    this.changed.notify()
    return () => {
      if (!this.#queue.delete(id)) return
      if (!waiting.answering) this.withdrawn.notify(id)
      this.changed.notify()
    }
  }

  setMustCallAgain(id: string, mustCallAgain: boolean): void {
    const waiting = this.#queue.get(id)
    if (waiting?.prompt.kind !== 'call' || waiting.prompt.mustCallAgain === mustCallAgain) return
    waiting.prompt = { ...waiting.prompt, mustCallAgain }
    this.updated.notify(waiting.prompt)
    this.changed.notify()
  }

  async answer(answer: Answer): Promise<void> {
    const waiting = this.#queue.get(answer.id)
    if (!waiting || waiting.answering) throw new Failure('not_found', 'That request is no longer waiting.')
    const fitting = ANSWERS[waiting.prompt.kind]
    if (!fitting.includes(answer.answer)) {
      throw new Failure('invalid', `A ${waiting.prompt.kind} prompt takes one of: ${fitting.join(', ')}.`)
    }
    waiting.answering = true
    try {
      await waiting.settle(answer)
    } finally {
      waiting.answering = false
    }
    if (this.#queue.delete(answer.id)) this.changed.notify()
  }

  /** Each no goes first, since a standing approval would let the calls that it covers run at once. */
  async answerMany(answers: Answer[]): Promise<{ id: string; failure: FailureReport | null }[]> {
    const wasWaiting = new Set(this.#queue.keys())
    const failures = new Map<Answer, FailureReport>()
    const rank = ({ answer }: Answer) => (answer === 'deny' ? 0 : answer === 'once' ? 1 : 2)
    for (const answer of answers.toSorted((a, b) => rank(a) - rank(b))) {
      // An earlier one of these answers has settled it.
      if (wasWaiting.delete(answer.id) && !this.#queue.has(answer.id)) continue
      await this.answer(answer).catch((error: unknown) => failures.set(answer, reportOf(error)))
    }
    return answers.map((answer) => ({ id: answer.id, failure: failures.get(answer) ?? null }))
  }

  /** Waits for an answer that `read` accepts. `signal` withdraws the prompt, and rejects with its reason. */
  async ask<Result>(
    content: NewPrompt,
    signal: AbortSignal,
    read: (answer: Answer) => Result | Promise<Result>,
  ): Promise<Result> {
    signal.throwIfAborted()
    const { promise, resolve, reject } = Promise.withResolvers<Result>()
    const withdraw = this.open(content, async (answer) => resolve(await read(answer)))
    const abort = () => {
      withdraw()
      reject(signal.reason)
    }
    signal.addEventListener('abort', abort)
    try {
      return await promise
    } finally {
      signal.removeEventListener('abort', abort)
    }
  }

  aboutSettings({ summary, details, connectionName }: SettingsChange): NewPrompt {
    const shown = details.map(({ label, value }) => ({ label, value: this.#redactor.storedOnly(value) }))
    return { kind: 'settings', summary, details: shown, connectionName }
  }

  /** If `onAccept` throws, the prompt stays. */
  confirm(change: SettingsChange, signal: AbortSignal, onAccept?: () => void): Promise<boolean> {
    return this.ask(this.aboutSettings(change), signal, ({ answer }) => {
      if (answer === 'accept') onAccept?.()
      return answer === 'accept'
    })
  }
}
