// The command line as it ships, which starts in a third of the source's time. It is built first if the source is newer.
import { join } from 'node:path'
import { ensureBuilt } from '../../scripts/setup/index.js'

await ensureBuilt()

export const BUILT_CLI = join(import.meta.dirname, '../../out/main/cli.js')
