// Fills a bundle's variables and settings into its command line and its environment. Pure.
// The format's own function reads `$&` and `${…}` inside a setting's value, which would change a password.
import { delimiter, join, sep } from 'node:path'
import type { BundleField } from '#shared/bundle.ts'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import type { Bundle } from '../../storage/records.ts'
import type { SavedValue } from '../vault-entry.ts'
import { isPath } from './settings.ts'

const VARIABLE = /\$\{([^{}]+)\}/g
const SETTING = /\$\{user_config\.([^{}]+)\}/g

interface Folders {
  root: string
  home: string
}

/** In one pass, so that what is filled in stays text. A variable that the format does not know stays too. */
export function withVariables(template: string, { root, home }: Folders, setting = (_key: string) => ''): string {
  const known = new Map([
    ['__dirname', root],
    ['HOME', home],
    ['DESKTOP', join(home, 'Desktop')],
    ['DOCUMENTS', join(home, 'Documents')],
    ['DOWNLOADS', join(home, 'Downloads')],
    ['pathSeparator', sep],
    ['/', sep],
  ])
  return template.replaceAll(VARIABLE, (whole, name: string) =>
    name.startsWith('user_config.') ? setting(name.slice('user_config.'.length)) : (known.get(name) ?? whole),
  )
}

const keysIn = (template: string) => [...template.matchAll(SETTING)].map(([, key = '']) => key)

/** `secrets` are the values of the fields that are in the vault. */
export function transportOf(
  { root, start, fields }: Bundle,
  secrets: SavedValue[],
  home: string,
): Pick<ConnectionDraft, 'transport' | 'secrets'> {
  const fieldOf = (key: string): BundleField | undefined => fields.find((field) => field.key === key)
  const hiddenOf = (key: string) => secrets.filter(({ name }) => name === key)
  const valuesOf = (key: string) => [...(fieldOf(key)?.values ?? []), ...hiddenOf(key).map(({ value }) => value)]
  const joined = (key: string) => valuesOf(key).join(isPath(fieldOf(key)) ? delimiter : ',')
  const fill = (template: string, setting = joined) => withVariables(template, { root, home }, setting)
  const isUnset = (template: string) => template !== '' && !template.replace(SETTING, '') && !fill(template)

  const args = start.args.flatMap((word, at) => {
    const list = keysIn(word).find((key) => fieldOf(key)?.multiple)
    if (list !== undefined) return valuesOf(list).map((one) => fill(word, (key) => (key === list ? one : joined(key))))
    // An empty word stays where a flag waits for it, or where later words would move up.
    const isNeeded = /^-[^=]*$/.test(start.args[at - 1] ?? '') || !start.args.slice(at).every(isUnset)
    return isNeeded ? fill(word) : []
  })
  const env = Object.entries(start.env)
    .filter(([, template]) => !isUnset(template))
    .map(([name, template]) => {
      const hidden = keysIn(template).flatMap(hiddenOf)
      const isSecret = hidden.some(({ value, credentials }) => credentials?.includes(value))
      return { name, value: fill(template), plain: isSecret ? false : hidden.length === 0 || undefined }
    })
  return {
    transport: { kind: 'stdio', command: fill(start.command), args, cwd: root, env },
    secrets: secrets.flatMap(({ credentials = [] }) => credentials),
  }
}
