// Hosts as people type them, and which entry covers which.
import { expect, test } from 'vitest'
import { coversHost, hostEntryOf } from './sandbox-hosts.ts'

test.each([
  [' API.Example.COM. ', 'api.example.com'],
  ['https://api.example.com/v1?q=1#top', 'api.example.com'],
  ['http://localhost:80/', 'localhost:80'],
  ['postgres://db.example.com:5432/shop', 'db.example.com:5432'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['::1', '[::1]'],
  ['[0:0::1]:08080', '[::1]:8080'],
  ['0x7f.1', '127.0.0.1'],
  ['*.Example.com:443', '*.example.com:443'],
])('%s is written %s', (typed, entry) => {
  expect([hostEntryOf(typed), hostEntryOf(entry)]).toEqual([entry, entry])
})

test.each([
  '',
  '8080',
  ':8080',
  'localhost:0',
  'localhost:65536',
  'localhost:http',
  'a b',
  'a,b',
  'a..b',
  '[::1',
  'a\0b',
  'me:key@example.com',
  '*',
  '*.com',
  'a*.example.com',
  '*.0.0.1',
  'file:///etc',
  '127.0.0.0/8',
  'https://',
])('%j is no host', (typed) => {
  expect(hostEntryOf(typed)).toBeNull()
})

test.each([
  ['example.com', 'example.com:443', true],
  ['example.com:443', 'example.com', false],
  ['example.com:443', 'example.com:80', false],
  ['example.com', 'api.example.com', false],
  ['*.example.com', 'a.b.example.com:443', true],
  ['*.example.com', '*.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'badexample.com', false],
  ['[::1]', '[::1]:80', true],
])('%s covers %s: %s', (entry, wanted, isCovered) => {
  expect(coversHost(entry, wanted)).toBe(isCovered)
})
