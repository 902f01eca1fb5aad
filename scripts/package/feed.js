// The update feed: which addresses it may have, and the files in which electron-updater finds each system's packages.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Each processor is built on a machine of its own, so electron-builder's own latest-mac.yml would hold only one. */
const LISTS = {
  'latest.yml': /\.exe$/,
  'latest-mac.yml': /-mac-.*\.zip$/,
  'latest-linux.yml': /(_amd64\.deb|x86_64\.AppImage)$/,
  'latest-linux-arm64.yml': /arm64\.(deb|AppImage)$/,
}

export function feedProblem(feed) {
  if (!URL.canParse(feed)) return 'is not a web address.'
  const { protocol, hostname, username, password, search } = new URL(feed)
  if (username || password || search) return 'must hold no password and no query: every copy of the app carries it.'
  const isLoopback = ['127.0.0.1', '[::1]', 'localhost'].includes(hostname)
  if (protocol === 'https:' || (protocol === 'http:' && isLoopback)) return null
  return 'must start with https://. Plain http: is for loopback only.'
}

/** Lists the packages that are in the folder. */
export function writeFeed(folder, version) {
  for (const [list, pattern] of Object.entries(LISTS)) {
    const packages = readdirSync(folder).filter((name) => pattern.test(name))
    if (packages.length === 0) continue
    const entries = packages.map((name) => {
      const bytes = readFileSync(join(folder, name))
      const sha512 = createHash('sha512').update(bytes).digest('base64')
      return `  - url: ${name}\n    sha512: ${sha512}\n    size: ${bytes.length}\n`
    })
    writeFileSync(join(folder, list), `version: ${version}\nfiles:\n${entries.join('')}`)
  }
}
