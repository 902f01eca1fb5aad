// Checks the values of a bundle's settings, and says which go to the vault and which paths go to its sandbox.
import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import type { BundleField, BundleSetting, BundleValues } from '#shared/bundle.ts'
import { Failure } from '#shared/errors.ts'
import { NEW_SANDBOX, type Sandbox } from '#shared/sandbox.ts'
import { MASK } from '#shared/trace.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import type { Bundle } from '../../storage/records.ts'
import { folderProblem, tidyPath } from '../draft-check.ts'
import { secretsOfValue } from '../draft-parts.ts'
import { sandboxWarnings } from '../sandbox-advice.ts'
import { closedFolderProblem, isTooWide, isWithin, realFolder, type Surroundings } from '../sandbox-check.ts'
import type { SavedValue } from '../vault-entry.ts'

const OF_THE_SYSTEM = /^\/(?:usr|bin|sbin|lib\w*|etc|opt|private\/etc|Applications|Library)(?:\/|$)/
const TYPE_AGAIN = 'This file may be from another maker, so it gets no saved secret. If you trust it, enter this again.'

export function isPath(setting: BundleSetting | undefined): boolean {
  return setting?.type === 'directory' || setting?.type === 'file'
}

/** A default may name a part of the bundle, which is in its sandbox anyway. */
function isOutside(path: string, root: string): boolean {
  return isAbsolute(path) && !isWithin(root, resolve(path))
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

/** A default is the maker's choice, and what would let the server out of its sandbox must be the person's. */
export function isRiskyDefault(path: string, root: string, around: Surroundings): boolean {
  if (!isOutside(path, root) || !existsSync(path)) return false
  const real = realFolder(path)
  return (
    isTooWide(real, realFolder(around.home)) ||
    (OF_THE_SYSTEM.test(real) && isWritable(real)) ||
    sandboxWarnings({ ...NEW_SANDBOX, write: [path] }, around).length > 0
  )
}

/** The folders and files of its settings. */
export function chosenPaths(bundle: Bundle | undefined): string[] {
  if (!bundle) return []
  const paths = bundle.fields.filter(isPath).flatMap(({ values }) => values)
  return paths.filter((path) => isOutside(path, bundle.root)).map((path) => resolve(path))
}

/** Only what the settings gain or lose changes, so a folder that the person made read-only stays so. */
export function withChosenPaths(sandbox: Sandbox, before: Bundle | undefined, after: Bundle): Sandbox {
  const [had, has] = [new Set(chosenPaths(before)), new Set(chosenPaths(after))]
  const stays = (path: string) => has.has(path) || !had.has(path)
  const read = sandbox.read.filter(stays)
  const gained = [...has.difference(had)].filter((path) => mayLookAt(path) && existsSync(path) && !read.includes(path))
  return { ...sandbox, read, write: [...new Set([...sandbox.write.filter(stays), ...gained])] }
}

/** What a sandbox starts with when it is switched on. */
export function firstSandbox(bundle: Bundle | undefined): Sandbox {
  return bundle ? withChosenPaths(NEW_SANDBOX, undefined, bundle) : NEW_SANDBOX
}

/** The fields of a new version, with the values of the one before it. No default gives it another folder. */
export function carriedOver(before: Bundle, { root, fields }: Bundle): BundleField[] {
  const had = chosenPaths(before)
  const isGain = (path: string) => isOutside(path, root) && existsSync(path) && !had.includes(resolve(path))
  return fields.map((field) => {
    const fresh = isPath(field) ? { ...field, values: field.values.filter((path) => !isGain(path)) } : field
    const old = before.fields.find(({ key, type }) => key === field.key && type === field.type)
    if (!old || old.values.some((value) => value.includes(before.root))) return fresh
    const isEmpty = old.values.length === 0 && !old.inVault
    return isEmpty && field.required ? fresh : { ...field, values: old.values, inVault: old.inVault }
  })
}

/** A bundle's name is its own word, so a stranger can take it. */
export function isOfAnotherMaker({ about: old }: Bundle, { about: now }: Bundle): boolean {
  return old.signature ? old.signature.key !== now.signature?.key : old.author !== now.author
}

function pathProblem({ type }: BundleSetting, path: string): string | null {
  if (type === 'directory') return folderProblem(path)
  if (!isAbsolute(path)) return `Give the whole path of the file "${path}".`
  if (!mayLookAt(path)) return null
  try {
    return statSync(path).isDirectory() ? `"${path}" is a folder, not a file.` : null
  } catch {
    return `The file "${path}" does not exist, or may not be opened.`
  }
}

/** The message repeats no value but a path, since any other may be a secret. */
function valueProblem(field: BundleField, value: string): string | null {
  const { type, min = -Infinity, max = Infinity } = field
  if (value.includes('\0')) return 'This holds a NUL character. Take it out.'
  if (value.includes(MASK)) return `Type the value itself in the place of ${MASK}.`
  if (type === 'boolean') return value === 'true' || value === 'false' ? null : 'This must be true or false.'
  // A saved or default path that is not there must not stand in the way of another change.
  if (isPath(field)) return field.values.includes(value) ? null : pathProblem(field, value)
  if (type === 'string') return null
  if (!/^-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(value)) return 'This must be a number.'
  if (field.default.includes(value)) return null
  return Number(value) < min
    ? `This must be at least ${min}.`
    : Number(value) > max
      ? `This must be at most ${max}.`
      : null
}

function problemOf(field: BundleField, values: string[]): string | undefined {
  if (values.length === 0) return field.required ? 'This is required.' : undefined
  if (values.length > 1 && !field.multiple) return 'This takes one value.'
  return values.map((value) => valueProblem(field, value)).find((problem) => problem !== null)
}

interface Typing extends Surroundings {
  confined: boolean
  /** What a relative path starts from. Without it, such a path is refused. */
  cwd?: string
  /** The saved secrets were given to another maker's code. */
  hasNewMaker: boolean
}

function tidy(field: BundleField, typed: string, { home, cwd }: Typing): string {
  if (field.type === 'string' || field.values.includes(typed)) return typed
  if (!isPath(field) || typed.trim() === '') return typed.trim()
  const path = tidyPath(typed, home)
  return cwd !== undefined || isAbsolute(path) ? resolve(cwd ?? '', path) : path
}

/** A key that its maker forgot to call sensitive is a secret all the same. */
function credentialsIn({ key, type, sensitive, default: given }: BundleField, value: string): string[] {
  if (sensitive) return [value]
  return type === 'string' && !given.includes(value) ? secretsOfValue({ name: key, value }) : []
}

interface Filled {
  fields: BundleField[]
  /** The values of the fields that are `inVault`, named by their keys. */
  secrets: SavedValue[]
}

/** Throws a Failure with a problem for each `values.KEY`. */
export function fill({ root, fields }: Bundle, saved: SavedValue[], given: BundleValues, typing: Typing): Filled {
  const problems: [key: string, label: string, problem: string][] = []
  const keys = fields.map(({ key }) => key)
  for (const key of Object.keys(given).filter((each) => !keys.includes(each)))
    problems.push([key, key, `There is no such setting. It has ${keys.join(', ') || 'none'}.`])

  const secrets: SavedValue[] = []
  const filled = fields.map((field) => {
    const { key } = field
    const typed = Object.hasOwn(given, key) ? given[key]?.map((value) => tidy(field, value, typing)) : undefined
    const kept = field.inVault && !typed ? saved.filter(({ name }) => name === key) : []
    const values = (typed ?? [...field.values, ...kept.map(({ value }) => value)]).filter((value) => value !== '')
    const closed = typing.confined && isPath(field) ? values.filter((path) => isOutside(path, root)) : []
    const withheld = typing.hasNewMaker && kept.length > 0 ? TYPE_AGAIN : undefined
    const problem =
      withheld ?? problemOf(field, values) ?? closed.map((path) => closedFolderProblem(path, typing)).find(Boolean)
    if (problem) problems.push([key, field.title === key ? key : `${field.title} (${key})`, problem])
    const entries = values.map((value, at) => {
      const credentials = new Set([...credentialsIn(field, value), ...(kept[at]?.credentials ?? [])])
      return { name: key, value, credentials: [...credentials] }
    })
    const inVault = entries.some(({ credentials }) => credentials.length > 0)
    if (inVault) secrets.push(...entries)
    return { ...field, values: inVault ? [] : values, inVault }
  })
  if (problems.length === 0) return { fields: filled, secrets }
  throw new Failure('invalid', problems.map(([, label, problem]) => `${label}: ${problem}`).join(' '), {
    fields: Object.fromEntries(problems.map(([key, , problem]) => [`values.${key}`, problem])),
  })
}
