// Keeps the portable set whole and portable on Linux, where a fault in it would otherwise go unseen.
import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { PORTABLE } from './portable.ts'

const POSIX_ONLY = /\b0o[0-7]{3}\b|chmod|symlink|getuid|'sh'|\/bin\/sh|\/proc\/|unshare|startPostgres|runWithLittleRoom/

test('each name in the portable set finds a test', () => {
  expect(PORTABLE.filter((pattern) => globSync(pattern).length === 0)).toEqual([])
})

test('a portable test that needs POSIX says what happens on Windows', () => {
  const unguarded = globSync(PORTABLE).filter((file) => {
    const source = readFileSync(file, 'utf8')
    return POSIX_ONLY.test(source) && !source.includes("'win32'")
  })
  expect(unguarded).toEqual([])
})
