// `npm run test:deb`: installs the .deb of dist/, tests it as a plain user with no Node, updates it, and removes it.
// Arguments go to Playwright: `npm run test:deb -- updates` runs one file.
import { execFileSync, spawnSync } from 'node:child_process'
import { chownSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { asRoot, prepareUpdate } from './package/update-scene.js'
import { setUp } from './setup/index.js'
import { IS_ROOT_USER, ROOT } from './setup/install.js'
import { findRuntime } from './setup/runtime.js'

const APP = '/opt/Patchbay/patchbay'
const SCRATCH_USER = 'patchbay-test'

function stop(message) {
  console.error(message)
  process.exit(1)
}

/** Every program of the system but Node's. */
function pathWithoutNode(folder) {
  mkdirSync(folder)
  for (const name of readdirSync('/usr/bin')) {
    if (!/^(node|nodejs|npm|npx)$/.test(name)) symlinkSync(join('/usr/bin', name), join(folder, name))
  }
  return folder
}

/** Returns a function that runs Playwright as that user, and says whether it passed. */
function playwrightFor(user, home) {
  const idOf = (flag) => Number(execFileSync('id', [flag, user]))
  const ids = IS_ROOT_USER ? { uid: idOf('-u'), gid: idOf('-g') } : {}
  if (IS_ROOT_USER) chownSync(home, ids.uid, ids.gid)
  const PATH = pathWithoutNode(join(home, 'bin'))
  const args = ['node_modules/@playwright/test/cli.js', 'test', '--output', join(home, 'results')]
  return (variables, more, stdio = 'inherit') => {
    const env = { PATH, HOME: home, ELECTRON_RUN_AS_NODE: '1', PATCHBAY_TEST_APP: APP, ...variables }
    const words = [...args, ...more, ...process.argv.slice(2)]
    const { status, error } = spawnSync(findRuntime().executable, words, { cwd: ROOT, env, stdio, ...ids })
    if (error) console.error(`The test could not start. Can every user read ${ROOT}? ${error.message}`)
    return status === 0
  }
}

const dist = join(ROOT, 'dist')
const deb = existsSync(dist) && readdirSync(dist).find((name) => name.endsWith('.deb'))
if (!deb) stop('There is no .deb in dist/. Run "npm run dist" first.')
if (existsSync(APP)) stop('Patchbay is installed on this computer, and this test would remove it.')
await setUp({ forTests: true })

// A signal ends Playwright, and this script goes on to undo what it did to the system.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => (process.exitCode = 1))
const undo = []
try {
  const home = mkdtempSync(join(tmpdir(), 'patchbay-deb-'))
  undo.push(() => rmSync(home, { recursive: true, force: true }))
  const user = IS_ROOT_USER ? SCRATCH_USER : userInfo().username
  if (IS_ROOT_USER) {
    asRoot('useradd', '--no-create-home', '--home-dir', home, user)
    undo.push(() => asRoot('userdel', '--force', user))
  }
  asRoot('apt-get', 'install', '-qq', '--no-install-recommends', join(dist, deb))
  undo.push(() => asRoot('dpkg', '--purge', 'patchbay'))

  const playwright = playwrightFor(user, home)
  const wantsUpdate = playwright({ PATCHBAY_TEST_FEED: 'http://127.0.0.1:0' }, ['--list'], 'ignore')
  const results = [playwright({}, wantsUpdate ? ['--pass-with-no-tests'] : [])]
  if (wantsUpdate) results.push(playwright(await prepareUpdate({ user, home, undo }), ['--workers=1']))
  if (results.includes(false)) process.exitCode = 1
} finally {
  for (const step of undo.toReversed()) {
    try {
      step()
    } catch (error) {
      console.error(error.message)
      process.exitCode = 1
    }
  }
}
