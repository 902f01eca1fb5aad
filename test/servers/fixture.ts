// One small, real MCP server for every test: over stdio or loopback HTTP, in either era. fixture-server.ts has its tools.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { FixtureOptions } from './fixture-options.ts'

export { startHttpFixture } from './fixture-http.ts'

export type { FixtureOptions }

/** The transport of a connection draft that starts the fixture. */
export function stdioFixture(options: FixtureOptions = {}) {
  return {
    kind: 'stdio' as const,
    command: process.execPath,
    args: [fileURLToPath(new URL('fixture-start.js', import.meta.url)), JSON.stringify(options)],
    env: [{ name: 'ELECTRON_RUN_AS_NODE', value: '1', plain: true }],
  }
}

/** The same for `patchbay add NAME`. */
export function fixtureArguments(options: FixtureOptions = {}) {
  const { command, args } = stdioFixture(options)
  return ['--env', 'ELECTRON_RUN_AS_NODE=1', '--', command, ...args]
}

/** A tool needs only a name. One that the fixture does not know answers with its name and arguments. */
export function writeDefinitions(file: string, definitions: { tools: object[]; instructions?: string }) {
  writeFileSync(`${file}.new`, JSON.stringify(definitions))
  renameSync(`${file}.new`, file)
}

export function linesOf(file: string) {
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []
}
