// Bounds the memory of calls that are under way, since a slow server would otherwise let them pile up without end.
import { Refusal } from '#shared/errors.ts'
import { sizeInWords } from '../../json/limits.ts'
import type { Limits } from '../limits.ts'
import { OWN_SHARE_BYTES } from '../prompts/waiting-bytes.ts'

/** What a call costs beside its arguments. */
const BYTES_A_CALL = 4096

export class OpenBytes {
  readonly #limits: Limits
  readonly #byAgent = new Map<string, number>()
  #all = 0

  constructor(limits: Limits) {
    this.#limits = limits
  }

  /** Throws the refusal if the call does not fit. Otherwise it returns the function that frees its room. */
  take(agent: string, argumentBytes: number): () => void {
    const { openBytes, openBytesPerAgent } = this.#limits
    const bytes = argumentBytes + BYTES_A_CALL
    const own = (this.#byAgent.get(agent) ?? 0) + bytes
    if (own > openBytesPerAgent) throw refusal(`${sizeInWords(openBytesPerAgent)} for one agent`)
    if (own > OWN_SHARE_BYTES && this.#all + bytes > openBytes)
      throw refusal(`${sizeInWords(openBytes)} for all agents together`)
    this.#add(agent, bytes)
    return () => this.#add(agent, -bytes)
  }

  #add(agent: string, bytes: number): void {
    this.#byAgent.set(agent, (this.#byAgent.get(agent) ?? 0) + bytes)
    this.#all += bytes
  }
}

function refusal(limit: string): Refusal {
  return new Refusal(
    'too_large',
    `With this call, too much would be under way at once: the limit is ${limit}. Nothing ran. Call again once earlier calls have ended.`,
  )
}
