#!/usr/bin/env node
// `patchbay`: sets this copy up if it needs it, then starts the app, or the command line on Electron's own Node.
import { join } from 'node:path'
import { isBuilt, isFresh } from '../scripts/setup/build.js'
import { ROOT } from '../scripts/setup/install.js'
import { becomeApp, becomeNode, findRuntime, hasDisplay } from '../scripts/setup/runtime.js'

const CLI = join(ROOT, 'out/main/cli.js')
const args = process.argv.slice(2)

// An agent gives the bridge only seconds, so for that any build will do.
if (!findRuntime() || !(args[0] === 'mcp' ? isBuilt() : isFresh())) {
  const { setUp } = await import('../scripts/setup/index.js')
  await setUp()
}

const opensBundle = /^file:|\.(mcpb|dxt)$/i.test(args[0] ?? '')

if (!opensBundle && args.some((arg) => arg !== '--hidden')) becomeNode([CLI, ...args])
else if (hasDisplay()) becomeApp(args)
else if (opensBundle) {
  console.error('There is no display. To add a bundle from a terminal, run: patchbay add NAME --bundle FILE')
  process.exitCode = 2
} else {
  console.error('There is no display, so Patchbay serves without a window.')
  becomeNode([CLI, 'serve'])
}
