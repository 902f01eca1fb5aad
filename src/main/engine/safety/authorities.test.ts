import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/support/scratch.ts'
import { trustedAuthorities } from './authorities.ts'

test('an empty file of authorities adds none, and does not stop every https connection', () => {
  const file = join(scratchFolder(), 'empty.pem')
  writeFileSync(file, '\n')
  expect(trustedAuthorities({ env: { NODE_EXTRA_CA_CERTS: file } })).toEqual(trustedAuthorities({ env: {} }))
})
