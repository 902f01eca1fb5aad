// `npm run dist`: packages the app for this system into dist/. PATCHBAY_UPDATE_FEED is where it will look for updates.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { makeDeb } from './package/deb.js'
import { feedProblem, writeFeed } from './package/feed.js'
import { pack, readManifest } from './package/pack.js'
import { hasKeytar } from './setup/dependencies.js'
import { setUp } from './setup/index.js'
import { isOnPath, ROOT } from './setup/install.js'
import { findRuntime } from './setup/runtime.js'

const output = join(ROOT, 'dist')
const feed = process.env.PATCHBAY_UPDATE_FEED
if (feed && feedProblem(feed)) {
  console.error(`PATCHBAY_UPDATE_FEED ${feedProblem(feed)}`)
  process.exit(2)
}

await setUp()
if (!hasKeytar()) throw new Error('keytar did not build, and a package without it could not use the keychain.')
const manifest = readManifest('.')
const unpacked = pack({ output, manifest, feed })
if (unpacked && isOnPath('dpkg-deb')) makeDeb(unpacked, manifest)
else if (unpacked) console.error('There is no dpkg-deb on PATH, so no .deb was made.')
writeFeed(output, manifest.version)

const made = readdirSync(output).filter((name) => !/^(\.|builder-)/.test(name))
console.log(made.map((name) => join('dist', name)).join('\n'))
if (!feed) console.error('PATCHBAY_UPDATE_FEED is not set, so these do not update themselves.')
if (findRuntime().source !== 'official') {
  console.error('These hold a stand-in Electron. Release only from the official one.')
}
