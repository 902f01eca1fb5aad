// Commands that add, list and remove connections, and sign in and out.
import { z } from 'zod'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { Health, Sharing, Status } from '#shared/connection.ts'
import { exceptionsOf } from '#shared/exceptions.ts'
import { BlockedAccess, Sandbox } from '#shared/sandbox.ts'
import { MASK } from '#shared/trace.ts'
import { connectionView } from '../app-state.ts'
import { tidyDraft } from '../connections/draft-check.ts'
import { valuesIn } from '../connections/draft-parts.ts'
import { judgedTransport, marksOf, maskedTransport, withMarks } from '../connections/marks.ts'
import type { Engine } from '../engine.ts'
import { signInAndPin } from '../pool/sign-in-and-pin.ts'
import { command, type Consent } from './command.ts'
import { sandboxDetails, warningsAbout } from './sandbox.ts'

const ByName = z.object({ name: z.string() })
export const Connected = z.object({
  name: z.string(),
  slug: z.string(),
  health: Health,
  tools: z.number(),
  /** Only for a confined server. */
  sandbox: z.object({ blocked: z.array(BlockedAccess), warnings: z.array(z.string()) }).optional(),
})

export const ListedConnection = z.object({
  name: z.string(),
  slug: z.string(),
  status: Status,
  message: z.string().nullable(),
  kind: z.enum(['stdio', 'http', 'folder']),
  /** Its URL, command or folder, with secrets masked. */
  target: z.string(),
  sharing: Sharing,
  everyone: z.boolean(),
  running: z.boolean(),
  tools: z.number(),
  held: z.number(),
  /** Only a confined server has one. */
  sandbox: Sandbox.optional(),
})

function consentToAdd(engine: Engine, given: ConnectionDraft): Consent {
  const { commands } = engine.connections.check(given)
  const draft = withMarks(given, given.marks ?? {})
  const transport = judgedTransport(draft, false)
  const shown = valuesIn(maskedTransport(draft))
  const secret = marksOf(draft).flatMap((mark) => (mark.secret ? mark.label : []))
  const details = [
    { label: 'Name', value: draft.name },
    transport.kind === 'folder' && { label: 'Folder', value: transport.path },
    transport.kind === 'http' && { label: 'Address', value: transport.url },
    ...exceptionsOf(tidyDraft(draft, engine.host.home).transport),
    ...commands.map((value) => ({ label: 'Runs', value })),
    transport.kind === 'stdio' && transport.cwd !== undefined && { label: 'In folder', value: transport.cwd },
    ...valuesIn(transport).map(({ name, value, plain }, at) => ({
      label: transport.kind === 'http' ? 'Header' : 'Variable',
      value: !plain && shown[at]?.value === MASK ? name : `${name}=${plain ? value : shown[at]?.value}`,
    })),
    secret.length > 0 && { label: 'Secret', value: secret.join('\n') },
    ...(given.sandbox ? sandboxDetails(given.sandbox, engine.host, draft) : []),
  ]
  return { summary: 'Add a connection, and switch it on for every agent', details: details.filter((each) => !!each) }
}

export function connected(engine: Engine, id: string, health: Health): z.infer<typeof Connected> {
  const connection = engine.connections.find(id)
  const { name, slug, toolCount, blocked } = connectionView(engine, connection)
  const sandbox = blocked && { blocked, warnings: warningsAbout(connection, engine.host) }
  return { name, slug, health, tools: toolCount, sandbox }
}

function listed(engine: Engine): z.infer<typeof ListedConnection>[] {
  return engine
    .state()
    .connections.map(({ name, slug, health, transport, sharing, everyone, toolCount, heldCount, sandbox }) => ({
      name,
      slug,
      status: health.status,
      message: health.message,
      kind: transport.kind,
      target:
        transport.kind === 'stdio'
          ? [transport.command, ...transport.args].join(' ')
          : transport.kind === 'http'
            ? transport.url
            : transport.path,
      sharing,
      everyone,
      running: health.running,
      tools: toolCount,
      held: heldCount,
      ...(sandbox && { sandbox }),
    }))
}

export const connectionCommands = {
  add: command(ConnectionDraft.omit({ id: true }), Connected, (engine, draft) => ({
    consent: consentToAdd(engine, draft),
    run: async ({ tell }) => {
      const { id, name } = await engine.connections.save(draft)
      tell({ kind: 'progress', text: `Connecting to ${name}…` })
      return connected(engine, id, await engine.pool.test(id))
    },
  })),

  remove: command(ByName, ByName, (engine, { name }) => ({
    run: async () => {
      const connection = engine.connections.find(name)
      await engine.actions['connections.remove']({ id: connection.id })
      return { name: connection.name }
    },
  })),

  test: command(ByName, Connected, (engine, { name }) => ({
    run: async () => {
      const { id } = engine.connections.find(name)
      return connected(engine, id, await engine.pool.test(id))
    },
  })),

  // The person's consent to a sign-in is given on the provider's own page.
  login: command(ByName, Connected, (engine, { name }) => ({
    run: async ({ signal, tell }) => {
      const { id } = engine.connections.find(name)
      const say = (text: string) => tell({ kind: 'progress', text })
      const open = async (url: string, notice: string | null) => {
        if (notice) say(notice)
        tell({ kind: 'page', url })
      }
      return connected(engine, id, await signInAndPin(engine, id, { open, tell: say, signal }))
    },
  })),

  logout: command(ByName, ByName, (engine, { name }) => ({
    run: async () => {
      const connection = engine.connections.find(name)
      await engine.actions['signIn.end']({ id: connection.id })
      return { name: connection.name }
    },
  })),

  list: command(z.object({}), z.array(ListedConnection), (engine) => ({ run: () => listed(engine) })),
}
