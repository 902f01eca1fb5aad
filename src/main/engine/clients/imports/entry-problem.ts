// Says why no agent is offered a connection that was made from a project's file, if its entry is not the trusted one.
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { mayLookAt } from '../../../system/disk-walk.ts'
import type { Connection } from '../../storage/records.ts'
import { type ProjectContent, projectFilesIn, readProject } from './project-entries.ts'
import type { Person } from './sources.ts'

function stampOf(path: string): string {
  try {
    const stats = mayLookAt(path, [path]) && statSync(path, { throwIfNoEntry: false })
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : ''
  } catch {
    return ''
  }
}

/** The function is called whenever a status is shown, so it parses a project's files only after they have changed. */
export function entryProblems(person: Person): (connection: Connection) => string | null {
  const known = new Map<string, ProjectContent & { stamp: string }>()
  return ({ origin }) => {
    if (!origin) return null
    const stamp = projectFilesIn(origin.project).map(stampOf).join()
    let content = known.get(origin.project)
    if (content?.stamp !== stamp)
      known.set(origin.project, (content = { ...readProject(origin.project, person), stamp }))
    const { projectEntries, skipped } = content
    if (projectEntries.some(({ hash }) => hash === origin.hash)) return null
    const where = `${origin.file} of ${basename(origin.project)}`
    if (projectEntries.some(({ file, entry }) => file === origin.file && entry.name === origin.entry))
      return `Its entry is not trusted. It has changed in ${where}, and no agent gets it until you trust it again.`
    const isSkipped = skipped.some(({ file, name }) => file === origin.file && [origin.entry, file].includes(name))
    return isSkipped
      ? `Its entry cannot be used. No agent gets it until ${where} is mended.`
      : `Its entry is gone. No agent gets it, since it is no longer in ${where}.`
  }
}
