// The app-wide choices of the Settings screen.
import { z } from 'zod'

const Port = z.number().int().min(0, 'A port is a number from 0 to 65535.').max(65_535, 'A port is at most 65535.')

export const Preferences = z.object({
  gatewayPort: Port,
  redirectPort: Port,
  retentionDays: z.number().int().min(1, 'Keep the trace for at least a day.').max(3650),
  retentionMegabytes: z.number().int().min(1, 'Give the trace at least 1 MB.').max(100_000),
  theme: z.enum(['system', 'light', 'dark']),
  startAtLogin: z.boolean(),
  /** Lets `patchbay serve` open a data folder that belongs to the desktop app. */
  allowServe: z.boolean(),
  /** Refuses every agent's calls. */
  paused: z.boolean(),
  /** Where the Client ID Metadata Document is published. Empty when it is not. */
  clientMetadataUrl: z.union([z.literal(''), z.url({ protocol: /^https$/, error: 'This must be an https: address.' })]),
  firstStartDone: z.boolean(),
  /** Left out until the person has chosen, which counts as no. */
  checkForUpdates: z.boolean().optional(),
})
export type Preferences = z.infer<typeof Preferences>

export const DEFAULT_PREFERENCES: Preferences = {
  gatewayPort: 47_824,
  redirectPort: 47_823,
  retentionDays: 30,
  retentionMegabytes: 500,
  theme: 'system',
  startAtLogin: false,
  allowServe: false,
  paused: false,
  clientMetadataUrl: '',
  firstStartDone: false,
}
