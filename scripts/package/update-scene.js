// What the test of a real update needs: a newer build, an installed app whose feed is on loopback, and polkit.
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { IS_ROOT_USER, run } from '../setup/install.js'
import { makeDeb } from './deb.js'
import { writeFeed } from './feed.js'
import { pack, readManifest } from './pack.js'

const RULE = '/etc/polkit-1/rules.d/00-patchbay-test.rules'

export function asRoot(command, ...args) {
  if (IS_ROOT_USER) run(command, args)
  else run('sudo', [command, ...args], { stdio: 'inherit' })
}

async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  server.close()
  return `http://127.0.0.1:${port}`
}

/** A container has no system bus. */
function startPolkit(undo) {
  const ping = ['--system', '--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.GetId']
  if (spawnSync('dbus-send', ping).status === 0) return
  run('mkdir', ['-p', '/run/dbus'])
  const bus = Number(execFileSync('dbus-daemon', ['--system', '--fork', '--nopidfile', '--print-pid']))
  undo.push(() => process.kill(bus) && rmSync('/run/dbus/system_bus_socket', { force: true }))
  const polkit = spawn('/usr/lib/polkit-1/polkitd', ['--no-debug'], { stdio: 'ignore' })
  undo.push(() => polkit.kill())
  run('gdbus', ['wait', '--system', '--timeout=60', 'org.freedesktop.PolicyKit1'])
}

/** In place of a password, polkit looks for a file. The rule is for this user and for Patchbay's installer alone. */
function addRule({ user, home, undo }) {
  // Under systemd, polkit has a /tmp of its own.
  const folder = '/run/patchbay-test'
  asRoot('install', '-d', '-o', user, folder)
  undo.push(() => asRoot('rm', '-r', folder))
  const permission = join(folder, 'permission')
  const draft = join(home, 'rule')
  writeFileSync(
    draft,
    `polkit.addRule(function (action, subject) {
      if (action.id !== 'app.patchbay.desktop.update' || subject.user !== ${JSON.stringify(user)}) return null
      try {
        polkit.spawn(['/usr/bin/test', '-e', ${JSON.stringify(permission)}])
        return polkit.Result.YES
      } catch (error) {
        return polkit.Result.NO
      }
    })\n`,
  )
  asRoot('install', '-m', '644', draft, RULE)
  undo.push(() => asRoot('rm', RULE))
  return permission
}

/** Returns the test's variables, and adds to `undo` what puts the system back. */
export async function prepareUpdate(scene) {
  const feed = await freeAddress()
  const output = join(scene.home, 'newer')
  const current = readManifest('.')
  const manifest = { ...current, version: `${Number.parseInt(current.version, 10) + 1}.0.0` }
  const unpacked = pack({ output, manifest, feed, unpackedOnly: true })
  makeDeb(unpacked, manifest, 1)
  writeFeed(output, manifest.version)
  // The installed build has no feed, or a real one. It gets the file that the build of the newer one wrote.
  const config = '/opt/Patchbay/resources/app-update.yml'
  asRoot('install', '-m', '644', join(unpacked, 'resources/app-update.yml'), config)
  scene.undo.push(() => asRoot('rm', config))

  if (!existsSync('/usr/bin/pkexec')) asRoot('apt-get', 'install', '-qq', '--no-install-recommends', 'pkexec')
  const permission = addRule(scene)
  startPolkit(scene.undo)
  return { PATCHBAY_TEST_FEED: feed, PATCHBAY_TEST_NEWER: output, PATCHBAY_TEST_PERMISSION: permission }
}
