// Works out what to start for a bundle, and what it needs that this computer lacks.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { DraftTransport } from '#shared/connection-draft.ts'
import type { Places } from '../../../places.ts'
import { folderOf, hasFiles } from '../../connections/bundles/folders.ts'
import type { Unpacked } from '../../connections/bundles/unpack.ts'
import type { Host } from '../../host.ts'
import type { Limits } from '../../limits.ts'
import type { Connection } from '../../storage/records.ts'
import { ServerError } from '../server-error.ts'
import { launchFor } from './launch.ts'
import { LoginPath } from './login-path.ts'
import type { Launch } from './process-tree.ts'

type Stdio = Extract<DraftTransport, { kind: 'stdio' }>
type Around = Parameters<typeof launchFor>[1]

const NODE = /^node(?:\.exe)?$/
const PYTHON = /^python3?(?:\.exe)?$/
/** Without this, commander and yargs take Electron for a packaged app, and the script's path for its first argument. */
const AS_PLAIN_NODE = '--import=data:text/javascript,process.defaultApp=true'

export function missingBundleFiles({ bundle, slug }: Connection, places: Places): ServerError | null {
  if (!bundle || hasFiles(bundle, places)) return null
  const { title, version } = bundle.about
  const message = `The files of the bundle ${title} ${version} are missing. Open its file again, or run \`patchbay add ${slug} --bundle FILE\`.`
  return new ServerError(message, { remedy: 'edit' })
}

async function withRuntime(transport: Stdio, around: Around): Promise<Launch> {
  const { command, args, env } = transport
  if (NODE.test(command)) {
    const asNode = [...env, { name: 'ELECTRON_RUN_AS_NODE', value: '1' }]
    return launchFor({ ...transport, command: process.execPath, args: [AS_PLAIN_NODE, ...args], env: asNode }, around)
  }
  if (!PYTHON.test(command)) return launchFor(transport, around)
  // Each system has Python under one of these two names, and a manifest gives one name for all.
  const other = command.startsWith('python3') ? 'python' : 'python3'
  return launchFor(transport, around).catch((error: unknown) =>
    launchFor({ ...transport, command: other }, around).catch(() => Promise.reject(error)),
  )
}

/** Any other local connection starts as it is saved. */
export async function launchOf(
  connection: Connection,
  saved: Parameters<typeof launchFor>[0],
  around: Around,
): Promise<Launch> {
  const { bundle } = connection
  if (!bundle || saved.kind !== 'stdio') return launchFor(saved, around)
  const { places } = around.host
  const missing = missingBundleFiles(connection, places)
  if (missing) throw missing
  const folder = folderOf(bundle, places)
  // The data folder may have been moved or copied since the install.
  const moved = (text = '') => text.replaceAll(bundle.root, () => folder)
  const env = saved.env.map((item) => ({ ...item, value: moved(item.value) }))
  const args = saved.args.map((word) => moved(word))
  const transport = { ...saved, command: moved(saved.command), args, cwd: moved(saved.cwd) || folder, env }
  // uv keeps the packages that it fetches, and its lock file, beside the code.
  const writable = /^uv(?:\.exe)?$/.test(transport.command)
  return { ...(await withRuntime(transport, around)), code: { folder, writable } }
}

async function pythonVersion({ program, env }: Launch, host: Host): Promise<string | undefined> {
  const asked = promisify(execFile)(program, ['--version'], { env, cwd: host.home, timeout: 5000 })
  const { stdout, stderr } = await asked.catch(() => ({ stdout: '', stderr: '' }))
  return /\d+\.\d+\.\d+/.exec(stdout + stderr)?.[0]
}

/** A range that does not parse holds nothing up. */
async function isOutside(version: string, range: string): Promise<boolean> {
  const { default: semver } = await import('semver')
  // Python's ranges are written with commas, `==` and `~=`.
  const valid = semver.validRange(range.replaceAll(',', ' ').replaceAll('==', '=').replaceAll('~=', '^'))
  return valid !== null && !semver.satisfies(version, valid)
}

/** Runs nothing of the bundle, and uses none of its variables. */
export async function missingRuntime(
  host: Host,
  limits: Limits,
  { bundle, runtimes }: Unpacked,
): Promise<string | null> {
  const { command } = bundle.start
  if (NODE.test(command)) {
    const { node } = process.versions
    const isUnfit = runtimes.node && (await isOutside(node, runtimes.node))
    return isUnfit ? `It asks for Node.js ${runtimes.node}, and Patchbay runs it on ${node}.` : null
  }
  if (command.includes('${')) return null
  const loginPath = new LoginPath(host, limits)
  try {
    const launch = await withRuntime({ kind: 'stdio', command, args: [], env: [] }, { host, loginPath, folder: null })
    const version = runtimes.python && PYTHON.test(command) && (await pythonVersion(launch, host))
    if (!version || !(await isOutside(version, runtimes.python ?? ''))) return null
    return `It needs Python ${runtimes.python}, and this computer has ${version}. Install one that fits from python.org.`
  } catch (error) {
    if (error instanceof ServerError) return error.message
    throw error
  } finally {
    await loginPath.close()
  }
}
