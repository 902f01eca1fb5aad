// Reads the parts of a bundle's manifest.json that Patchbay uses, for versions 0.1 to 0.4 of the format.
// The format's own schemas refuse a whole bundle for an extra field or an odd e-mail address.
import { z } from 'zod'
import { BundleAbout, BundleSetting } from '#shared/bundle.ts'
import { messageOf } from '#shared/errors.ts'
import type { BundleStart } from '../../storage/records.ts'
import { quoted, Refused } from './refused.ts'

const NEWEST = [0, 4] as const
const SYSTEMS: Record<string, string> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }

const Word = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const Line = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^\P{Control}*$/u, 'Expected one line of text')
const Prose = z
  .string()
  .catch('')
  .transform((text) => text.slice(0, 2000))
const Start = z.object({
  command: z.string().min(1).optional(),
  args: z.array(Word).max(500).optional(),
  env: z.record(z.string(), Word).optional(),
})

const Setting = z.object({
  type: BundleSetting.shape.type,
  title: Line.optional().catch(undefined),
  description: Prose,
  required: z.boolean().default(false),
  multiple: z.boolean().default(false),
  sensitive: z.boolean().default(false),
  min: z.number().optional(),
  max: z.number().optional(),
  default: z.union([Word, z.array(Word)]).nullish(),
})

const Manifest = z.object({
  name: Line,
  display_name: Line.optional().catch(undefined),
  version: Line,
  description: Prose,
  author: z.union([z.object({ name: Line }).transform(({ name }) => name), Line], 'Expected a name'),
  homepage: z.string().optional().catch(undefined),
  repository: z.object({ url: z.string() }).optional().catch(undefined),
  server: z.object({
    type: BundleAbout.shape.runtime,
    entry_point: z.string(),
    mcp_config: Start.extend({ platform_overrides: z.record(z.string(), Start).optional() }).optional(),
  }),
  tools: z.array(z.object({ name: Line, description: Prose })).catch([]),
  compatibility: z
    .object({
      platforms: z.array(z.string()).optional(),
      runtimes: z.object({ node: z.string().optional(), python: z.string().optional() }).optional(),
    })
    .default({}),
  user_config: z
    .record(Line, Setting)
    .refine((all) => Object.keys(all).length <= 200, 'Too many')
    .default({}),
})
export type Manifest = z.infer<typeof Manifest>

const Versioned = z.object({ manifest_version: Word.optional(), dxt_version: Word.optional() })

export function forAnotherSystem(platforms: string[]): Refused {
  const names = platforms.slice(0, 5).map((platform) => SYSTEMS[platform] ?? quoted(platform))
  const here = SYSTEMS[process.platform] ?? process.platform
  return new Refused(`is for another system: it runs on ${names.join(' and ')}, and this is ${here}.`)
}

function jsonIn(bytes: Buffer): unknown {
  try {
    // The decoder drops a byte order mark.
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))
  } catch (error) {
    const where = / \(line \d+ column \d+\)$/.exec(messageOf(error))?.[0] ?? ''
    throw new Refused(`is damaged: its manifest.json is not valid JSON${where}.`, { cause: error })
  }
}

export function readManifest(bytes: Buffer | undefined): Manifest {
  if (!bytes) throw new Refused('is not a bundle: it has no manifest.json at its top.')
  const json = jsonIn(bytes)
  const { manifest_version, dxt_version } = Versioned.safeParse(json).data ?? {}
  const version = manifest_version ?? dxt_version
  if (version === undefined) throw new Refused('is not a bundle: its manifest.json has no manifest_version.')
  const { data, error } = Manifest.safeParse(json)
  if (!data) {
    const [major = 0, minor = 0] = version.split('.').map(Number)
    if (major > NEWEST[0] || minor > NEWEST[1])
      throw new Refused(`has a manifest of version ${quoted(version)}, and Patchbay reads up to ${NEWEST.join('.')}.`)
    const faults = error.issues.slice(0, 3).map(({ path, message }) => `${quoted(path.join('.'))}: ${message}`)
    throw new Refused(`has a manifest.json that is not valid. ${faults.join('. ')}.`)
  }
  const { platforms = [] } = data.compatibility
  if (platforms.length > 0 && !platforms.includes(process.platform)) throw forAnotherSystem(platforms)
  return data
}

const USUAL_START: Record<BundleAbout['runtime'], (entry: string) => [string, ...string[]]> = {
  node: (entry) => ['node', entry],
  python: (entry) => ['python', entry],
  uv: (entry) => ['uv', 'run', '--directory', '${__dirname}', entry],
  binary: (entry) => [entry],
}

/** How it starts on this system, with its variables not yet filled in. */
export function startOf({ server }: Manifest): BundleStart {
  const entry = `\${__dirname}/${server.entry_point}`
  const [program, ...words] = USUAL_START[server.type](entry)
  const general = server.mcp_config
  const own = general?.platform_overrides?.[process.platform]
  const command = own?.command ?? general?.command
  const args = own?.args ?? general?.args ?? (command === undefined ? words : [])
  return {
    command: command ?? program,
    // A server that is shared by project starts in that project's folder, where its script is not.
    args: args.map((word) => (word && word.replace(/^\.\//, '') === server.entry_point ? entry : word)),
    env: { ...general?.env, ...own?.env },
  }
}

export function settingsOf({ user_config }: Manifest): BundleSetting[] {
  return Object.entries(user_config).map(([key, setting]) => ({
    ...setting,
    key,
    title: setting.title ?? key,
    // A path must stand in the sandbox's list, and a switch hides nothing.
    sensitive: setting.sensitive && (setting.type === 'string' || setting.type === 'number'),
    multiple: setting.multiple || Array.isArray(setting.default),
    default: [setting.default ?? (setting.type === 'boolean' ? 'false' : [])].flat().filter((text) => text !== ''),
  }))
}
