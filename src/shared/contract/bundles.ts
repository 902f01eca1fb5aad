// Requests that open, install, update and set up bundles.
import { z } from 'zod'
import { BundleField, BundleProgress, BundleValues, OpenedBundle } from '../bundle.ts'
import { Sandbox } from '../sandbox.ts'
import { ById, Nothing, request } from './request.ts'

/** The window makes up a ticket for each file that it opens, so that it can cancel before it has an answer. */
const ByTicket = z.object({ ticket: z.string() })

/** A value that is missing or wrong is refused in the field `values.KEY`, and a name in `name`. */
export const bundleRequests = {
  /** Checks a file, or a download from the registry, and runs nothing of it. A refusal names the file and the cause. */
  'bundles.open': request(
    z.union([ByTicket.extend({ path: z.string() }), ByTicket.extend({ url: z.string(), sha256: z.string() })]),
    OpenedBundle,
  ),
  /** In bytes, while `bundles.open` works. */
  'bundles.progress': request(ByTicket, BundleProgress.nullable()),
  /** Cancels `bundles.open`, and deletes what was not installed. After an install it does nothing. */
  'bundles.close': request(ByTicket, Nothing),
  /**
   * Answers once the connection is saved. The folders and files in `values` are added to `sandbox`.
   * Only `sandbox: null` installs it unconfined. The ticket outlasts a refusal.
   */
  'bundles.install': request(
    ByTicket.extend({
      name: z.string(),
      values: BundleValues,
      sandbox: Sandbox.nullable().optional(),
      private: z.boolean().optional(),
    }),
    ById,
  ),
  /** Starts the new version once, and keeps the old one if that fails. It also gives a restored connection its files. */
  'bundles.update': request(ByTicket.extend({ id: z.string(), values: BundleValues }), Nothing),
  'bundles.settings': request(ById, z.object({ fields: z.array(BundleField), filesMissing: z.boolean() })),
  'bundles.configure': request(ById.extend({ values: BundleValues }), Nothing),
}
