// The set-up as a backup holds it, and the rules that it must meet before any of it is restored.
import { z } from 'zod'
import { hostEntryOf } from '#shared/sandbox-hosts.ts'
import { Agent, Connection, Preferences, Project, StandingApproval, StoredConditions } from '../storage/records.ts'
import { PinSet } from '../tools/pin-changes.ts'
import { draftProblems } from '../connections/draft-check.ts'
import { joinTransport, NO_SECRETS, Secrets } from '../connections/secrets.ts'

/** The rest are about one computer at one moment, and `allowServe` must never come from a file. */
export const KeptPreferences = Preferences.pick({
  gatewayPort: true,
  redirectPort: true,
  retentionDays: true,
  retentionMegabytes: true,
  theme: true,
  startAtLogin: true,
  clientMetadataUrl: true,
}).partial()

/** Ids become keys of objects and of the vault. */
const Id = z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'This is not an id.')

const SavedConnection = Connection.omit({ secrets: true }).extend({
  id: Id,
  pins: PinSet.nullable(),
  signsIn: z.boolean(),
  needsSecrets: z.boolean(),
  secretValues: Secrets.optional(),
})
export type SavedConnection = z.infer<typeof SavedConnection>

export function draftTransportOf({ transport, secretValues = NO_SECRETS }: SavedConnection) {
  return joinTransport({ transport, secrets: secretValues })
}

/** A folder or a certificate may well be missing on another computer, which is for the person to mend and no fault of the file. */
const ON_DISK = /^transport\.(?:path|cwd|certificate\.\w+)$/

export function problemsOf(saved: SavedConnection): [field: string, message: string][] {
  return Object.entries(draftProblems({ name: saved.name, transport: draftTransportOf(saved) }, saved.transport, []))
}

function distinct<Item extends z.ZodType>(item: Item, ...keys: ((item: z.output<Item>) => string)[]) {
  return z
    .array(item)
    .refine((items) => keys.every((key) => new Set(items.map(key)).size === items.length), 'One is listed twice.')
}

export const Setup = z.object({
  preferences: KeptPreferences,
  connections: distinct(
    SavedConnection.superRefine((saved, context) => {
      for (const [field, message] of problemsOf(saved)) {
        if (!ON_DISK.test(field)) context.addIssue({ code: 'custom', path: field.split('.'), message })
      }
      if (saved.sandbox?.hosts.some((host) => hostEntryOf(host) !== host))
        context.addIssue({ code: 'custom', path: ['sandbox', 'hosts'], message: 'One is not a host.' })
    }),
    ({ id }) => id,
    ({ slug }) => slug,
    ({ name }) => name.toLowerCase(),
  ),
  agents: distinct(Agent.omit({ attachedAt: true }).partial({ tokenHash: true }), ({ id }) => id),
  projects: distinct(Project, ({ path }) => path),
  approvals: distinct(StandingApproval.extend({ id: Id, limits: StoredConditions.optional() }), ({ id }) => id),
})
export type Setup = z.infer<typeof Setup>
