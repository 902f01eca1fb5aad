// `npm run test:deb`: installs the .deb of dist/, runs the story on it as a plain user with no Node, and removes it.
// Arguments go to Playwright: `npm run test:deb -- installed` runs one file.
import { execFileSync, spawnSync } from 'node:child_process'
import { chownSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setUp } from './setup/index.js'
import { IS_ROOT_USER, ROOT, run } from './setup/install.js'
import { findRuntime } from './setup/runtime.js'

const APP = '/opt/Patchbay/patchbay'

function stop(message) {
  console.error(message)
  process.exit(1)
}

function asRoot(command, ...args) {
  if (IS_ROOT_USER) run(command, args)
  else run('sudo', [command, ...args], { stdio: 'inherit' })
}

/** Every program of the system but Node's. */
function pathWithoutNode(folder) {
  mkdirSync(folder)
  for (const name of readdirSync('/usr/bin')) {
    if (!/^(node|nodejs|npm|npx)$/.test(name)) symlinkSync(join('/usr/bin', name), join(folder, name))
  }
  return folder
}

function runStory(home) {
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody']))
  const user = IS_ROOT_USER ? { uid: idOf('-u'), gid: idOf('-g') } : {}
  if (IS_ROOT_USER) chownSync(home, user.uid, user.gid)
  const env = {
    PATH: pathWithoutNode(join(home, 'bin')),
    HOME: home,
    ELECTRON_RUN_AS_NODE: '1',
    PATCHBAY_TEST_APP: APP,
  }
  const args = [
    'node_modules/@playwright/test/cli.js',
    'test',
    '--output',
    join(home, 'results'),
    ...process.argv.slice(2),
  ]
  const { status, error } = spawnSync(findRuntime().executable, args, { cwd: ROOT, env, stdio: 'inherit', ...user })
  if (error) console.error(`The test could not start. Can every user read ${ROOT}? ${error.message}`)
  return status ?? 1
}

const dist = join(ROOT, 'dist')
const deb = existsSync(dist) && readdirSync(dist).find((name) => name.endsWith('.deb'))
if (!deb) stop('There is no .deb in dist/. Run "npm run dist" first.')
if (existsSync(APP)) stop('Patchbay is installed on this computer, and this test would remove it.')
await setUp({ forTests: true })

const home = mkdtempSync(join(tmpdir(), 'patchbay-deb-'))
asRoot('apt-get', 'install', '-qq', '--no-install-recommends', join(dist, deb))
try {
  process.exitCode = runStory(home)
} finally {
  asRoot('dpkg', '--purge', 'patchbay')
  rmSync(home, { recursive: true, force: true })
}
