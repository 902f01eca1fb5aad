// Finds, in a server's errors, the files that its sandbox kept from it. Neither system reports these by itself.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Sandbox } from '#shared/sandbox.ts'
import { isTooWide } from '../../../connections/sandbox-check.ts'
import type { Attempt } from './blocked.ts'
import { foldersAbove, isUnderAny, realPath } from './paths.ts'
import type { View } from './view.ts'

const REFUSED =
  /\bE(ROFS|ACCES|PERM|NOENT)\b|read-only file system|no such file|permission denied|not permitted|cannot (access|find module)/i
const WROTE = /EROFS|read-only file system|mkdir/i
/** In quotes, or else up to a space. Frames of a stack trace are on lines of their own. */
const PATH = /['"‘](\/[^'"’\n]+)['"’]|(?<= )(\/[^\s:,'"]+)/g
const LOOKED_AT = 4000
const MOST_PATHS = 4

function attemptAt(named: string, line: string, views: View[]): Attempt[] {
  const exists = existsSync(named)
  // Any other file that is missing may be one that it wanted to make.
  if (!exists && /cannot find module/i.test(line)) return []
  const nearest = WROTE.test(line) ? foldersAbove(named).find((folder) => existsSync(folder)) : dirname(named)
  const target = realPath(exists ? named : (nearest ?? named))
  if (!target || isUnderAny(target, ['/proc', '/dev', '/sys']) || target === '/tmp') return []
  const isSeen = ({ read, hidden, own }: View) =>
    isUnderAny(target, own) || (isUnderAny(target, read) && !isUnderAny(target, hidden))
  const isWritable = (view: View) =>
    isSeen(view) && isUnderAny(target, view.write) && !isUnderAny(target, view.readOnly)
  if (views.some(WROTE.test(line) ? isWritable : isSeen)) return []
  const kind = WROTE.test(line) || !exists ? 'write' : 'read'
  const canAllow = !views.some(
    (view) =>
      isTooWide(target, view.home) ||
      isUnderAny(target, [...view.never, ...view.hidden.filter((path) => path !== view.home), ...view.readOnly]),
  )
  const isAllowedBy = ({ read, write }: Sandbox) =>
    isUnderAny(
      target,
      [...write, ...(kind === 'read' ? read : [])].flatMap((path) => realPath(path) ?? []),
    )
  return [{ kind, target: canAllow ? target : named, canAllow, isAllowedBy }]
}

export function mayNameFile(text: string): boolean {
  return REFUSED.test(text.slice(0, LOOKED_AT))
}

/** `views` are those of the connection's latest servers. What one of them has was not blocked. */
export function attemptsIn(text: string, views: View[]): Attempt[] {
  const lines = text
    .slice(0, LOOKED_AT)
    .split('\n')
    .filter((line) => REFUSED.test(line))
  const named = new Map(
    lines.flatMap((line) => [...line.matchAll(PATH)].map(([, quoted, bare = '']) => [quoted ?? bare, line])),
  )
  return [...named].slice(0, MOST_PATHS).flatMap(([path, line]) => attemptAt(path, line, views))
}
