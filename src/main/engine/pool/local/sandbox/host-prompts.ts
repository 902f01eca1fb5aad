// Asks the person about the new hosts of one connection: once for each host, and never in a flood.
import type { Sandbox } from '#shared/sandbox.ts'
import { type Destination, mayReach, questionFor } from './hosts.ts'

const MOST_OPEN = 5
/** Once this many hosts have had no yes, further ones are blocked without a prompt. */
const MOST_REFUSED = 20
const ASK_AGAIN_MS = 10 * 60_000

/** Resolves once the answer is applied. `signal` withdraws the prompt. */
type Ask = (destination: Destination, signal: AbortSignal) => Promise<boolean>

export class HostPrompts {
  readonly #ask: Ask
  readonly #waitMs: number
  readonly #open = new Map<string, { destination: Destination; withdraw: AbortController; ended: Promise<void> }>()
  /** Until when each host is not asked about. A no lasts until Patchbay quits. */
  readonly #refused = new Map<string, number>()

  constructor(ask: Ask, waitMs: number) {
    this.#ask = ask
    this.#waitMs = waitMs
  }

  /** Resolves when nothing more is to be waited for. The settings then say whether the host may be reached. */
  async settle(destination: Destination): Promise<void> {
    const entry = questionFor(destination)
    for (const [host, until] of this.#refused) if (until < Date.now()) this.#refused.delete(host)
    const waiting = this.#open.get(entry)
    if (waiting) return waiting.ended
    if (this.#refused.has(entry) || this.#refused.size >= MOST_REFUSED || this.#open.size >= MOST_OPEN) return
    const withdraw = new AbortController()
    const timer = setTimeout(() => {
      this.#refused.set(entry, Date.now() + ASK_AGAIN_MS)
      withdraw.abort()
    }, this.#waitMs)
    const ended = this.#ask(destination, withdraw.signal)
      .then(
        (isAccepted) => void (isAccepted || this.#refused.set(entry, Infinity)),
        () => {},
      )
      .finally(() => {
        clearTimeout(timer)
        this.#open.delete(entry)
      })
    this.#open.set(entry, { destination, withdraw, ended })
    return ended
  }

  /** Withdraws the prompts that these settings have answered. Undefined withdraws all. */
  follow(sandbox: Sandbox | undefined): void {
    for (const { destination, withdraw } of this.#open.values())
      if (sandbox?.network !== 'hosts' || mayReach(sandbox, destination)) withdraw.abort()
  }
}
