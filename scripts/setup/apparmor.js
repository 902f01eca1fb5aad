// Ubuntu 24.04 and later give user namespaces only to programs whose AppArmor profile names them. Chromium's sandbox
// needs them, and so does bubblewrap, which inherits the profile of the Patchbay that starts it.
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { IS_ROOT_USER, ROOT, run } from './install.js'

const RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

/** It restricts nothing. */
export function appArmorProfile(name, executable) {
  const literal = executable.replaceAll(/["\\*?[\]{}^@]/g, '\\$&')
  return `abi <abi/4.0>,\n\nprofile ${name} "${literal}" flags=(unconfined) {\n  userns,\n}\n`
}

export function allowUserNamespaces(executable) {
  // A container sees its host's restriction, and has no AppArmor to load a profile with.
  if (!existsSync(RESTRICTION) || !existsSync('/sys/kernel/security/apparmor')) return
  if (readFileSync(RESTRICTION, 'utf8').trim() === '0') return
  const path = realpathSync(executable)
  const name = `patchbay-${createHash('sha256').update(path).digest('hex').slice(0, 8)}`
  const file = join('/etc/apparmor.d', name)
  if (existsSync(file)) return
  if (!IS_ROOT_USER) {
    console.error('AppArmor keeps this copy of Patchbay from starting its sandboxes. This adds a profile that lets it:')
    console.error(`  sudo '${process.execPath}' '${join(ROOT, 'scripts/setup.js')}' apparmor`)
    return
  }
  console.error(`Adding the AppArmor profile ${file}`)
  const profile = appArmorProfile(name, path)
  run('apparmor_parser', ['--replace'], { input: profile, stdio: ['pipe', 2, 2] })
  writeFileSync(file, profile)
}
