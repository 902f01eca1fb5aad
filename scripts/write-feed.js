// `node scripts/write-feed.js FOLDER`: writes the update feed for the packages of all systems, once they are in one folder.
import { writeFeed } from './package/feed.js'
import { readManifest } from './package/pack.js'

writeFeed(process.argv[2] ?? 'dist', readManifest('.').version)
