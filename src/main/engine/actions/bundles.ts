// What the person does with bundles.
import type { bundleRequests } from '#shared/contract/bundles.ts'
import type { Handlers } from '#shared/contract/request.ts'
import { Failure } from '#shared/errors.ts'

function refuse(): never {
  throw new Failure('failed', 'This version cannot install bundles.')
}

export function bundleActions(): Handlers<typeof bundleRequests> {
  return {
    'bundles.open': refuse,
    'bundles.progress': refuse,
    'bundles.close': refuse,
    'bundles.install': refuse,
    'bundles.update': refuse,
    'bundles.settings': refuse,
    'bundles.configure': refuse,
  }
}
