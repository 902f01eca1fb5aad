// Works out exactly what to start for a local connection, or says what is missing and how to get it.
import { existsSync } from 'node:fs'
import { basename, isAbsolute, join, resolve } from 'node:path'
import type { DraftTransport } from '#shared/connection-draft.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import { findProgram, isProgram } from '../../../system/programs.ts'
import { entryPath } from '../../../entries.ts'
import type { Host } from '../../host.ts'
import { folderProblem } from '../../connections/draft-check.ts'
import type { Transport } from '../../storage/records.ts'
import { ServerError } from '../server-error.ts'
import { valuesByName } from '../../connections/secrets.ts'
import { inheritedEnvironment, layered } from './environment.ts'
import type { LoginPath } from './login-path.ts'
import type { Launch } from './process-tree.ts'

const SOURCES: [RegExp, string][] = [
  [/^(npx|npm|node)$/, 'Install Node.js from nodejs.org'],
  [/^(uvx|uv)$/, 'Install uv from docs.astral.sh/uv'],
  [/^(python[\d.]*|py|pip3?)$/, 'Install Python from python.org'],
  [/^pipx$/, 'Install pipx from pipx.pypa.io'],
  [/^(pnpm|pnpx)$/, 'Install pnpm from pnpm.io'],
  [/^(bun|bunx)$/, 'Install Bun from bun.sh'],
  [/^deno$/, 'Install Deno from deno.com'],
  [/^docker$/, 'Install Docker from docker.com'],
  [/^podman$/, 'Install Podman from podman.io'],
  [/^(dotnet|dnx)$/, 'Install .NET from dot.net'],
  [/^java$/, 'Install Java from adoptium.net'],
  [/^go$/, 'Install Go from go.dev'],
]

function missingProgram(command: string, path: string | null): ServerError {
  if (path && existsSync(path))
    return new ServerError(`"${command}" is not a program that may be run. Check its permissions.`, { remedy: 'edit' })
  const name = basename(command).replace(/\.(exe|cmd)$/i, '')
  const source = path ? undefined : SOURCES.find(([pattern]) => pattern.test(name))?.[1]
  if (source) return new ServerError(`"${command}" was not found. ${source}, then try again.`)
  const advice = /\s/.test(name)
    ? 'Give the program alone, and the rest as arguments'
    : 'Install it, or give its whole path'
  return new ServerError(`"${command}" was not found. ${advice}.`, { remedy: 'edit' })
}

function existing(folder: string): string {
  const problem = folderProblem(folder)
  if (problem) throw new ServerError(problem, { remedy: 'edit' })
  return folder
}

/** What would stop every start, as far as a look at the disk tells. A program on the PATH is not searched for. */
export function missingOnDisk(transport: Transport): ServerError | null {
  if (transport.kind === 'http') return null
  const folder = transport.kind === 'folder' ? transport.path : transport.cwd
  const problem = folder && folderProblem(folder)
  if (problem) return new ServerError(problem, { remedy: 'edit' })
  if (transport.kind === 'folder' || !isAbsolute(transport.command) || !mayLookAt(transport.command)) return null
  return isProgram(transport.command) ? null : missingProgram(transport.command, transport.command)
}

export async function launchFor(
  transport: Exclude<DraftTransport, { kind: 'http' }>,
  { host, loginPath, folder }: { host: Host; loginPath: LoginPath; folder: string | null },
): Promise<Launch> {
  const inherited = inheritedEnvironment(host)
  if (transport.kind === 'folder') {
    const args = [entryPath('folder-server'), transport.path]
    const env = layered(inherited, { ELECTRON_RUN_AS_NODE: '1' })
    return { program: process.execPath, args, cwd: existing(transport.path), env }
  }
  const { command, args } = transport
  const cwd = existing(folder ?? transport.cwd ?? host.home)
  const env = layered(inherited, { PATH: await loginPath.read() }, valuesByName(transport.env))
  const named = /^~[/\\]/.test(command) ? join(host.home, command.slice(1)) : command
  const path = basename(named) === named ? null : resolve(cwd, named)
  const program = await findProgram(path ?? command, env)
  if (program) return { program, args, cwd, env }
  loginPath.forget()
  throw missingProgram(command, path)
}
