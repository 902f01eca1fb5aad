// What one connection's sandbox has kept from its server, for the connection's page and the trace.
import type { BlockedAccess, Sandbox } from '#shared/sandbox.ts'

export type Attempt = Pick<BlockedAccess, 'kind' | 'target' | 'canAllow'> & { isAllowedBy(sandbox: Sandbox): boolean }

const MOST_KEPT = 50
/** Past this many in a minute, a server that tries new names without end adds nothing more. */
const MOST_NEW_PER_MINUTE = 50

export class BlockedList {
  readonly #entries = new Map<string, BlockedAccess & Attempt>()
  #minute = { endsAt: 0, count: 0 }

  /** Newest first. */
  list(): BlockedAccess[] {
    return [...this.#entries.values()]
      .map(({ kind, target, count, at, canAllow }) => ({ kind, target, count, at, canAllow }))
      .toReversed()
  }

  /** True if it is new to the list. */
  add(attempt: Attempt, at = Date.now()): boolean {
    const key = `${attempt.kind} ${attempt.target}`
    const count = (this.#entries.get(key)?.count ?? 0) + 1
    if (at > this.#minute.endsAt) this.#minute = { endsAt: at + 60_000, count: 0 }
    if (count === 1 && ++this.#minute.count > MOST_NEW_PER_MINUTE) return false
    this.#entries.delete(key)
    this.#entries.set(key, { ...attempt, count, at })
    for (const oldest of [...this.#entries.keys()].slice(0, -MOST_KEPT)) this.#entries.delete(oldest)
    return count === 1
  }

  dropAllowed(sandbox: Sandbox): void {
    for (const [key, entry] of this.#entries)
      if (entry.canAllow && entry.isAllowedBy(sandbox)) this.#entries.delete(key)
  }
}
