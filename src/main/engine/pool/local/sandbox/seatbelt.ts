// Turns a view into the command line that confines a server on macOS.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
import { wordsOf } from './inner-command.ts'
import { foldersAbove, isUnderAny } from './paths.ts'
import type { View } from './view.ts'

/** A rule for one operation outranks any for `file-write*`, and the library has such rules for these two. */
const WRITE = 'file-write* file-write-create file-write-unlink'

function rule(start: string, filter: string, names: string[]): string[] {
  return names.map((name) => `(${start} (${filter} ${JSON.stringify(name)}))`)
}

export function seatbelted(command: string, view: View, proxy?: { http: number; socks: number }): string[] {
  const line = wrapCommandWithSandboxMacOS({
    command,
    needsNetworkRestriction: true,
    httpProxyPort: proxy?.http,
    socksProxyPort: proxy?.socks,
    readConfig: { denyOnly: ['/'], literalAllowWithinDeny: view.read },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/stdout', '/dev/stderr'],
      literalAllowOnly: view.write,
      denyWithinAllow: [],
      literalDenyWithinAllow: view.readOnly,
      allowByDefault: true,
    },
    binShell: '/bin/sh',
  })
  const words = wordsOf(line)
  const profile = words.indexOf('-p') + 1
  const within = (paths: string[]) =>
    paths.filter((path) => isUnderAny(path, view.hidden) && !view.hidden.includes(path))
  // The last rule that fits decides. The library cannot allow writes inside a folder that it denies, or close the keychain.
  const rules = [
    ...rule('allow file-read-metadata', 'literal', ['/tmp', '/var', ...view.links.map(({ at }) => at)]),
    ...rule(`deny file-read-data ${WRITE}`, 'subpath', view.hidden),
    ...rule('allow file-read-data', 'subpath', within(view.read)),
    ...rule(`allow ${WRITE}`, 'subpath', within(view.write)),
    // Rules go by path, so a hidden folder would be open once one above it had been renamed.
    ...rule('deny file-write-unlink', 'literal', [...new Set(view.hidden.flatMap((path) => foldersAbove(path)))]),
    ...rule('deny mach-lookup', 'global-name', ['com.apple.SecurityServer', 'com.apple.securityd.xpc']),
  ]
  return words.with(profile, [words[profile], ...rules].join('\n')).with(0, '/usr/bin/env')
}
