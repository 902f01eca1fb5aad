// A bundle that must not be installed is refused by name, and leaves nothing behind.
import { randomUUID } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MANIFEST } from '../support/bundles.ts'
import { startEngine } from '../support/engine.ts'
import { zipOf } from '../support/zip.ts'

const SERVER = { name: 'server/index.js', content: '' }
const manifest = (fields = {}) => ({ name: 'manifest.json', content: JSON.stringify({ ...MANIFEST, ...fields }) })
const withEntries = (...entries) => zipOf([manifest(), SERVER, ...entries])
const withManifest = (fields, ...entries) => zipOf([manifest(fields), SERVER, ...entries])
const binary = (command) => ({ server: { type: 'binary', entry_point: 'bin/tool', mcp_config: { command } } })
const OTHER = process.platform === 'darwin' ? 'linux' : 'darwin'
const OTHER_PROGRAM = Buffer.from(OTHER === 'darwin' ? 'cffaedfe' : '7f454c46', 'hex')
const MIB = 1024 * 1024

const REFUSED: [Buffer, RegExp][] = [
  [Buffer.alloc(0), /not a whole zip/],
  [Buffer.from('Some text'), /not a whole zip/],
  [withEntries().subarray(0, -30), /not a whole zip/],
  [withEntries({ name: 'a', content: 'abc', statedChecksum: 1 }), /damaged at "a": its checksum/],
  [Buffer.concat([withEntries(), Buffer.from('MCPB_SIG_V1\0\0\0\0nonsenseMCPB_SIG_END')]), /signature cannot be read/],
  [zipOf([SERVER]), /no manifest\.json/],
  [zipOf([{ name: 'manifest.json', content: '{' }]), /not valid JSON/],
  [zipOf([{ name: 'manifest.json', content: 'null' }]), /no manifest_version/],
  [withManifest({ version: undefined }), /not valid\. "version"/],
  [withManifest({ manifest_version: '2.0', server: {} }), /reads up to 0\.4/],
  [zipOf([manifest()]), /lacks its entry point, "server\/index\.js"/],
  [withManifest({ server: { ...MANIFEST.server, entry_point: '../x.js' } }), /leads out of its folder/],
  [withManifest(binary('${__dirname}/../../tool')), /leads out of its folder/],
  [withManifest(binary('bin/tool')), /lacks its entry point/],
  [withManifest({ compatibility: { platforms: [OTHER] } }), /for another system: it runs on (macOS|Linux)/],
  [withManifest(binary('bin/tool'), { name: 'bin/tool', content: OTHER_PROGRAM }), /for another system/],
  [withEntries({ name: 'a', content: Buffer.alloc(3 * MIB) }), /too large when unpacked: the limit is 2 MiB/],
  [withEntries({ name: 'a', content: Buffer.alloc(3 * MIB), statedSize: 10 }), /damaged at "a": too many bytes/],
  [Buffer.alloc(MIB + 1), /larger than 1 MiB/],
  [withEntries(...Array.from({ length: 20 }, (_, at) => ({ name: `${at}` }))), /more than 20 files/],
  ...['../out', 'a/../../out', '/out', 'C:/out', String.raw`..\out`, '../out/'].map((name) => [
    withEntries({ name }),
    /path that leads out of its folder/,
  ]),
  [withEntries({ name: 'a\0b' }), /path that cannot be used/],
  ...['..', '/etc', 'a/../..', String.raw`..\out`, ''].map((target) => [
    withEntries({ name: 'link', target }),
    /link that leads out of its folder: "link"/,
  ]),
  [withEntries({ name: 'a/up', target: '..' }, { name: 'out', target: 'a/up/..' }), /link that leads out/],
  [withEntries({ name: 'here', target: '.' }, { name: 'here/out', target: '..' }), /goes through the link "here"/],
  [withEntries({ name: './server//index.js' }), /"server\/index\.js" twice/],
  [withEntries({ name: 'server/index.js/a' }), /goes through the file/],
]

async function opener() {
  const engine = await startEngine({ limits: { bundleBytes: MIB, unpackedBundleBytes: 2 * MIB, bundleFiles: 20 } })
  const path = join(engine.home, 'odd.mcpb')
  const open = (bytes) => {
    writeFileSync(path, bytes)
    return engine.bundles.open(randomUUID(), { path })
  }
  return { engine, open, folder: engine.host.places.bundles }
}

test('each fault is named with the file, and nothing stays on disk', async () => {
  const { engine, open, folder } = await opener()
  for (const [bytes, cause] of REFUSED) {
    const message = await open(bytes).then(JSON.stringify, (error) => error.message)
    expect.soft(message).toMatch(cause)
    expect.soft(message).toMatch(/^odd\.mcpb /)
    expect(existsSync(folder)).toBe(false)
  }
  await expect(engine.bundles.open('a', { path: engine.home })).rejects.toThrow(/is a folder, not a bundle/)
  await expect(engine.bundles.open('b', { path: join(engine.home, 'none') })).rejects.toThrow(/none does not exist/)
  expect(existsSync(join(engine.folder, 'out'))).toBe(false)
})

test('what is only unusual opens: an old .dxt, a byte order mark, extra fields, backslashes and inner links', async () => {
  const { open, folder } = await opener()
  const fields = { manifest_version: undefined, dxt_version: '0.1', extra: 1, author: { name: 'Maker', email: 'none' } }
  const { name, content } = manifest({ ...fields, ...binary('bin/tool') })
  const links = process.platform === 'win32' ? [] : [{ name: 'lib/.bin/tool', target: '../../bin/tool' }]
  const opened = await open(zipOf([{ name, content: `\uFEFF${content}` }, { name: String.raw`bin\tool` }, ...links]))
  expect(opened).toMatchObject({ about: { author: 'Maker', runtime: 'binary' }, missing: null })
  const root = join(folder, readdirSync(folder)[0])
  expect(readFileSync(join(root, 'bin/tool'), 'utf8')).toBe('')
  for (const link of links) {
    expect(readlinkSync(join(root, link.name))).toBe(link.target)
    expect(statSync(join(root, link.name)).mode & 0o777).toBe(0o755)
  }
})
