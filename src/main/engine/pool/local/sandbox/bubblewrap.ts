// Turns a view into the command line that confines a server on Linux.
import { wrapCommandWithSandboxLinux } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js'
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js'
import { wordsOf } from './inner-command.ts'
import { foldersAbove, isUnder, isUnderAny } from './paths.ts'
import type { View } from './view.ts'

export interface LinuxPrograms {
  bwrap: string
  socat: string
  bash: string
}

type Mount = { kind: '--tmpfs' | '--bind' | '--ro-bind'; at: string; index: number }

function mountsIn(words: string[]): Mount[] {
  return words.flatMap((kind, index): Mount[] => {
    if (kind === '--tmpfs') return [{ kind, at: words[index + 1] ?? '', index }]
    return kind === '--bind' || kind === '--ro-bind' ? [{ kind, at: words[index + 2] ?? '', index }] : []
  })
}

/**
 * The library hides a folder behind an empty one in memory, where a write would seem to work and then be lost. Those
 * become read-only, except for `/tmp` itself. Links that were hidden with them are put back first.
 */
function sealed(words: string[], view: View): string[] {
  const scratch = mountsIn(words).find(({ kind, at }) => kind === '--tmpfs' && at === '/tmp')
  const inScratch = [...view.read, ...view.links.map(({ at }) => at)].flatMap((path) => foldersAbove(path).at(-3) ?? [])
  const covers = [...new Set(inScratch)].filter((folder) => isUnder(folder, '/tmp')).flatMap((at) => ['--tmpfs', at])
  const covered = scratch ? words.toSpliced(scratch.index + 2, 0, ...covers) : words
  const mounts = mountsIn(covered)
  const topAt = (path: string) => mounts.findLast(({ at }) => isUnder(path, at))
  const links = view.links.filter(({ at }) => topAt(at)?.kind === '--tmpfs')
  const empty = mounts.filter((mount) => mount.kind === '--tmpfs' && mount.at !== '/tmp' && topAt(mount.at) === mount)
  return covered.toSpliced(
    covered.indexOf('--dev'),
    0,
    ...links.flatMap(({ at, target }) => ['--symlink', target, at]),
    ...(topAt(view.cwd)?.kind === '--tmpfs' ? ['--dir', view.cwd] : []),
    ...empty.flatMap(({ at }) => ['--remount-ro', at]),
    // The first process inside is written there, so that it can be asked to end.
    '--info-fd',
    '4',
  )
}

/** The library's own relays listen on these, inside. */
const RELAYS = { http: 3128, socks: 1080 }
const MOST_FORWARDS = 8

/** Database drivers know no proxy. So an accepted port of this computer is offered inside too, and leads to the proxy. */
export function forwardsOf(ports: number[], { socat }: LinuxPrograms): string[] {
  const free = [...new Set(ports)].filter((port) => port > 1023 && !Object.values(RELAYS).includes(port))
  return free.slice(0, MOST_FORWARDS).map((port) => {
    const ends = [`TCP4-LISTEN:${port},fork,reuseaddr`, `PROXY:127.0.0.1:127.0.0.1:${port},proxyport=${RELAYS.http}`]
    return `${quote([socat, '-t', '60', ...ends])} >/dev/null 2>&1 &`
  })
}

export async function bubblewrapped(
  command: string,
  view: View,
  { bwrap, socat, bash }: LinuxPrograms,
  proxy?: { http: string; socks: string },
): Promise<string[]> {
  // The library mounts what is read over what is written. Naming such a folder as hidden has it mounted once more.
  const buried = view.write.filter((folder) =>
    isUnderAny(
      folder,
      view.read.filter((path) => path !== folder),
    ),
  )
  const line = await wrapCommandWithSandboxLinux({
    command,
    needsNetworkRestriction: true,
    httpSocketPath: proxy?.http,
    socksSocketPath: proxy?.socks,
    readConfig: { denyOnly: ['/'], literalDenyOnly: [...view.hidden, ...buried], literalAllowWithinDeny: view.read },
    // `allowByDefault` leaves out the library's own list of protected files, for which it makes placeholders.
    writeConfig: { allowOnly: [], literalAllowOnly: view.write, denyWithinAllow: view.readOnly, allowByDefault: true },
    // Its filter would also refuse a server's own sockets, which Chromium and tsx need. The view hides all others.
    allowAllUnixSockets: true,
    bwrapPath: bwrap,
    socatPath: socat,
    binShell: bash,
  })
  return sealed(wordsOf(line), view)
}
