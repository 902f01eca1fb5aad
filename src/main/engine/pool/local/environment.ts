// The small part of Patchbay's own environment that a child inherits. Nothing else reaches a server.
import { layered as bySystem } from '../../../system/environment.ts'
import type { Host } from '../../host.ts'
import { authorityVariables } from './authority-variables.ts'

const INHERITED = new RegExp(
  `^(${[
    'PATH|USER|LOGNAME|SHELL|TMPDIR|TEMP|TMP',
    'LANG|LANGUAGE|LC_[A-Z]+|TZ',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_(RUNTIME_DIR|CONFIG_HOME|DATA_HOME|CACHE_HOME|STATE_HOME)',
    '(HTTP|HTTPS|ALL|NO)_PROXY',
    'NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE',
    // Many programs on Windows cannot start, or find the network, without these.
    'PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA',
    String.raw`PROGRAM(DATA|FILES|FILES\(X86\)|W6432)|PROCESSOR_ARCHITECTURE`,
  ].join('|')})$`,
  'i',
)

/** Later layers win. */
export function layered(...layers: Record<string, string>[]): Record<string, string> {
  return bySystem(layers)
}

export function inheritedEnvironment(host: Pick<Host, 'env' | 'home' | 'places'>): Record<string, string> {
  const { env, home } = host
  const inherited: Record<string, string> = { HOME: home }
  for (const [name, value] of Object.entries(env))
    if (value !== undefined && INHERITED.test(name)) inherited[name] = value
  return { ...inherited, ...authorityVariables(host) }
}
