// The engine's half of `patchbay add --bundle` and `patchbay bundle`.
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { BundleAbout, BundleField, type OpenedBundle, signatureWords } from '#shared/bundle.ts'
import { Sharing } from '#shared/connection.ts'
import { Failure } from '#shared/errors.ts'
import { NEW_SANDBOX, Sandbox, sandboxLines } from '#shared/sandbox.ts'
import type { BundlePlan } from '../connections/bundles/bundles.ts'
import { connectionNamed } from '../connections/names.ts'
import { sandboxWarnings } from '../connections/sandbox-advice.ts'
import type { Engine } from '../engine.ts'
import { command, type Consent, type Plan } from './command.ts'
import { connected, Connected } from './connections.ts'

const Settings = z.object({
  name: z.string(),
  /** Pairs, since a key may be any text. */
  set: z.array(z.object({ name: z.string(), value: z.string() })),
  /** The terminal's folder, for relative paths. */
  cwd: z.string(),
})

const Add = Settings.extend({
  path: z.string(),
  sharing: Sharing.optional(),
  /** Added to what the sandbox has. Null is `--no-sandbox`, and without it an update leaves the sandbox as it is. */
  sandbox: Sandbox.nullable().optional(),
})

const Added = Connected.extend({ about: BundleAbout, updatedFrom: z.string().nullable(), held: z.number() })

function valuesOf(set: z.infer<typeof Settings>['set']) {
  const byKey = Map.groupBy(set, ({ name }) => name)
  return Object.fromEntries([...byKey].map(([key, all]) => [key, all.map(({ value }) => value)]))
}

function joinedSandbox(saved = NEW_SANDBOX, { read, write, hosts, network }: Sandbox): Sandbox {
  return {
    read: [...saved.read, ...read],
    write: [...saved.write.filter((path) => !read.includes(path)), ...write],
    hosts: [...saved.hosts, ...hosts],
    network: network === 'none' || (hosts.length > 0 && saved.network === 'none') ? network : saved.network,
  }
}

function planLines({ host }: Engine, { bundle, draft: { sandbox } }: BundlePlan): Consent['details'] {
  const settings = bundle.fields.flatMap(({ key, values, inVault }) =>
    (inVault ? ['(secret)'] : values).map((value) => ({ label: 'Setting', value: `${key}=${value}` })),
  )
  if (!sandbox) return [...settings, { label: 'Sandbox', value: 'Off. The server can reach all that you can.' }]
  const warnings = sandboxWarnings(sandbox, host).map((value) => ({ label: 'Warning', value }))
  return [...settings, { label: 'Sandbox', value: 'On' }, ...sandboxLines(sandbox), ...warnings]
}

function consentTo(engine: Engine, opened: OpenedBundle, plan: BundlePlan): Consent {
  const { about, tools, missing, installed } = opened
  const { draft, before } = plan
  const replaced = installed.find(({ id }) => id === before?.id)
  const what = replaced ? 'Update a bundle' : 'Install a bundle'
  const how = draft.sandbox ? what : `${what} that runs without a sandbox`
  const details = [
    { label: 'Name', value: draft.name },
    { label: 'Bundle', value: `${about.title} ${about.version}, from ${opened.file}` },
    replaced && { label: 'Replaces', value: `Version ${replaced.version}` },
    ...(replaced?.warnings ?? []).map((value) => ({ label: 'Warning', value })),
    { label: 'Author', value: `${about.author}, by its own word` },
    { label: 'Signature', value: signatureWords(about.signature) },
    { label: 'SHA-256', value: opened.sha256 },
    { label: 'Runs', value: opened.runs },
    missing !== null && { label: 'Missing', value: missing },
    tools.length > 0 && { label: 'Tools', value: tools.map(({ name }) => name).join(', ') },
    ...planLines(engine, plan),
  ]
  return {
    summary: replaced ? how : `${how}, and switch it on for every agent`,
    details: details.filter((each) => !!each),
  }
}

function withFlagAdvice(error: unknown): never {
  if (!(error instanceof Failure)) throw error
  const advised = (advice: string) => new Failure(error.code, `${error.message} ${advice}`)
  if (error.fields.sandbox) throw advised('To let it reach all that you can instead, add --no-sandbox.')
  const isSetting = Object.keys(error.fields).some((field) => field.startsWith('values.'))
  throw isSetting ? advised('A setting is given as --set KEY=VALUE.') : error
}

async function planAdd(
  engine: Engine,
  ticket: string,
  input: z.infer<typeof Add>,
): Promise<Plan<z.infer<typeof Added>>> {
  const { bundles, pool, pins, settings } = engine
  const { name, path, set, cwd, sharing } = input
  const opened = await bundles.open(ticket, { path })
  const namesake = connectionNamed(settings.current.connections, name)
  const before = namesake?.bundle && engine.connections.find(name)
  const sandbox = input.sandbox && joinedSandbox(before?.sandbox, input.sandbox)
  const target = before ? { id: before.id } : { name }
  const plan = await bundles
    .plan({ ticket, ...target, values: valuesOf(set), sandbox, sharing, cwd })
    .catch(withFlagAdvice)
  const consent = consentTo(engine, opened, plan)
  return {
    consent,
    run: async ({ tell }) => {
      // Where typing the command is the consent, nobody has seen these yet.
      for (const { label, value } of consent.details)
        if (['Warning', 'Missing', 'Reads', 'Reads and writes'].includes(label))
          tell({ kind: 'progress', text: `${label}: ${value}` })
      tell({ kind: 'progress', text: `${before ? 'Updating' : 'Connecting to'} ${plan.draft.name}…` })
      const { id } = await bundles.apply(plan)
      const health = await pool.test(id)
      const held = pins.waitingIn(engine.connections.find(id)).length
      const updatedFrom = before?.bundle?.about.version ?? null
      return { ...connected(engine, id, health), about: opened.about, updatedFrom, held }
    },
  }
}

export const bundleCommands = {
  /** With the name of a connection that was made from the same bundle, it is an update. */
  'bundle.add': command(Add, Added, async (engine, input) => {
    const ticket = randomUUID()
    const release = () => engine.bundles.discard(ticket)
    try {
      return { ...(await planAdd(engine, ticket, input)), release }
    } catch (error) {
      await release()
      throw error
    }
  }),

  'bundle.show': command(
    z.object({ name: z.string() }),
    z.object({ about: BundleAbout, fields: z.array(BundleField), filesMissing: z.boolean() }),
    (engine, { name }) => ({ run: () => engine.bundles.settingsOf(name) }),
  ),

  'bundle.set': command(Settings, Connected, async (engine, { name, set, cwd }) => {
    const plan = await engine.bundles.plan({ id: name, values: valuesOf(set), cwd })
    const changed = { label: 'Changes', value: Object.keys(valuesOf(set)).join(', ') }
    const details = [{ label: 'Name', value: plan.draft.name }, changed, ...planLines(engine, plan)]
    return {
      consent: { summary: 'Change the settings of a bundle', details },
      run: async () => {
        const { id } = await engine.bundles.apply(plan)
        return connected(engine, id, await engine.pool.test(id))
      },
    }
  }),
}
