// The decisions about updates: who can update, when to check, what may be fetched, what to wait for and what to say.
import type { UpdateState } from '#shared/contract/updates.ts'
import { messageOf } from '#shared/errors.ts'
import { urlProblem, zoneOfHost } from '../../engine/safety/url-policy.ts'

const HOUR_MS = 3_600_000

export type PackageKind = 'deb' | 'appImage' | 'nsis' | 'mac'

interface Build {
  platform: NodeJS.Platform
  isPackaged: boolean
  isAppImage: boolean
  /** What the package's `package-type` file says. */
  packageType: string | undefined
  feed: string | undefined
}

export type Source = { kind: PackageKind; feed: URL }

function kindOf({ platform, isAppImage, packageType }: Build): PackageKind | undefined {
  if (platform === 'win32') return 'nsis'
  if (platform === 'darwin') return 'mac'
  if (isAppImage) return 'appImage'
  return packageType === 'deb' ? 'deb' : undefined
}

export function sourceOf(build: Build): Source | { why: string } {
  if (!build.isPackaged) return { why: 'It has no update feed. Update it with git or npm, as you installed it.' }
  if (!build.feed) return { why: 'It was built without an update feed. To update, install a newer package over it.' }
  const problem = urlProblem(build.feed)
  if (problem) return { why: 'Its update feed is not an https: address. To update, install a newer package over it.' }
  const kind = kindOf(build)
  return kind ? { kind, feed: new URL(build.feed) } : { why: 'It was not installed from a package.' }
}

/** For the feed's own file, the packages that it names, and every redirect. */
export function mayFetch(feed: URL, url: string): boolean {
  if (urlProblem(url)) return false
  return zoneOfHost(new URL(url)) !== 'loopback' || zoneOfHost(feed) === 'loopback'
}

export function mayCheck({ kind }: UpdateState): boolean {
  return ['unchecked', 'newest', 'failed', 'ready'].includes(kind)
}

export function isCheckDue(isChosen: boolean | undefined, state: UpdateState, sinceLastMs: number): boolean {
  if (!isChosen || !mayCheck(state)) return false
  // A clock that was set back must not put off every check until it has caught up.
  return Math.abs(sinceLastMs) >= (state.kind === 'failed' ? 3 : 24) * HOUR_MS
}

/** Null if a restart would cut nothing short. `agents` has a name for each live run. */
export function waitsFor(agents: string[], prompts: number): string | null {
  const names = new Intl.ListFormat('en').format(new Set(agents))
  const parts = [
    ...(agents.length > 0 ? [`${names} to close`] : []),
    ...(prompts > 0 ? [`your answer to ${prompts} ${prompts === 1 ? 'request' : 'requests'}`] : []),
  ]
  return parts.join(', and for ') || null
}

/** The library's own messages hold stack traces, headers and whole pages. The first row that matches is shown. */
const CAUSES: [RegExp, string][] = [
  [/ERR_CHECKSUM_MISMATCH/, 'It does not match the checksum that the feed gives.'],
  [/ERR_UPDATER_NO_CHECKSUM/, 'The feed gives no checksum for it.'],
  [/ERR_UPDATER_INVALID_SIGNATURE/, 'It is not signed by the makers of this copy.'],
  [/ERR_UPDATER_CHANNEL_FILE_NOT_FOUND/, 'The feed has no release for this system.'],
  [/ERR_UPDATER_|TypeError/, 'What the feed sent is not a list of releases for this system.'],
  [/ERR_BLOCKED_BY_CLIENT/, 'The feed points to an address that is not safe to download from.'],
  [/ERR_(CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED|CONNECTION_(RESET|CLOSED))/, 'The connection was cut.'],
  [/ERR_(INTERNET_DISCONNECTED|NAME_NOT_RESOLVED|CONNECTION_REFUSED)/, 'The feed cannot be reached.'],
  [/ENOSPC/, 'The disk is full.'],
]

export function causeOf(error: unknown): string {
  const [line = ''] = messageOf(error).split('\n', 1)
  const kind = error instanceof Error ? `${error.name} ${'code' in error ? String(error.code) : ''}` : ''
  const known = CAUSES.find(([pattern]) => pattern.test(`${kind} ${line}`))
  return known?.[1] ?? line.slice(0, 300).replace(/\.?$/, '.')
}

export function menuLabel(state: UpdateState | undefined): string {
  if (state?.kind === 'ready') return `Update to ${state.version}…`
  if (state?.kind === 'waiting') return `Update to ${state.version} Is Waiting…`
  return 'Check for Updates…'
}
