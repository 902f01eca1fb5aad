// The limit on what waits for the person: how much memory a call's arguments are counted as, and when that is too much.
import { Refusal } from '#shared/errors.ts'
import type { JsonObject } from '#shared/tool.ts'
import { sizeInWords } from '../../json/limits.ts'
import type { Limits } from '../limits.ts'
import { sizeOf } from '../safety/redaction/json-walk.ts'

/** `{}` is two bytes as text, and about this many in memory. */
const BYTES_A_VALUE = 64
/** An agent with less than this waiting is never refused because of what others have waiting. */
export const OWN_SHARE_BYTES = 1024 * 1024

export interface Held {
  agent: string
  bytes: number
}

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1
  const members: unknown[] = Array.isArray(value) ? value : Object.keys(value).map((name) => Reflect.get(value, name))
  return members.reduce((sum: number, member) => sum + countValues(member), 1)
}

const weighed = new WeakMap<JsonObject, number>()

export function weightOf(args: JsonObject): number {
  return sizeOf(args) + BYTES_A_VALUE * countValues(args)
}

/** The weight, worked out once. */
export function bytesHeldBy(args: JsonObject): number {
  const bytes = weighed.get(args) ?? weightOf(args)
  weighed.set(args, bytes)
  return bytes
}

const sum = (held: Held[]) => held.reduce((total, { bytes }) => total + bytes, 0)

/** Throws the refusal if `call` does not fit beside what is held already. */
export function checkRoom(limits: Limits, held: Held[], call: Held): void {
  const own = sum(held.filter(({ agent }) => agent === call.agent)) + call.bytes
  let limit: string
  if (own > limits.waitingBytesPerAgent) limit = `${sizeInWords(limits.waitingBytesPerAgent)} for one agent`
  else if (own > OWN_SHARE_BYTES && sum(held) + call.bytes > limits.waitingBytes)
    limit = `${sizeInWords(limits.waitingBytes)} for all agents together`
  else return
  throw new Refusal(
    'too_large',
    `This call needs the person's approval, and with its ${sizeInWords(call.bytes)} too much would wait for them: the limit is ${limit}. ` +
      'Nothing ran. Send less at a time, or call again once they have answered the waiting and missed calls.',
  )
}
