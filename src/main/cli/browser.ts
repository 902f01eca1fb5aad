// Opens a page in the system's browser from a process that has no Electron to ask.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Failure } from '#shared/errors.ts'
import { urlProblem } from '../engine/safety/url-policy.ts'
import { copyOfEnvironment, windowsProgram } from '../system/environment.ts'

/** None of these goes through a shell, so an address stays one argument. */
const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['open'],
  win32: [windowsProgram('rundll32.exe'), 'url.dll,FileProtocolHandler'],
}

export async function openBrowser(url: string): Promise<void> {
  const problem = urlProblem(url)
  if (problem) throw new Failure('invalid', problem)
  const [program, ...args] = OPENERS[process.platform] ?? ['xdg-open']
  const { ELECTRON_RUN_AS_NODE: _runAsNode, PATCHBAY_PASSPHRASE: _passphrase, ...env } = copyOfEnvironment()
  const child = spawn(program, [...args, new URL(url).href], {
    env,
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  })
  child.unref()
  await once(child, 'spawn').catch(() => {
    throw new Failure('failed', `No browser could be opened, because ${program} was not found.`)
  })
}
