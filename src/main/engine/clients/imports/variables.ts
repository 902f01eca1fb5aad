// Fills in an entry's variables by the rules of the client that it came from. It never runs anything.
import { basename, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import type { ClientId } from '#shared/agent.ts'
import type { Ask, Detail } from '#shared/contract/clients.ts'
import { Failure } from '#shared/errors.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import { variableIn } from '../../../system/environment.ts'
import { causeOf, readBytes } from '../files/config-file.ts'
import { decode, type Decoded, holdsInvalidByte, invalidByteIn } from '../files/encoding.ts'
import { valueAt } from '../files/syntax/document.ts'
import { realFolder } from '../../agents/projects.ts'
import { startsPlain } from '../../safety/plain-values.ts'
import { isCredentialName } from '../../safety/redaction/credential-names.ts'
import type { Dialect, Entry } from './entries.ts'

const FORMS = {
  editor: /\$\{(userHome|workspaceFolder|workspaceRoot|workspaceFolderBasename|pathSeparator|\/)\}/,
  editorOnly: /\$\{((?:config|command|workspaceFolder):[^{}]+)\}/,
  input: /\$\{input:([^{}]+)\}/,
  doubled: /\$\{\{ *((?:secrets|inputs)\.[\w./-]+) *\}\}/,
  prefixed: /\$\{env:([^{}]+)\}/,
  prefixedFile: /\$\{file:([^{}]+)\}/,
  braced: /\$\{([A-Za-z_]\w*)\}/,
  defaulted: /\$\{([A-Za-z_]\w*):-([^{}]*)\}/,
  bare: /\$([A-Za-z_]\w*)/,
  percent: /%([A-Za-z_]\w*)%/,
  curly: /\{env:([^{}]+)\}/,
  curlyFile: /\{file:([^{}]+)\}/,
}
type Form = keyof typeof FORMS

interface Rules {
  forms: Form[]
  /** What the client does about a variable that is not set. Where that is unknown, the value is asked for. */
  unset?: 'text' | 'empty'
  /** The only fields in which it expands variables. */
  fields?: Field[]
  /** A leading `~/` is the home folder. */
  tilde?: boolean
  /** A variable or header that starts with `!` is a command that prints the value. */
  commands?: boolean
}
type Field = 'command' | 'cwd' | 'env' | 'url' | 'headers' | 'oauth'

const RULES: Record<Dialect, Rules> = {
  'claude-code': { forms: ['braced', 'defaulted'], unset: 'text' },
  'claude-desktop': { forms: [] },
  cursor: { forms: ['editor', 'prefixed'] },
  vscode: { forms: ['editor', 'editorOnly', 'input', 'prefixed'], tilde: true },
  codex: { forms: [] },
  gemini: {
    forms: ['braced', 'defaulted', 'bare', ...(process.platform === 'win32' ? (['percent'] as const) : [])],
    unset: 'empty',
  },
  windsurf: { forms: ['prefixed', 'prefixedFile'] },
  zed: { forms: [] },
  cline: { forms: ['prefixed'], unset: 'text' },
  opencode: { forms: ['curly', 'curlyFile'], unset: 'empty' },
  goose: { forms: ['braced', 'bare'], fields: ['url', 'headers', 'cwd'] },
  pi: { forms: ['braced'], tilde: true, commands: true },
  any: {
    forms: ['editor', 'input', 'doubled', 'prefixed', 'braced', 'defaulted'],
    unset: 'text',
    tilde: true,
    commands: true,
  },
}

export const PASSES_ON = 'Passes on from your environment'

/** What a README leaves for its reader to fill in. */
const PLACEHOLDER = /<[A-Za-z][\w -]{2,60}>|\byour[-_ ][\w-]{0,40}(?:key|token|secret|password)[\w-]{0,10}/gi
const MOST_EXPANDED = 64 * 1024
const SHORTEST_TYPED_SECRET = 8
const VALUE_FILE_BYTES = 1024 * 1024
/** An entry is filled in once to be shown and again to be saved, and both times must see the same files. */
const FILES_READ = new WeakMap<Entry, Map<string, Buffer | null>>()

/** What an entry is read with, besides its own text. */
export interface EntryContext {
  home: string
  env: NodeJS.ProcessEnv
  /** The client whose user-level file it is. */
  client?: ClientId
  /** The variables that a plugin's host defines, such as the plugin's folder. */
  defined?: Record<string, string>
  /** The folder of the file, for its relative paths. */
  folder?: string
  /** The project that the file belongs to. */
  workspace?: string
  /** The person's values, by the id of the ask. */
  answers?: Record<string, string>
  /** Lists the variables and files that the entry would read, and fills in none of them. */
  listOnly?: boolean
  /** The text may come from a README, so what looks like a placeholder is asked for. */
  placeholders?: boolean
  /** The line of the file's first invalid byte, if it has one. */
  invalidLine?: number
}

export class Variables {
  readonly asks = new Map<string, Ask>()
  /** The filled-in values that are secrets, to judge by their name or by being typed into a hidden field. */
  readonly secrets = new Set<string>()
  /** The entry uses the open project's folder, and its file belongs to no project. */
  followsProject = false
  /** It uses the name of the open project, and its file belongs to no project. */
  namesProject = false
  /** Its client is unknown, and it has what some clients take for a variable. */
  hasAmbiguousVariable = false
  readonly #variablesRead = new Set<string>()
  readonly #passedOn = new Set<string>()
  readonly #exported = new Map<string, string>()
  readonly #exportsUsed = new Set<string>()
  readonly #filesRead = new Set<string>()
  readonly #entry: Entry
  readonly #context: EntryContext
  readonly #rules: Rules
  #expanded = 0

  constructor(entry: Entry, context: EntryContext) {
    this.#entry = entry
    this.#context = context
    this.#rules = RULES[entry.dialect]
    for (const [name, value] of entry.exported ?? []) this.#exported.set(name, this.expand(value, 'env'))
  }

  get unusedExports(): string[] {
    return [...this.#exported.keys()].filter((name) => !this.#exportsUsed.has(name))
  }

  /** What the pasted text sets, which a shell would hand to the command. */
  exported(overridden: string[]): [name: string, value: string][] {
    return [...this.#exported].filter(([name]) => !overridden.includes(name))
  }

  /** A variable that the command hands on to a container. */
  passedOn(name: string): string | undefined {
    const value = variableIn(this.#context.env, name)
    if (this.#context.listOnly || typeof value === 'string') this.#passedOn.add(name)
    if (typeof value !== 'string') return this.ask(`env:${name}`, name, 'It is left out.')
    return this.#context.listOnly ? undefined : this.#fill(name, value)
  }

  /** All that the entry takes from the person, to be shown before they agree. */
  get reads(): Detail[] {
    return [
      { label: 'Reads from your environment', value: [...this.#variablesRead].join(', ') },
      { label: PASSES_ON, value: [...this.#passedOn].join(', ') },
      ...[...this.#filesRead].map((value) => ({ label: 'Reads your file', value })),
    ].filter(({ value }) => value)
  }

  /** In one pass, so that a value which looks like a variable stays as it is. `name` is a variable's or a header's. */
  expand(text: string, field: Field, name?: string): string {
    const { forms, fields, tilde, commands } = this.#rules
    if (name && commands && text.startsWith('!') && (this.#entry.dialect === 'pi' || /^![\w./~-]+ /.test(text))) {
      return this.ask(`value:${name}`, `${name} (the file gets it from a command, which Patchbay does not run)`) ?? text
    }
    this.hasAmbiguousVariable ||= this.#entry.dialect === 'any' && /(?:^|[\s=])\$[A-Z][A-Z_\d]+(?=$|[\s/])/.test(text)
    if (fields && !fields.includes(field)) return text
    const isPath = field === 'cwd' || (field === 'command' && tilde)
    const patterns = [
      ...forms.map((form) => FORMS[form].source),
      ...(isPath ? [/^~(?=$|[/\\])/.source] : []),
      ...(this.#context.placeholders ? [PLACEHOLDER.source] : []),
    ]
    if (patterns.length === 0) return text
    return text.replace(new RegExp(patterns.join('|'), 'gi'), (match) => {
      const value = this.#valueOf(match) ?? match
      this.#expanded += value.length
      if (this.#expanded > MOST_EXPANDED) throw new Failure('invalid', 'its variables come to more than 64 KB')
      return value
    })
  }

  /** A variable that the entry names in a field of its own, such as `env_vars`. `otherwise` is null if it is required. */
  variable(name: string, otherwise: string | null): string | undefined {
    const value = this.#environment(name)
    if (value === undefined) return this.ask(`env:${name}`, name, otherwise)
    return this.#context.listOnly ? `\${${name}}` : value
  }

  ask(id: string, label: string, otherwise: string | null = null): string | undefined {
    const answer = valueAt(this.#context.answers, [id])
    if (typeof answer === 'string' && answer) {
      // The person typed it into a hidden field, so it is a secret whatever its label, unless it plainly is none.
      const isSecret = answer.length >= SHORTEST_TYPED_SECRET && !startsPlain(label, answer)
      return this.#fill(isSecret ? 'secret' : label, answer)
    }
    if (this.asks.get(id)?.otherwise !== null) this.asks.set(id, { id, label, otherwise })
    return undefined
  }

  /** `overridden` names the variables that the entry sets itself, whose values in the file are not used. */
  envFile(path: string, overridden: string[]): [name: string, value: string | undefined][] {
    const { workspace, folder } = this.#context
    const expanded = this.expand(path, 'cwd')
    if (this.followsProject) throw new Failure('invalid', 'its "envFile" is another file in each project')
    const file = this.#file(expanded, workspace ?? folder)
    const pairs = Object.entries(parseEnv(file?.text ?? ''))
    const invalid = pairs.find((pair) => !overridden.includes(pair[0]) && holdsInvalidByte(file, pair))
    if (invalid) throw invalidByteIn(`${invalid[0]} in ${file?.path}`)
    return pairs
  }

  #valueOf(match: string): string | undefined {
    if (match === '~') return this.#context.home
    for (const form of this.#rules.forms) {
      const [whole, name = '', fallback] = FORMS[form].exec(match) ?? []
      if (whole !== match) continue
      if (form === 'editor') return this.#editorValue(name)
      if (form === 'editorOnly' || form === 'doubled') return this.ask(`editor:${name}`, name)
      if (form === 'input') return this.#input(name)
      if (form === 'prefixedFile' || form === 'curlyFile') return this.#fileValue(name)
      if (fallback === undefined) return this.#environmentValue(name)
      const value = this.#environment(name)
      return this.#context.listOnly ? undefined : value || fallback
    }
    return match.startsWith('$') || match.startsWith('{')
      ? undefined
      : this.ask(`text:${match}`, match, 'It stays as it is written.')
  }

  #environment(name: string): string | undefined {
    this.#exportsUsed.add(name)
    const defined = this.#exported.get(name) ?? valueAt(this.#context.defined, [name])
    if (typeof defined === 'string') return this.#fill(name, defined)
    const value = variableIn(this.#context.env, name)
    if (this.#context.listOnly || typeof value === 'string') this.#variablesRead.add(name)
    return typeof value === 'string' ? this.#fill(name, value) : undefined
  }

  #environmentValue(name: string): string | undefined {
    const { unset } = this.#rules
    const otherwise = unset && { text: 'It stays as it is written.', empty: 'It is left empty.' }[unset]
    const value = this.variable(name, otherwise ?? null)
    return this.#context.listOnly ? undefined : (value ?? (unset === 'empty' ? '' : undefined))
  }

  #editorValue(name: string): string | undefined {
    const { home, workspace } = this.#context
    if (name === 'userHome') return home
    if (name === 'pathSeparator' || name === '/') return sep
    this.namesProject ||= name === 'workspaceFolderBasename' && !workspace
    if (name === 'workspaceFolderBasename') return workspace ? basename(workspace) : this.ask(`editor:${name}`, name)
    // Each project's own copy of the server starts in that project's folder.
    this.followsProject ||= !workspace
    return workspace ?? '.'
  }

  #input(id: string): string | undefined {
    const input = this.#entry.inputs?.find((each) => valueAt(each, ['id']) === id)
    if (holdsInvalidByte(this.#context, input)) throw invalidByteIn(`its input "${id}"`)
    const [description, fallback] = [valueAt(input, ['description']), valueAt(input, ['default'])]
    const label = typeof description === 'string' && description ? `${description.slice(0, 200)} (${id})` : id
    if (typeof fallback !== 'string') return this.ask(`input:${id}`, label)
    return this.ask(`input:${id}`, label, "The file's default is used.") ?? fallback
  }

  #fileValue(path: string): string | undefined {
    const file = this.#file(
      path.replace(/^~(?=[/\\])/, () => this.#context.home),
      this.#context.folder,
    )
    if (file?.invalidLine) throw invalidByteIn(`its file ${file.path}`)
    return file?.text && this.#fill('secret file', file.text.trim())
  }

  #file(path: string, base = this.#context.home): (Decoded & { path: string }) | undefined {
    const whole = resolve(base, path)
    if (!mayLookAt(whole, [base, this.#context.home]))
      throw new Failure('invalid', `${whole} is not read, because it lies on a network share or is a device`)
    this.#filesRead.add(realFolder(whole))
    if (this.#context.listOnly) return undefined
    try {
      const known = FILES_READ.get(this.#entry) ?? new Map<string, Buffer | null>()
      const bytes = known.get(whole) ?? readBytes(whole, VALUE_FILE_BYTES)
      FILES_READ.set(this.#entry, known.set(whole, bytes))
      if (!bytes) throw new Error('there is no such file')
      return { ...decode(bytes), path: whole }
    } catch (error) {
      throw new Failure('invalid', `${whole} cannot be read: ${causeOf(error)}`)
    }
  }

  #fill(name: string, value: string): string {
    if (name.split(/[ ()]+/).some(isCredentialName) && !startsPlain(name, value)) this.secrets.add(value)
    return value
  }
}
