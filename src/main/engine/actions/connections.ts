// What the person does with connections.
import type { connectionRequests } from '#shared/contract/connections.ts'
import type { Handlers } from '#shared/contract/request.ts'
import { setOptions } from '../connections/options.ts'
import type { Core } from '../core.ts'

export function connectionActions(core: Core): Handlers<typeof connectionRequests> {
  const { connections, pool } = core
  return {
    'connections.check': (draft) => connections.check(draft, true),
    'connections.marks': (draft) => connections.marks(draft),
    'connections.save': async (draft) => {
      const { id } = await connections.save(draft)
      pool.connectSoon(id)
      return { id }
    },
    'connections.set': ({ id, ...wanted }) => setOptions(core, connections.find(id), wanted),
    'connections.test': ({ id }) => pool.test(id),
    'connections.stop': ({ id }) => pool.stop(id),
    'connections.remove': ({ id }) => connections.remove(id).then(() => core.bundles.deleted()),
    'connections.output': ({ id }) => pool.output(id),
  }
}
