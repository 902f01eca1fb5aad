// The engine's half of `patchbay sandbox`.
import { z } from 'zod'
import type { ConnectionDraft } from '#shared/connection-draft.ts'
import { Sharing } from '#shared/connection.ts'
import { Failure } from '#shared/errors.ts'
import {
  BlockedAccess,
  isContainerEngine,
  NO_CONTAINERS,
  Sandbox,
  sandboxLines,
  withWorkingFolder,
} from '#shared/sandbox.ts'
import { chosenPaths, firstSandbox } from '../connections/bundles/settings.ts'
import { sandboxWarnings } from '../connections/sandbox-advice.ts'
import { gainsOf, setSandbox } from '../connections/sandbox-change.ts'
import {
  checkedSandbox,
  givenTo,
  ONLY_COMMANDS,
  type Surroundings,
  workingFolderOf,
} from '../connections/sandbox-check.ts'
import type { Engine } from '../engine.ts'
import type { Connection } from '../storage/records.ts'
import { command, type Consent } from './command.ts'

/** A list that is given replaces the saved one, and what is left out stays. */
const Wish = z.object({
  read: z.array(z.string()).optional(),
  write: z.array(z.string()).optional(),
  hosts: z.array(z.string()).optional(),
  network: Sandbox.shape.network.unwrap().optional(),
  /** What is left out goes back to how a new sandbox has it. */
  reset: z.boolean().optional(),
})
export type SandboxWish = z.infer<typeof Wish>

const Shown = z.object({
  name: z.string(),
  slug: z.string(),
  sandbox: Sandbox.nullable(),
  /** The sandbox is given this too. */
  workingFolder: z.string().optional(),
  sharing: Sharing,
  warnings: z.array(z.string()),
  /** Why it cannot be had on this computer, and what to do. */
  problem: z.string().nullable(),
  blocked: z.array(BlockedAccess),
})

export function warningsAbout(connection: Connection, around: Surroundings): string[] {
  const { transport } = connection
  const given = givenTo(connection, around)
  const isContainer = transport.kind === 'stdio' && isContainerEngine(transport.command)
  return given ? [...sandboxWarnings(given, around), ...(isContainer ? [NO_CONTAINERS] : [])] : []
}

function warningLines(sandbox: Sandbox, around: Surroundings, before?: Sandbox): Consent['details'] {
  const known = before ? sandboxWarnings(before, around) : []
  return sandboxWarnings(sandbox, around).flatMap((value) => (known.includes(value) ? [] : { label: 'Warning', value }))
}

/** For the consent to a new connection. */
export function sandboxDetails(given: Sandbox, around: Surroundings, draft?: ConnectionDraft): Consent['details'] {
  const sandbox = withWorkingFolder(checkedSandbox(given, around), draft && workingFolderOf(draft, around))
  return [{ label: 'Sandbox', value: 'On' }, ...sandboxLines(sandbox, draft?.sharing), ...warningLines(sandbox, around)]
}

function wished({ host }: Engine, { sandbox: saved, transport, bundle }: Connection, wish: SandboxWish): Sandbox {
  if (transport.kind !== 'stdio') throw new Failure('invalid', ONLY_COMMANDS)
  const base = (!wish.reset && saved) || firstSandbox(bundle)
  const { read = base.read, network = wish.hosts ? 'hosts' : base.network, hosts = base.hosts } = wish
  // Naming a folder with --read takes the right to write away from it.
  const stays = base.write.filter((path) => !wish.read?.includes(path))
  // The folders of a bundle's settings are taken away by changing those.
  const write = wish.write ? [...stays.filter((path) => chosenPaths(bundle).includes(path)), ...wish.write] : stays
  return checkedSandbox({ read, write, network, hosts }, host, saved)
}

/** Projects count, since no longer listing one as read-only lets the server change it. */
function gainsFor({ host, settings, runs }: Engine, connection: Connection, wanted: Sandbox | undefined) {
  const known = [...settings.current.projects.map(({ path }) => path), ...runs.list().flatMap((run) => run.projects)]
  const whole = (sandbox: Sandbox | undefined) => {
    const given = givenTo({ ...connection, sandbox }, host)
    return given && connection.sharing !== 'shared' ? known.reduce(withWorkingFolder, given) : given
  }
  return gainsOf(whole(connection.sandbox), whole(wanted))
}

async function shown({ connections, host, sandboxes }: Engine, id: string): Promise<z.infer<typeof Shown>> {
  const connection = connections.find(id)
  const { name, slug, sandbox = null, sharing } = connection
  const problem = sandbox && (await sandboxes.check())
  return {
    name,
    slug,
    sandbox,
    workingFolder: workingFolderOf(connection, host),
    sharing,
    warnings: warningsAbout(connection, host),
    problem: problem && `${problem.reason} ${problem.advice}`,
    blocked: sandbox ? sandboxes.blocked(id) : [],
  }
}

export const sandboxCommands = {
  'sandbox.show': command(z.object({ name: z.string() }), Shown, (engine, { name }) => ({
    run: () => shown(engine, engine.connections.find(name).id),
  })),

  /** A null `wish` switches it off. */
  sandbox: command(
    z.object({ name: z.string(), wish: Wish.nullable() }),
    Shown.extend({ before: Sandbox.nullable() }),
    (engine, { name, wish }) => {
      const connection = engine.connections.find(name)
      const wantedOf = (now: Connection) => (wish ? wished(engine, now, wish) : undefined)
      const planned = wantedOf(connection)
      const agreed = gainsFor(engine, connection, planned)
      const consent = {
        summary: planned ? 'Let a sandboxed server reach more' : 'Run a server without its sandbox',
        details: [
          { label: 'Connection', value: connection.name },
          ...agreed,
          ...(planned ? warningLines(planned, engine.host, connection.sandbox) : []),
        ],
      }
      return {
        ...(agreed.length > 0 && { consent }),
        run: async () => {
          const now = engine.connections.find(connection.id)
          const wanted = wantedOf(now)
          const isAgreed = (gain: (typeof agreed)[number]) =>
            agreed.some(({ label, value }) => label === gain.label && value === gain.value)
          if (!gainsFor(engine, now, wanted).every(isAgreed))
            throw new Failure(
              'conflict',
              `The sandbox of ${now.name} changed meanwhile, so nothing was done. Try again.`,
            )
          setSandbox(engine, now.id, wanted ?? null)
          return { ...(await shown(engine, now.id)), before: now.sandbox ?? null }
        },
      }
    },
  ),
}
