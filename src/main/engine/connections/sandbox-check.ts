// Checks what a sandbox is to be given, and brings its folders and hosts into one spelling.
import { realpathSync, statSync } from 'node:fs'
import { dirname, isAbsolute, sep } from 'node:path'
import type { ConnectionDraft, DraftTransport } from '#shared/connection-draft.ts'
import { Failure } from '#shared/errors.ts'
import { hostEntryOf } from '#shared/sandbox-hosts.ts'
import { type Sandbox, withWorkingFolder } from '#shared/sandbox.ts'
import { mayLookAt } from '../../system/disk-walk.ts'
import type { Host } from '../host.ts'
import type { Connection, Transport } from '../storage/records.ts'
import { folderProblem, tidyPath } from './draft-check.ts'

export type Surroundings = Pick<Host, 'home' | 'places'>

type Started = Pick<Connection, 'origin' | 'bundle'> & { transport: DraftTransport | Transport }

export const ONLY_COMMANDS = 'Only a server that Patchbay starts with a command can run in a sandbox.'

/** Other processes, devices, and the sockets of the desktop's bus and keychain. */
const OF_THE_SYSTEM = /^\/(?:(?:proc|sys|dev)(?:\/.*)?|run(?:\/dbus|\/user(?:\/\d+(?:\/keyring)?)?)?)$/

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

/** A folder that is gone is judged by its name. */
export function realFolder(path: string): string {
  try {
    return mayLookAt(path) ? realpathSync.native(path) : path
  } catch {
    return path
  }
}

/** They hold many things that have nothing to do with each other. */
const MIXED = ['/tmp', '/var/tmp', '/private/tmp', '/private/var/tmp', '/var', '/mnt', '/media', '/srv', '/Volumes']

/** Nothing is shown or made writable as a whole only because a script lies in it, or a server starts there. */
export function isTooWide(folder: string, home: string): boolean {
  return isWithin(folder, home) || MIXED.includes(folder)
}

/** The working folder that a sandbox is given unlisted. That is never the whole home, nor a bundle's own folder. */
export function workingFolderOf(
  { transport, origin, bundle }: Started,
  { home, places }: Surroundings,
): string | undefined {
  const folder = transport.kind === 'stdio' ? (origin?.project ?? transport.cwd) : undefined
  // After a restore or a move, that is where the bundle's folder was.
  if (folder === bundle?.root) return undefined
  return folder && !isTooWide(folder, home) && !isWithin(places.folder, folder) ? folder : undefined
}

/** Why no sandbox gets this folder, whether or not it exists. */
export function closedFolderProblem(path: string, { places }: Surroundings): string | null {
  if (!isAbsolute(path) || /\p{Control}/u.test(path))
    return `${JSON.stringify(path)} is not the whole path of a folder.`
  const real = realFolder(path)
  if (dirname(real) === real) return `"${path}" is the whole computer. Choose the folders that the server needs.`
  if (OF_THE_SYSTEM.test(real)) return `"${path}" leads to other programs on this computer, so no sandbox gets it.`
  const isOwn = [places.folder, dirname(places.socket)].some((own) => isWithin(realFolder(own), real))
  return isOwn ? `"${path}" holds Patchbay’s own data, which no sandbox gets.` : null
}

function isFile(path: string): boolean {
  try {
    return mayLookAt(path) && statSync(path).isFile()
  } catch {
    return false
  }
}

/** A single file may be given too, such as a database or a certificate. */
export function pathProblem(path: string, around: Surroundings): string | null {
  return (isAbsolute(path) && isFile(path) ? null : folderProblem(path)) ?? closedFolderProblem(path, around)
}

function hostProblem(typed: string): string | null {
  if (hostEntryOf(typed)) return null
  // The text is not repeated, since it may hold a password.
  if (typed.includes('@')) return 'A host has no user name or password. Give it as api.example.com or localhost:5173.'
  return `${JSON.stringify(typed)} is not a host. Give it as api.example.com, localhost:5173, [::1]:8080 or *.example.com.`
}

/** Throws a Failure with `fields`. A folder that `saved` has may be gone for now, and holds up no other change. */
export function checkedSandbox(given: Sandbox, around: Surroundings, saved?: Sandbox): Sandbox {
  const known = [...(saved?.read ?? []), ...(saved?.write ?? [])]
  const fields: Record<string, string> = {}
  const foldersOf = (list: 'read' | 'write') =>
    given[list].map((typed, at) => {
      const path = tidyPath(typed, around.home)
      const problem = known.includes(path) ? null : pathProblem(path, around)
      if (problem) fields[`sandbox.${list}.${at}`] = problem
      return path
    })
  const [read, write] = [foldersOf('read'), foldersOf('write')]
  const hosts = given.hosts.flatMap((typed, at) => {
    const problem = typed.trim() === '*' ? null : hostProblem(typed)
    if (problem) fields[`sandbox.hosts.${at}`] = problem
    return hostEntryOf(typed) ?? []
  })
  const problems = new Set(Object.values(fields))
  if (problems.size > 0) throw new Failure('invalid', [...problems].join(' '), { fields })
  const wantsAny = given.network === 'hosts' && given.hosts.some((typed) => typed.trim() === '*')
  return {
    read: [...new Set(read)].filter((path) => !write.includes(path)),
    write: [...new Set(write)],
    network: wantsAny ? 'any' : given.network,
    hosts: [...new Set(hosts)],
  }
}

/** The sandbox that saving a draft leaves. Only `null` in the draft takes a saved one away. */
export function sandboxAfter(draft: ConnectionDraft, saved: Sandbox | undefined, around: Surroundings): Sandbox | null {
  const { sandbox = saved, transport } = draft
  if (!sandbox) return null
  if (transport.kind === 'stdio') return draft.sandbox ? checkedSandbox(sandbox, around, saved) : sandbox
  const message = saved ? `${ONLY_COMMANDS} Switch the sandbox of ${draft.name} off first.` : ONLY_COMMANDS
  throw new Failure('invalid', message, { fields: { sandbox: message } })
}

/** All that a connection's sandbox gives, with its working folder. */
export function givenTo(connection: Started & { sandbox?: Sandbox | null }, around: Surroundings): Sandbox | undefined {
  return connection.sandbox ? withWorkingFolder(connection.sandbox, workingFolderOf(connection, around)) : undefined
}
