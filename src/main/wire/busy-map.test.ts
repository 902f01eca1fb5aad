import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BusyMap } from './busy-map.ts'

test('holds what a Map would, in the same order, however often it is renewed', () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(5)), { minLength: 500, maxLength: 1000 })
  const agrees = fc.property(steps, (all) => {
    const [busy, plain] = [new BusyMap(), new Map()]
    for (const [at, [adds, key]] of all.entries()) {
      if (adds) for (const map of [busy, plain]) map.set(key, at)
      else expect(busy.delete(key)).toBe(plain.delete(key))
    }
    expect([...busy.entries()]).toEqual([...plain])
  })
  fc.assert(agrees, { seed: 1, numRuns: 20 })
})
