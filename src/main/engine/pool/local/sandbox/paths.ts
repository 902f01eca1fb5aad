// Compares whole POSIX paths, and follows their links.
import { lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import which from 'which'

export interface Link {
  at: string
  target: string
}

export function isUnder(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`)
}

export function isUnderAny(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isUnder(path, folder))
}

/** Without those that another of them holds. */
export function outermost(paths: readonly string[]): string[] {
  const all = [...new Set(paths)]
  return all.filter((path) => !all.some((other) => other !== path && isUnder(path, other)))
}

/** The folders above a path, nearest first. */
export function foldersAbove(path: string): string[] {
  return path === '/' ? [] : [dirname(path), ...foldersAbove(dirname(path))]
}

/** Undefined for what is not there, or cannot be looked at. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync(path)
  } catch {
    return undefined
  }
}

export function programOn(searchPath: string, name: string): string | undefined {
  const folders = searchPath.split(':').filter((folder) => isAbsolute(folder))
  return which.sync(name, { path: folders.join(':') || '/usr/bin:/bin', nothrow: true }) ?? undefined
}

/** Every link that the system follows to reach a path, which must exist. */
export function linksTo(path: string): Link[] {
  const links: Link[] = []
  const ahead = path.split('/').toReversed()
  let here = '/'
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const at = join(here, name)
    if (lstatSync(at).isSymbolicLink()) {
      const target = readlinkSync(at)
      links.push({ at, target })
      here = resolve(target.startsWith('/') ? '/' : here)
      ahead.push(...target.split('/').toReversed())
    } else here = at
  }
  return links
}
