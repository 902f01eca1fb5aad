// Every file at user level from which a client starts servers. A sandbox keeps its server from changing them.
import type { Host } from '../host.ts'
import { foldersOf } from './folders.ts'
import { CLIENTS } from './table.ts'

export function configFilesOf(host: Host): string[] {
  const folders = foldersOf(host)
  return Object.values(CLIENTS)
    .flatMap((client) => [...client.files(folders), ...(client.otherFiles?.(folders) ?? [])])
    .map(({ path }) => path)
}
