// Reads and copies environments. On Windows `Path` and `PATH` are one variable, which only `process.env` itself knows.
import { win32 } from 'node:path'

/** Later layers win. On Windows the names come out in capitals, as the rest of Patchbay spells them. */
export function layered<Value>(layers: Record<string, Value>[], platform = process.platform): Record<string, Value> {
  const entries = layers.flatMap((layer) => Object.entries(layer))
  return Object.fromEntries(entries.map(([name, value]) => [platform === 'win32' ? name.toUpperCase() : name, value]))
}

/** In place of `{ ...process.env }`, which on Windows has a `Path` and no `PATH`. */
export function copyOfEnvironment(env = process.env, platform = process.platform): NodeJS.ProcessEnv {
  return layered([env], platform)
}

/** For a name that somebody else spelt. */
export function variableIn(env: NodeJS.ProcessEnv, name: string, platform = process.platform): string | undefined {
  const isIt = (each: string) => (platform === 'win32' ? each.toUpperCase() === name.toUpperCase() : each === name)
  return Object.entries(env).find(([each]) => isIt(each))?.[1]
}

/** Windows looks for a bare name in the working folder first, and that may be somebody else's project. */
export function windowsProgram(name: string): string {
  return win32.join(process.env.SystemRoot ?? String.raw`C:\Windows`, 'System32', name)
}
