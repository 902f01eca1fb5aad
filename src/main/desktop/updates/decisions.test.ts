import { expect, test } from 'vitest'
import { causeOf, isCheckDue, mayFetch, menuLabel, sourceOf, waitsFor } from './decisions.ts'

const HOUR = 3_600_000
const FEED = 'https://feed.invalid/releases'
const deb = { platform: 'linux', isPackaged: true, isAppImage: false, packageType: 'deb', feed: FEED }

test.each([
  [{}, 'deb'],
  [{ isAppImage: true }, 'appImage'],
  [{ platform: 'win32', packageType: undefined }, 'nsis'],
  [{ platform: 'darwin', packageType: undefined }, 'mac'],
  [{ feed: 'http://127.0.0.1:8000' }, 'deb'],
])('a package that differs by %o updates as %s', (differs, kind) => {
  expect(sourceOf({ ...deb, ...differs })).toMatchObject({ kind })
})

test.each([
  [{ isPackaged: false }, 'git or npm'],
  [{ feed: undefined }, 'without an update feed'],
  [{ feed: 'http://feed.invalid' }, 'not an https: address'],
  [{ feed: 'nonsense' }, 'not an https: address'],
  [{ packageType: undefined }, 'not installed from a package'],
])('a copy that differs by %o says why it does not update', (differs, why) => {
  expect(sourceOf({ ...deb, ...differs })).toEqual({ why: expect.stringContaining(why) })
})

test.each([
  [FEED, 'https://files.invalid/a.deb', true],
  [FEED, 'http://files.invalid/a.deb', false],
  [FEED, 'http://127.0.0.1:8000/a.deb', false],
  [FEED, 'https://localhost/a.deb', false],
  [FEED, 'file:///a.deb', false],
  ['http://127.0.0.1:8000', 'http://127.0.0.1:9000/a.deb', true],
  ['http://127.0.0.1:8000', 'http://nas.local/a.deb', false],
])('may the feed %s lead to %s: %s', (feed, url, may) => {
  expect(mayFetch(new URL(feed), url)).toBe(may)
})

test.each([
  [undefined, 'unchecked', 1000, false],
  [false, 'unchecked', 1000, false],
  [true, 'unchecked', 1000, true],
  [true, 'newest', 23, false],
  [true, 'newest', 24, true],
  [true, 'newest', -1000, true],
  [true, 'failed', 1, false],
  [true, 'failed', 3, true],
  [true, 'ready', 24, true],
  [true, 'downloading', 1000, false],
  [true, 'waiting', 1000, false],
  [true, 'installing', 1000, false],
])('with the choice %s, the state %s and %d hours gone, is a check due: %s', (choice, kind, hours, due) => {
  expect(isCheckDue(choice, { kind }, hours * HOUR)).toBe(due)
})

test('an update names each agent that it waits for once, and counts the prompts', () => {
  expect(waitsFor([], 0)).toBeNull()
  expect(waitsFor(['Cursor', 'Codex', 'Cursor'], 0)).toBe('Cursor and Codex to close')
  expect(waitsFor([], 2)).toBe('your answer to 2 requests')
  expect(waitsFor(['Cursor'], 1)).toBe('Cursor to close, and for your answer to 1 request')
})

test('a failure is one sentence, with no stack and no page of the feed in it', () => {
  const unreadable = Object.assign(new Error('Cannot parse\nENOSPC'), { code: 'ERR_UPDATER_INVALID_UPDATE_INFO' })
  expect(causeOf(unreadable)).toBe('What the feed sent is not a list of releases for this system.')
  expect(causeOf(new Error('net::ERR_NAME_NOT_RESOLVED'))).toBe('The feed cannot be reached.')
  expect(causeOf(new Error('503 Service Unavailable\n<html>ENOSPC'))).toBe('503 Service Unavailable.')
})

test('the tray names a version only while the person has something to do about it', () => {
  expect(menuLabel(undefined)).toBe('Check for Updates…')
  expect(menuLabel({ kind: 'downloading', version: '2.0.0', percent: 1 })).toBe('Check for Updates…')
  expect(menuLabel({ kind: 'ready', version: '2.0.0' })).toBe('Update to 2.0.0…')
  expect(menuLabel({ kind: 'waiting', version: '2.0.0', waitsFor: '' })).toBe('Update to 2.0.0 Is Waiting…')
})
