// A connection's entry in the vault. Not all that is kept there is masked.
import { z } from 'zod'
import type { Bundle } from '../storage/records.ts'

const SavedValue = z.object({
  name: z.string(),
  value: z.string(),
  /** What is masked of it: the whole value, parts of it, or nothing. Format 1 did not say. */
  credentials: z.array(z.string()).optional(),
})
export type SavedValue = z.infer<typeof SavedValue>

export const Secrets = z.object({
  /** Variables or headers. */
  values: z.array(SavedValue),
  /** What the masks in the URL or the command line stand for. */
  address: z.array(z.string()),
  tokenCommand: z.array(z.string()),
  /** Those of the two lists that may as well be a commit or an id. Agents may read them. */
  ids: z.array(z.string()).optional(),
  /** Those of the two lists that are secret on the person's word alone. */
  said: z.array(z.string()).optional(),
  clientSecret: z.string().optional(),
  /** The secret settings of a bundle, named by their keys. */
  settings: z.array(SavedValue).optional(),
})
export type Secrets = z.infer<typeof Secrets>

/** What a bundle adds to a draft: its record, and its part of the vault entry. */
export interface Bundled {
  bundle: Bundle
  settings: SavedValue[]
}
