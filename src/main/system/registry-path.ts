// The PATH that Windows would give a program started now. A running one never sees what an installer has added.
import { execFile } from 'node:child_process'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { layered, windowsProgram } from './environment.ts'

const KEYS = [
  String.raw`HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment`,
  String.raw`HKCU\Environment`,
]

/** The texts in a file of `reg export`. One that holds `%NAME%` is written as UTF-16 bytes, over several lines. */
function valuesIn(exported: string): Record<string, string> {
  const lines = exported.replaceAll(/,\\\r?\n */g, ',').matchAll(/^"([^"]+)"=(?:"(.*)"|hex\(2\):([\da-f,]*))\r?$/gim)
  const values = lines.map(([, name = '', text, bytes = '']): [string, string] => [
    name,
    text?.replaceAll(/\\(.)/g, '$1') ??
      Buffer.from(bytes.replaceAll(',', ''), 'hex').toString('utf16le').replace(/\0+$/, ''),
  ])
  return layered([Object.fromEntries(values)], 'win32')
}

/** The computer's PATH and then the person's. An installer may also have added a variable that they name. */
export function pathInExports(exports: string[], env: NodeJS.ProcessEnv): string {
  const keys = exports.map(valuesIn)
  const variables = layered([env, ...keys], 'win32')
  const expand = (text: string) =>
    text.replaceAll(/%([^%;]+)%/g, (whole, name: string) => variables[name.toUpperCase()] ?? whole)
  return keys.flatMap(({ PATH }) => (PATH ? expand(expand(PATH)) : [])).join(';')
}

/** It goes through files because `reg query` prints in the console's code page, which lacks most letters. */
export async function readRegistryPath(env: NodeJS.ProcessEnv, timeout: number): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'patchbay-'))
  async function exportKey(key: string, index: number): Promise<string> {
    const file = join(folder, `${index}.reg`)
    await promisify(execFile)(windowsProgram('reg.exe'), ['export', key, file], { timeout, windowsHide: true })
    return readFile(file, 'utf16le')
  }
  try {
    return pathInExports(await Promise.all(KEYS.map((key, index) => exportKey(key, index).catch(() => ''))), env)
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
