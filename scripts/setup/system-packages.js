// Installs the Debian packages that a purpose needs and this Linux lacks, or prints the command that would.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { IS_ROOT_USER, isOnPath, run } from './install.js'

let libraries
const library = (name) => () => {
  libraries ??= spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout ?? ''
  return libraries.includes(name)
}
const command = (name) => () => isOnPath(name)
const header = (name) => () => spawnSync('pkg-config', ['--exists', name]).status === 0

/** Each package, with a check that works on any distribution. Newer releases add `t64` to some names. */
const PACKAGES = {
  run: {
    'libgtk-3-0t64 | libgtk-3-0': library('libgtk-3.so.0'),
    'libasound2t64 | libasound2': library('libasound.so.2'),
    libnss3: library('libnss3.so'),
    libgbm1: library('libgbm.so.1'),
    libxss1: library('libXss.so.1'),
    libnotify4: library('libnotify.so.4'),
    'libsecret-1-0': library('libsecret-1.so.0'),
    'dbus-bin | dbus': command('dbus-send'),
    'xdg-utils': command('xdg-open'),
    'x11-utils': command('xprop'),
    'fonts-dejavu-core': () => existsSync('/usr/share/fonts'),
    // These two confine local servers.
    bubblewrap: command('bwrap'),
    socat: command('socat'),
  },
  // keytar is compiled where its prebuilt binary cannot be fetched.
  compile: {
    'libsecret-1-dev': header('libsecret-1'),
    'pkg-config': command('pkg-config'),
    'g++': command('g++'),
    make: command('make'),
    python3: command('python3'),
  },
  test: {
    xvfb: command('Xvfb'),
    dbus: command('dbus-daemon'),
    'gnome-keyring': command('gnome-keyring-daemon'),
    'libglib2.0-bin': command('gdbus'),
    openssl: command('openssl'),
    procps: command('pgrep'),
    openbox: command('openbox'),
    xdotool: command('xdotool'),
    postgresql: () => isOnPath('initdb') || existsSync('/usr/lib/postgresql'),
    'openssh-client': command('ssh'),
    'openssh-server': () => isOnPath('sshd') || existsSync('/usr/sbin/sshd'),
  },
}

/** Debian starts these servers as it installs them, and at every boot, unless the file is there. Tests run their own. */
const OFF_SWITCHES = [
  { name: 'openssh-server', file: '/etc/ssh/sshd_not_to_be_run', line: '' },
  {
    name: 'postgresql',
    file: '/etc/postgresql-common/createcluster.d/patchbay.conf',
    line: 'create_main_cluster = false',
  },
]

export const RUNTIME_PACKAGES = Object.keys(PACKAGES.run)

export function installSystemPackages(purposes) {
  if (process.platform !== 'linux') return
  const wanted = purposes.flatMap((purpose) => Object.entries(PACKAGES[purpose]))
  const missing = wanted.filter(([, isThere]) => !isThere()).map(([name]) => name)
  if (missing.length === 0) return
  const offSwitches = OFF_SWITCHES.filter(({ name }) => missing.includes(name))
  if (!IS_ROOT_USER || !isOnPath('apt-get')) {
    console.error('Some system packages are missing. On Debian and Ubuntu this installs them:')
    for (const { file, line } of offSwitches) {
      console.error(`  sudo mkdir -p ${dirname(file)} && echo '${line}' | sudo tee ${file}`)
    }
    console.error(`  sudo apt-get satisfy '${missing.join(', ')}'`)
    return
  }
  console.error(`Installing system packages: ${missing.join(', ')}`)
  for (const { name, file, line } of offSwitches) {
    console.error(`${file} keeps ${name} from running as a service.`)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, `${line}\n`)
  }
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  run('apt-get', ['update', '-qq'], { env })
  run('apt-get', ['satisfy', '-qq', '--no-install-recommends', '--no-remove', missing.join(', ')], { env })
}
