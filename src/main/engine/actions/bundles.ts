// What the person does with bundles.
import type { bundleRequests } from '#shared/contract/bundles.ts'
import type { Handlers } from '#shared/contract/request.ts'
import type { Core } from '../core.ts'

export function bundleActions({ bundles, pool }: Core): Handlers<typeof bundleRequests> {
  return {
    'bundles.open': ({ ticket, ...source }) => bundles.open(ticket, source),
    'bundles.progress': ({ ticket }) => bundles.progress(ticket),
    'bundles.close': ({ ticket }) => bundles.discard(ticket),
    'bundles.install': async (choices) => {
      const { id } = await bundles.apply(await bundles.plan(choices))
      await bundles.discard(choices.ticket)
      pool.connectSoon(id)
      return { id }
    },
    'bundles.update': async (choices) => {
      await bundles.apply(await bundles.plan(choices))
      await bundles.discard(choices.ticket)
    },
    'bundles.settings': ({ id }) => bundles.settingsOf(id),
    'bundles.configure': async (choices) => pool.connectSoon((await bundles.apply(await bundles.plan(choices))).id),
  }
}
