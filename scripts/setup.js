// `npm run setup`, and the parts of it that run alone.
import { allowUserNamespaces } from './setup/apparmor.js'
import { removeLinkToClone } from './setup/git-install.js'
import { ensureBuilt, setUp } from './setup/index.js'
import { IS_CHECKOUT } from './setup/install.js'
import { findRuntime } from './setup/runtime.js'
import { installSystemPackages } from './setup/system-packages.js'

const PARTS = {
  all: () => setUp({ forTests: IS_CHECKOUT }),
  /** This part and the next are the ones that need root. */
  system: () => installSystemPackages(['run', 'compile', 'test']),
  apparmor: () => allowUserNamespaces(findRuntime().executable),
  /** npm runs this before it builds keytar, which needs the system's packages by then. */
  preinstall: () => IS_CHECKOUT || setUp({ withKeytar: false }),
  /** npm runs this before it packs, and as it installs from git. */
  prepare: () => ensureBuilt().then(removeLinkToClone),
}

const [name = 'all'] = process.argv.slice(2)
if (Object.hasOwn(PARTS, name)) await PARTS[name]()
else {
  console.error(`Set-up has no part "${name}". It has: ${Object.keys(PARTS).join(', ')}.`)
  process.exitCode = 2
}
