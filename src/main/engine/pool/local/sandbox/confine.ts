// Wraps a launch in the system's sandbox. This is loaded with the library, when the first sandbox is needed.
// The library's own manager keeps one set of rules for the whole process, so the parts below it are used instead.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { text } from 'node:stream/consumers'
import type { Host } from '../../../host.ts'
import { ProcessTree } from '../process-tree.ts'
import type { Launch } from '../started-tree.ts'
import { bubblewrapped, forwardsOf, type LinuxPrograms } from './bubblewrap.ts'
import { innerCommandOf } from './inner-command.ts'
import { NODE_PRELOAD } from './node-preload.ts'
import { isUnder, type Link, outermost, programOn } from './paths.ts'
import type { SandboxProxy } from './proxy.ts'
import { seatbelted } from './seatbelt.ts'
import { failedTrial, missingPrograms, type SandboxProblem } from './support.ts'
import { type View, viewOf, type ViewSources } from './view.ts'

export { openProxy } from './proxy.ts'

/** They lead to the desktop, to the person's folders, or past the sandbox's proxy. */
const LEFT_OUT =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_\w+|SSH_AUTH_SOCK|GPG_AGENT_INFO|XDG_(RUNTIME_DIR|\w+_HOME)|TE?MP|(HTTPS?|ALL|NO)_PROXY)$/i
const TRIAL_MS = 10_000

function linuxPrograms({ env }: Pick<Host, 'env'>): LinuxPrograms {
  const find = (name: string) => programOn(env.PATH ?? '', name) ?? ''
  return { bwrap: find('bwrap'), socat: find('socat'), bash: find('bash') }
}

export type Confinement = Omit<ViewSources, 'handed'> & { proxy?: SandboxProxy; localPorts?: number[] }

function withPreload(launch: Launch, file: string): Launch {
  if (!existsSync(file)) writeFileSync(file, NODE_PRELOAD)
  // Once packaged, Patchbay's own runtime takes no `NODE_OPTIONS`.
  if (launch.program === process.execPath) return { ...launch, args: [`--require=${file}`, ...launch.args] }
  return {
    ...launch,
    env: { ...launch.env, NODE_OPTIONS: `--require ${file} ${launch.env.NODE_OPTIONS ?? ''}`.trim() },
  }
}

/** A folder that was given is also where `~` leads the server to look for it. */
function linksInHome({ host: { home }, sandbox, privateHome }: Confinement): Link[] {
  const inHome = outermost([...sandbox.read, ...sandbox.write].filter((path) => path !== home && isUnder(path, home)))
  return inHome.map((target) => ({ at: join(privateHome, relative(home, target)), target }))
}

/** The library runs `which` from Patchbay's own PATH, which may be a narrow one. It waits for nothing meanwhile. */
async function withSystemPath<Result>(wrap: () => Promise<Result>): Promise<Result> {
  const { PATH = '' } = process.env
  if (programOn(PATH, 'which')) return wrap()
  process.env.PATH = '/usr/bin:/bin'
  return wrap().finally(() => (process.env.PATH = PATH))
}

export async function confine(sources: Confinement): Promise<{ launch: Launch; view: View }> {
  const { host, launch, privateHome, proxy, localPorts = [] } = sources
  const programs = process.platform === 'linux' ? linuxPrograms(host) : undefined
  const forLinux = programs ? [programs.socat, programs.bash, ...Object.values(proxy?.sockets ?? {})] : []
  const temporary = programs ? '/tmp' : join(privateHome, 'tmp')
  mkdirSync(programs ? privateHome : temporary, { recursive: true, mode: 0o700 })
  const preload = join(sources.sharedFolder, 'node-proxy.cjs')
  const preloaded = withPreload(launch, preload)
  const view = viewOf({ ...sources, handed: [...forLinux, preload] })
  const env = {
    ...Object.fromEntries(Object.entries(preloaded.env).filter(([name]) => !LEFT_OUT.test(name))),
    ...proxy?.env,
    HOME: privateHome,
    TMPDIR: temporary,
    NODE_USE_ENV_PROXY: '1',
  }
  const inner = innerCommandOf(
    { ...preloaded, cwd: view.cwd, env },
    { first: programs ? forwardsOf(localPorts, programs) : [], links: linksInHome(sources) },
  )
  const [program = '', ...args] = await withSystemPath(async () =>
    programs
      ? bubblewrapped(inner.script, view, programs, proxy?.sockets)
      : seatbelted(inner.script, view, proxy?.ports),
  )
  return { view, launch: { ...launch, wrapper: { program, args, env: inner.env, isBubblewrap: Boolean(programs) } } }
}

/** Runs an empty command in a real sandbox, since only that shows every missing permission. */
export async function trial(host: Host, folder: string): Promise<SandboxProblem | null> {
  const programs = process.platform === 'linux' ? Object.entries(linuxPrograms(host)) : []
  const missing = programs.filter(([, path]) => !path).map(([name]) => name)
  if (missing.length > 0) return missingPrograms(missing)
  const { launch } = await confine({
    host,
    launch: { program: '/bin/sh', args: ['-c', 'exit 0'], cwd: '/', env: {} },
    sandbox: { read: [], write: [] },
    project: null,
    privateHome: join(folder, 'trial'),
    sharedFolder: folder,
    agentFiles: [],
  })
  const tree = new ProcessTree(launch, 100)
  const timer = setTimeout(() => void tree.end(), TRIAL_MS)
  const said = text(tree.stderr).catch(() => '')
  tree.stdout.resume()
  const ending = await tree.exited
  clearTimeout(timer)
  await tree.end()
  return ending === 'exited with code 0' ? null : failedTrial((await said) || `it ${ending}`)
}
