// An entry of the MCP Registry as a form: its fields, and the connection that their values make.
import { z } from 'zod'
import type { ConnectionDraftInput, DraftValue } from './connection-draft.ts'
import { Failure } from './errors.ts'

export const RegistryField = z.object({
  label: z.string(),
  description: z.string(),
  placeholder: z.string(),
  initial: z.string(),
  choices: z.array(z.string()),
  required: z.boolean(),
  secret: z.boolean(),
  number: z.boolean(),
  /** Takes a value a line, and gives its argument once for each. */
  repeated: z.boolean(),
  /** Its flag may take no value. "true" then gives the flag alone. */
  mayStandAlone: z.boolean(),
})
export type RegistryField = z.infer<typeof RegistryField>

/** Fixed text, and numbers that stand for the values of those fields. */
const Template = z.array(z.union([z.string(), z.number()]))
export type Template = z.infer<typeof Template>

const NamedTemplate = z.object({ name: z.string(), value: Template })
export type NamedTemplate = z.infer<typeof NamedTemplate>

/**
 * `env` passes a variable on to a container, if it has a value. The last three give their flag alone for "true".
 * For another value a `switch` is left out, a `negatable` one reads `--flag=false`, and `either` is followed by it.
 */
const ArgumentTemplate = z.object({
  kind: z.enum(['value', 'env', 'switch', 'negatable', 'either']),
  flag: z.string().optional(),
  value: Template,
})
export type ArgumentTemplate = z.infer<typeof ArgumentTemplate>

const common = { label: z.string(), fields: z.array(RegistryField) }

/** One way to run an entry. */
export const RegistryOption = z.discriminatedUnion('kind', [
  z.object({ ...common, kind: z.literal('http'), url: Template, headers: z.array(NamedTemplate) }),
  z.object({
    ...common,
    kind: z.literal('stdio'),
    command: z.string(),
    args: z.array(ArgumentTemplate),
    env: z.array(NamedTemplate),
  }),
])
export type RegistryOption = z.infer<typeof RegistryOption>

export const RegistryEntry = z.object({
  /** The part before its slash is the publisher's, which the registry has checked. */
  name: z.string(),
  title: z.string(),
  description: z.string(),
  version: z.string(),
  link: z.string().nullable(),
  deprecated: z.boolean(),
  options: z.array(RegistryOption),
  /** Its bundles, as `bundles.open` takes them. */
  bundles: z.array(z.object({ label: z.string(), url: z.string(), sha256: z.string() })),
  /** Why each of its other ways cannot be used. */
  unusable: z.array(z.string()),
})
export type RegistryEntry = z.infer<typeof RegistryEntry>

function problemWith(field: RegistryField, value: string): string | undefined {
  if (value === '') return field.required ? 'This is needed.' : undefined
  if (field.number && !value.split('\n').every((line) => Number.isFinite(Number(line)))) return 'This must be a number.'
  return field.choices.length > 0 && !field.choices.includes(value) ? 'Choose one of the values.' : undefined
}

/** A value in an address stays one part of it. One that opens the address is the address's own beginning. */
function inAddress(value: string, before: string): string {
  if (before === '') return value
  const encoded = encodeURIComponent(value.toWellFormed())
  return /^\w+:\/\/[^/?#]*$/.test(before) ? encoded.replace(/%3A(?=\d+$)/, ':') : encoded
}

/** An optional field that is left empty takes its `name=` with it, in a query or in a list such as `src=…,dst=…`. */
function withoutEmptyPairs(template: Template, values: readonly string[]): Template {
  const pieces = [...template]
  for (const [at, piece] of template.entries()) {
    const [before, after = ''] = [pieces[at - 1], pieces[at + 1]]
    if (typeof piece === 'string' || values[piece] || typeof before !== 'string' || typeof after !== 'string') continue
    const isLast = after === '' && at + 2 >= template.length
    const pair = /(^|[?&,;])[\w.-]+=$/.exec(before)
    if (!pair || !(isLast || /^[&,;]/.test(after))) continue
    // What came before the pair leads to the next one instead.
    pieces[at - 1] = before.slice(0, pair.index)
    pieces[at + 1] = isLast ? '' : pair[1] + after.slice(1)
  }
  return pieces
}

/** `typed` has a value for each field. Throws a Failure whose `fields` are keyed by their positions. */
export function draftOf(name: string, option: RegistryOption, typed: readonly string[]): ConnectionDraftInput {
  const problems = option.fields.flatMap((field, index) => {
    const problem = problemWith(field, typed[index]?.trim() ?? '')
    return problem ? [[String(index), problem] as const] : []
  })
  if (problems.length > 0)
    throw new Failure('invalid', 'A value is missing or wrong.', { fields: Object.fromEntries(problems) })
  return unfinishedDraftOf(name, option, typed)
}

/** What the fields make so far, unchecked. */
export function unfinishedDraftOf(
  name: string,
  option: RegistryOption,
  typed: readonly string[],
): ConnectionDraftInput {
  const values = option.fields.map((_, index) => typed[index]?.trim() ?? '')
  const fieldsIn = (template: Template) => template.filter((piece) => typeof piece === 'number')
  const isLeftOut = (template: Template) =>
    fieldsIn(template).length > 0 && fieldsIn(template).every((at) => !values[at])
  const fill = (template: Template, quote = (value: string, _before: string) => value) =>
    withoutEmptyPairs(template, values).reduce<string>(
      (text, piece) => text + (typeof piece === 'string' ? piece : quote(values[piece] ?? '', text)),
      '',
    )
  const named = (templates: NamedTemplate[]): DraftValue[] =>
    templates
      .filter(({ value }) => !isLeftOut(value))
      .map(({ name: own, value }) => {
        const secret = fieldsIn(value).some((at) => option.fields[at]?.secret)
        return { name: own, value: fill(value), plain: secret ? false : undefined }
      })
  const wordsOf = ({ kind, flag, value }: ArgumentTemplate): string[] => {
    const flags = flag === undefined ? [] : [flag]
    if (isLeftOut(value)) return []
    if (kind === 'env') return ['-e', ...flags]
    if (kind !== 'value' && fill(value) === 'true') return flags
    if (kind === 'switch') return []
    if (kind === 'negatable') return [`${flag}=${fill(value)}`]
    const repeated = fieldsIn(value).some((at) => option.fields[at]?.repeated)
    return (repeated ? fill(value).split('\n').filter(Boolean) : [fill(value)]).flatMap((word) => [...flags, word])
  }

  const secrets = values.filter((value, index) => value && option.fields[index]?.secret)
  if (option.kind === 'http') {
    const transport = { kind: option.kind, url: fill(option.url, inAddress), headers: named(option.headers) }
    return { name, transport, secrets: secrets.map((secret) => encodeURIComponent(secret.toWellFormed())) }
  }
  const { kind, command, args, env } = option
  return { name, transport: { kind, command, args: args.flatMap(wordsOf), env: named(env) }, secrets }
}
