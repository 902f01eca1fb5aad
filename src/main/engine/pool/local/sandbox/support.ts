// Says why this computer cannot confine a server, and what the person can do about it.
import { existsSync, readFileSync } from 'node:fs'

export interface SandboxProblem {
  reason: string
  advice: string
}

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

export function problemOfSystem(platform = process.platform): SandboxProblem | null {
  if (platform === 'linux' || platform === 'darwin') return null
  return {
    reason: `Patchbay has no sandbox on ${platform === 'win32' ? 'Windows' : 'this system'}.`,
    advice: 'Switch the sandbox off if you trust this server, or run Patchbay on Linux or macOS.',
  }
}

export function missingPrograms(names: string[]): SandboxProblem {
  const packages = names.map((name) => (name === 'bwrap' ? 'bubblewrap' : name))
  return {
    reason: `The sandbox needs ${new Intl.ListFormat('en-GB').format(packages)}, which Patchbay did not find.`,
    advice: `On Debian and Ubuntu, run "sudo apt install ${packages.join(' ')}". Other systems use the same names.`,
  }
}

/** `said` is what the trial printed. */
export function failedTrial(said: string, isRestricted = isRestrictedByAppArmor()): SandboxProblem {
  const line = said.trim().split('\n', 1)[0]?.slice(0, 300) || 'no reason given'
  if (isRestricted && /Permission denied|not permitted/.test(line))
    return {
      reason: `AppArmor does not let Patchbay make a sandbox, as on Ubuntu 24.04 and later (${line}).`,
      advice:
        'Install Patchbay from its .deb, or run "sudo node scripts/setup.js apparmor" in its folder. Then start it again.',
    }
  return {
    reason: `The system would not make a sandbox (${line}).`,
    advice:
      process.platform === 'darwin'
        ? 'Start Patchbay outside any other sandbox.'
        : 'Allow user namespaces: set user.max_user_namespaces above 0 and kernel.unprivileged_userns_clone to 1 with sysctl. A container must allow them too.',
  }
}

function isRestrictedByAppArmor(): boolean {
  return existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, 'utf8').trim() === '1'
}
