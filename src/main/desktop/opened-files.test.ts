import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { filesAmong } from './opened-files.ts'

test('paths and file URLs become whole paths, and switches are left out', () => {
  const spaced = resolve('My Downloads/100% notes #2.mcpb')
  expect(filesAmong(['--no-sandbox', 'a.dxt', '', spaced, '-psn_0_1', pathToFileURL(spaced).href])).toEqual([
    resolve('a.dxt'),
    spaced,
    spaced,
  ])
})

test('a file URL that cannot be read is passed on, and does not stop the start', () => {
  expect(filesAmong(['file:///a%2Fb.mcpb'])).toEqual(['file:///a%2Fb.mcpb'])
})
