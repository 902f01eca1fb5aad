// Brings this copy of Patchbay from a fresh clone or install to one that runs. Each step does nothing once it is done.
import { allowUserNamespaces } from './apparmor.js'
import { build, isFresh } from './build.js'
import { buildKeytar, hasKeytar, installDependencies } from './dependencies.js'
import { fetchRuntime } from './fetch-runtime.js'
import { restoreDependencies } from './git-install.js'
import { IS_CHECKOUT } from './install.js'
import { alone } from './lock.js'
import { findRuntime, versionOf } from './runtime.js'
import { installSystemPackages } from './system-packages.js'

const OLDEST_NODE = '20.19'

async function orExit(work) {
  try {
    if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0) {
      throw new Error(`It needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}.`)
    }
    await alone(work)
  } catch (error) {
    console.error(`Patchbay could not be set up. ${error.message}`)
    process.exit(1)
  }
}

/** `withKeytar: false` is for the middle of an npm install, which builds keytar itself afterwards. */
export function setUp({ forTests = false, withKeytar = true } = {}) {
  return orExit(() => {
    installSystemPackages(['run', ...(hasKeytar() ? [] : ['compile']), ...(forTests ? ['test'] : [])])
    if (IS_CHECKOUT) installDependencies()
    else restoreDependencies()
    if (withKeytar) buildKeytar()
    fetchRuntime()
    const runtime = findRuntime()
    console.error(`Runtime: Electron ${versionOf(runtime)} (${runtime.source})`)
    allowUserNamespaces(runtime.executable)
    build()
  })
}

/** Needs no runtime, so that `npm pack` and an install from git fetch none for it. */
export async function ensureBuilt() {
  if (isFresh()) return
  await orExit(() => {
    installDependencies()
    build()
  })
}
