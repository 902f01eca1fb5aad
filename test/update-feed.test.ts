// The feed that a release publishes.
import { createHash } from 'node:crypto'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { feedProblem, writeFeed } from '../scripts/package/feed.js'

test('each system has one list, and that of macOS holds both processors', () => {
  const folder = mkdtempSync(join(tmpdir(), 'patchbay-feed-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const lists = {
    'latest.yml': ['patchbay-1.2.3-win-x64.exe'],
    'latest-mac.yml': ['patchbay-1.2.3-mac-arm64.zip', 'patchbay-1.2.3-mac-x64.zip'],
    'latest-linux.yml': ['patchbay-1.2.3-linux-x86_64.AppImage', 'patchbay_1.2.3_amd64.deb'],
  }
  const others = ['patchbay-1.2.3-mac-x64.dmg', 'patchbay-1.2.3-win-x64.exe.blockmap']
  for (const name of [...Object.values(lists).flat(), ...others]) writeFileSync(join(folder, name), name)
  writeFeed(folder, '1.2.3')

  expect(readdirSync(folder).filter((name) => name.endsWith('.yml'))).toHaveLength(3)
  for (const [list, names] of Object.entries(lists)) {
    const files = names.map((url) => ({
      url,
      sha512: createHash('sha512').update(url).digest('base64'),
      size: url.length,
    }))
    expect(parse(readFileSync(join(folder, list), 'utf8'))).toEqual({ version: '1.2.3', files })
  }
})

test('a build takes a feed on https: or on loopback, with no password or query', () => {
  for (const feed of ['https://feed.invalid/a', 'http://127.0.0.1:8000']) expect(feedProblem(feed)).toBeNull()
  expect(feedProblem('http://feed.invalid')).toContain('https://')
  expect(feedProblem('https://me:word@feed.invalid')).toContain('no password')
  expect(feedProblem('https://feed.invalid/?key=1')).toContain('no query')
  expect(feedProblem('feed.invalid')).toContain('not a web address')
})
