// Makes the .deb from the unpacked app with `dpkg-deb` alone. electron-builder's own target downloads its tools.
import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { appArmorProfile } from '../setup/apparmor.js'
import { ROOT, run } from '../setup/install.js'
import { RUNTIME_PACKAGES } from '../setup/system-packages.js'

/** The .deb is put beside the unpacked folder. */
export function makeDeb(unpacked, { name, version, description }, compression = 9) {
  const tree = join(unpacked, '../deb')
  const files = {
    'opt/Patchbay': unpacked,
    'opt/Patchbay/resources/install-update': 'resources/linux/install-update',
    'usr/share/polkit-1/actions/app.patchbay.desktop.policy': 'resources/linux/update.policy',
    'usr/bin/patchbay': 'resources/linux/patchbay',
    'usr/share/applications/patchbay.desktop': 'resources/linux/patchbay.desktop',
    'usr/share/mime/packages/patchbay.xml': 'resources/linux/mime-types.xml',
    'usr/share/icons/hicolor/512x512/apps/patchbay.png': 'resources/icon.png',
    'usr/share/icons/hicolor/scalable/apps/patchbay.svg': 'resources/icon.svg',
    'usr/share/doc/patchbay/copyright': 'LICENSE',
    'DEBIAN/postinst': 'resources/linux/postinst',
    'DEBIAN/postrm': 'resources/linux/postrm',
  }
  for (const [to, from] of Object.entries(files)) {
    cpSync(resolve(ROOT, from), join(tree, to), { recursive: true, verbatimSymlinks: true })
  }
  const profile = appArmorProfile(name, '/opt/Patchbay/patchbay')
  writeFileSync(join(tree, 'opt/Patchbay/resources/apparmor-profile'), profile)
  writeFileSync(join(tree, 'opt/Patchbay/resources/package-type'), 'deb')

  const ask = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' }).split(/\s/)[0]
  const architecture = ask('dpkg', '--print-architecture')
  const control = {
    Package: name,
    // To dpkg, 1.0.0-beta comes after 1.0.0, and 1.0.0~beta before it.
    Version: version.replace('-', '~'),
    Architecture: architecture,
    Maintainer: 'Patchbay contributors',
    Section: 'devel',
    Priority: 'optional',
    'Installed-Size': ask('du', '-sk', tree),
    Depends: RUNTIME_PACKAGES.join(', '),
    Recommends: 'gnome-keyring | kwalletmanager | keepassxc, pkexec | policykit-1',
    Description: `MCP gateway for AI agents\n ${description}`,
  }
  const lines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`)
  writeFileSync(join(tree, 'DEBIAN/control'), lines.join(''))

  run('chmod', ['-R', 'u=rwX,go=rX', tree])
  // Chromium's sandbox falls back on this helper where the system allows no user namespaces, as Ubuntu does.
  chmodSync(join(tree, 'opt/Patchbay/chrome-sandbox'), 0o4755)
  const deb = join(unpacked, `../${name}_${version}_${architecture}.deb`)
  run('dpkg-deb', ['--root-owner-group', '-Zzstd', `-z${compression}`, '--build', tree, deb])
  rmSync(tree, { recursive: true })
}
