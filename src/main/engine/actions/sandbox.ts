// What the person does with the sandbox of a local server.
import type { Handlers } from '#shared/contract/request.ts'
import type { sandboxRequests } from '#shared/contract/sandbox.ts'
import { Failure } from '#shared/errors.ts'
import { type Sandbox, withEdit } from '#shared/sandbox.ts'
import { firstSandbox } from '../connections/bundles/settings.ts'
import { sandboxOffer, sandboxWarnings } from '../connections/sandbox-advice.ts'
import { setSandbox } from '../connections/sandbox-change.ts'
import { checkedSandbox } from '../connections/sandbox-check.ts'
import { joinTransport, NO_SECRETS } from '../connections/secrets.ts'
import type { Core } from '../core.ts'

export function sandboxActions(core: Core): Handlers<typeof sandboxRequests> {
  const { connections, host, pool, sandboxes } = core
  const set = (id: string, sandbox: Sandbox | null) => {
    setSandbox(core, id, sandbox)
    pool.connectSoon(id)
  }
  return {
    'sandbox.problem': () => sandboxes.check(),
    'sandbox.offer': (asked) => {
      if (!asked) return null
      if ('transport' in asked) return sandboxOffer(asked, host, asked.words) ?? null
      const { transport, bundle } = connections.find(asked.id)
      if (bundle) return firstSandbox(bundle)
      // Only what is stored in plain is looked at, so the vault may stay locked.
      return sandboxOffer({ transport: joinTransport({ transport, secrets: NO_SECRETS }) }, host) ?? null
    },
    'sandbox.check': ({ id, sandbox: given }) => {
      const sandbox = checkedSandbox(given, host, id === undefined ? undefined : connections.find(id).sandbox)
      return { sandbox, warnings: sandboxWarnings(sandbox, host) }
    },
    'sandbox.set': ({ id, sandbox }) => set(id, sandbox),
    'sandbox.edit': ({ id, edit }) => {
      const { name, sandbox } = connections.find(id)
      if (!sandbox) throw new Failure('conflict', `The sandbox of ${name} has been switched off.`)
      set(id, withEdit(sandbox, edit))
    },
  }
}
