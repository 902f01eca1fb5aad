import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../limits.ts'
import { OpenBytes } from './open-bytes.ts'

const MIB = 2 ** 20

test('calls under way are bounded for one agent and for all, and an ended call makes room', () => {
  const open = new OpenBytes({ ...DEFAULT_LIMITS, openBytesPerAgent: 10 * MIB, openBytes: 15 * MIB })
  const end = open.take('one', 9 * MIB)
  expect(() => open.take('one', 2 * MIB)).toThrow('10 MiB for one agent')
  open.take('two', 5.9 * MIB)
  expect(() => open.take('three', 2 * MIB)).toThrow('15 MiB for all agents')
  expect(() => open.take('three', MIB / 2)).not.toThrow()
  end()
  expect(() => open.take('one', 2 * MIB)).not.toThrow()
})
