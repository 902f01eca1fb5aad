// Decides which files a confined server sees, and which of them it may change.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import type { Sandbox } from '#shared/sandbox.ts'
import { entryPath } from '../../../../entries.ts'
import { isTooWide } from '../../../connections/sandbox-check.ts'
import type { Host } from '../../../host.ts'
import type { Launch } from '../started-tree.ts'
import { ownCodeOf } from './own-code.ts'
import { isUnder, isUnderAny, type Link, linksTo, outermost, realPath } from './paths.ts'

const SYSTEM = [
  '/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /snap /nix /gnu /home/linuxbrew /run/current-system',
  '/var/cache/fontconfig /var/lib/ca-certificates /var/lib/snapd/snap',
  '/System /Library /Applications /dev /private/var/db/timezone /private/var/select /private/var/db/dyld',
].flatMap((line) => line.split(' '))
/** A server that runs as root could read these. */
const SYSTEM_SECRETS = ['shadow', 'shadow-', 'gshadow', 'gshadow-', 'ssl/private', 'NetworkManager/system-connections']
  .concat(['rsa', 'ecdsa', 'ed25519'].map((kind) => `ssh/ssh_host_${kind}_key`))
  .map((name) => join('/etc', name))
const DESKTOP = [
  '/run/user',
  '/run/dbus',
  '/tmp/.X11-unix',
  '/tmp/.ICE-unix',
  '/Library/Keychains',
  '/System/Volumes/Data',
]
const KEYCHAINS_IN_HOME = ['.local/share/keyrings', '.local/share/kwalletd', 'Library/Keychains', '.Xauthority']
const CERTIFICATES = /^((NODE_EXTRA|PATCHBAY)_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/
/** An agent, an editor, Git or a shell runs what these say, outside the sandbox. */
const RUN_BY_OTHERS = [
  '.mcp.json .claude .cursor .vscode .codex .gemini .zed .roo .kiro .windsurf .idea opencode.json opencode.jsonc',
  '.git/hooks .git/config .gitconfig .envrc .ssh',
  '.profile .bashrc .bash_profile .bash_login .zshrc .zshenv .zprofile .config/fish',
  '.config/autostart .config/systemd .local/bin Library/LaunchAgents',
].flatMap((line) => line.split(' '))

/** All are real paths. */
export interface View {
  read: string[]
  write: string[]
  /** Hidden although they lie in something that is seen. Only `own` is seen inside them. */
  hidden: string[]
  /** What Patchbay itself hands the server, such as its private home. These are in `read` or `write` too. */
  own: string[]
  /** Inside `write`. */
  readOnly: string[]
  /** The links by which all this was named. */
  links: Link[]
  cwd: string
  /** The person's. */
  home: string
  /** What no setting would show. */
  never: string[]
}

export interface ViewSources {
  host: Pick<Host, 'home' | 'env' | 'places'>
  launch: Launch
  sandbox: Pick<Sandbox, 'read' | 'write'>
  project: string | null
  /** A file of `project` wrote the command, so neither its working folder nor its arguments give it anything. */
  isProjectEntry?: boolean
  privateHome: string
  /** Holds what Patchbay hands to every sandbox. This one gets only `handed`. */
  sharedFolder: string
  handed: string[]
  agentFiles: string[]
}

const realPaths = (paths: readonly string[]) => paths.flatMap((path) => realPath(path) ?? [])

/** A socket can be used even in a folder that is read-only. Seatbelt refuses them all by itself. */
function listeningSockets(): string[] {
  const table = existsSync('/proc/net/unix') ? readFileSync('/proc/net/unix', 'utf8') : ''
  return [...new Set(table.match(/(?<=\d )\/.*/g))]
}

/** What no setting shows. */
function neverSeen({ home, env, places }: ViewSources['host']): string[] {
  const named = [env.XDG_RUNTIME_DIR, env.XAUTHORITY, env.SSH_AUTH_SOCK].flatMap((path) => path || [])
  return realPaths([
    places.folder,
    dirname(places.socket),
    ...DESKTOP,
    ...SYSTEM_SECRETS,
    ...KEYCHAINS_IN_HOME.map((name) => join(home, name)),
    ...named.filter((path) => isAbsolute(path) && !isTooWide(path, home)),
  ])
}

export function viewOf(sources: ViewSources): View {
  const { host, launch, sandbox, project, isProjectEntry, privateHome, handed } = sources
  const home = realPath(host.home) ?? host.home
  const never = [...neverSeen(host), ...realPaths([sources.sharedFolder])]
  const system = realPaths(SYSTEM)
  const allowed = (paths: string[]) => realPaths(paths).filter((path) => !isUnderAny(path, never))

  const readGiven = allowed(sandbox.read)
  const projects = [isProjectEntry ? [] : launch.cwd, project ?? []].flat().filter((folder) => {
    const real = realPath(folder) ?? folder
    return !isTooWide(real, home) && !system.includes(real) && !readGiven.includes(real)
  })
  // A server could swap a folder that it may change for a link, and be shown the link's target at its next start.
  const changeable = allowed([...sandbox.write, ...projects])
  const isChangeable = (path: string) => isUnderAny(path, changeable)
  const isTrusted = (path: string) => existsSync(path) && !linksTo(path).some(({ at }) => isChangeable(at))
  const written = [...sandbox.write, ...projects].filter((path) => isTrusted(path))

  const code = ownCodeOf(isProjectEntry ? { ...launch, args: [] } : launch, { home, isTrusted, isChangeable })
  const certificates = Object.entries(host.env).flatMap(([name, path]) => (CERTIFICATES.test(name) && path) || [])
  const found = [...code.paths, ...certificates].filter((path) => isAbsolute(path) && isTrusted(path))
  const given = sandbox.read.filter((path) => isTrusted(path))

  const ownWrite = realPaths([privateHome, ...(launch.code?.writable ? [launch.code.folder] : [])])
  const ownNames = [
    privateHome,
    host.places.authorityBundle,
    ...handed,
    ...(launch.code ? [launch.code.folder] : []),
  ].filter((path) => existsSync(path))
  const own = realPaths(ownNames)
  const write = outermost(allowed(written))
  const chosen = [...allowed(given), ...write]
  // A home folder may lie among the system's programs, as in `/usr/home`.
  const hidesHome = isUnderAny(home, system) && !isUnderAny(home, chosen)
  const shown = [...chosen, ...allowed(found).filter((path) => !isUnder(home, path))]
  const read = [
    ...outermost([...system, ...shown]),
    ...(hidesHome ? outermost(shown.filter((path) => isUnder(path, home))) : []),
  ]
  const sockets = realPaths(listeningSockets()).filter((path) => !isUnderAny(path, never))
  const hidden = [...never, ...sockets, ...(hidesHome ? [home] : [])].filter((path) => isUnderAny(path, read))

  const guarded = [...write, ...allowed(written), home].flatMap((folder) =>
    RUN_BY_OTHERS.map((name) => join(folder, name)),
  )
  const patchbay = [process.versions.electron ? dirname(process.execPath) : process.execPath, dirname(entryPath('cli'))]
  const readOnly = allowed([...guarded, ...sources.agentFiles, ...patchbay, ...given]).filter(
    (path) => isUnderAny(path, write) && !allowed(written).some((folder) => isUnder(folder, path)),
  )

  const cwd = realPath(launch.cwd) ?? launch.cwd
  const keepsCwd = code.needsCwd || isUnderAny(cwd, own) || (isUnderAny(cwd, read) && !isUnderAny(cwd, hidden))
  const names = [...SYSTEM.filter((path) => existsSync(path)), ...written, ...given, ...found, ...ownNames]
  if (existsSync(launch.program)) names.push(launch.program)
  const links = new Map(names.flatMap((path) => linksTo(path)).map((link) => [link.at, link]))
  return {
    read: [...read, ...own],
    write: [...write, ...ownWrite],
    hidden,
    own,
    readOnly: outermost(readOnly),
    links: [...links.values()],
    cwd: keepsCwd ? cwd : privateHome,
    home,
    never,
  }
}
