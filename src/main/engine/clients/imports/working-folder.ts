// Works out the folder in which an entry's client would start its server.
import { statSync } from 'node:fs'
import { isAbsolute, normalize, resolve } from 'node:path'
import type { ClientId } from '#shared/agent.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import type { Entry } from './entries.ts'
import { type Fields, unusable } from './fields.ts'
import type { EntryContext, Variables } from './variables.ts'

const IGNORE_CWD: ClientId[] = ['claude-code', 'zed']
/** They resolve a relative `cwd` of a user-level file against the home folder. The others use the session's folder. */
const START_AT_HOME: ClientId[] = ['vscode', 'cursor']

function isFile(path: string): boolean {
  try {
    return mayLookAt(path) && statSync(path).isFile()
  } catch {
    return false
  }
}

/** Undefined if it depends on the run. `paths` are the words of the command that may name a file. */
export function workingFolderOf(
  { fields, variables, entry, context }: { fields: Fields; variables: Variables; entry: Entry; context: EntryContext },
  paths: string[],
): string | undefined {
  const { workspace, folder, home, client, listOnly } = context
  // A field that is not read here is named to the person.
  if (client && IGNORE_CWD.includes(client)) return undefined
  const cwd = variables.expand(fields.text('cwd', 'workingDirectory', 'working_directory', 'workingDir') ?? '', 'cwd')
  if (listOnly || /^(?:\$|[A-Za-z]:)/.test(cwd)) return cwd
  if (isAbsolute(cwd)) return resolve(cwd)
  const isOwnFolder = /^\.[/\\]?$/.test(normalize(cwd))
  if (workspace) return isOwnFolder && entry.project ? undefined : resolve(workspace, cwd)
  // A file of no known client is taken to belong to the folder in which it lies.
  const beside = client || variables.followsProject ? undefined : folder
  if (isOwnFolder)
    return beside && paths.some((path) => !isAbsolute(path) && isFile(resolve(beside, path))) ? beside : undefined
  const base = client && START_AT_HOME.includes(client) && !variables.followsProject ? home : beside
  if (!base) throw unusable('its working folder is relative, so it is another one in each project. Give the whole path')
  return resolve(base, cwd)
}
