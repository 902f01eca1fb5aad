// A credential that a command prints, such as `gh auth token`. It is kept in memory only.
import { type ChildProcess, spawn } from 'node:child_process'
import { messageOf } from '#shared/errors.ts'
import { copyOfEnvironment, windowsProgram } from '../../system/environment.ts'
import type { Host } from '../host.ts'
import type { Limits } from '../limits.ts'
import type { Redactor } from '../safety/redactor.ts'
import { type CredentialSource, discard } from './authorized-fetch.ts'
import type { Endpoint } from './endpoint.ts'
import { tidy } from './provider-request.ts'
import { credentialRefused } from './refusals.ts'

const MOST_OUTPUT = 64 * 1024
// A password manager needs the rest of the environment: its session, its agent's socket, the display.
const WITHHELD = /^(PATCHBAY_PASSPHRASE|ELECTRON_.*)$/i

interface Parts {
  host: Pick<Host, 'env' | 'home'>
  limits: Pick<Limits, 'startMs'>
  redactor: Redactor
}

interface Fetched {
  command: string
  token: Promise<string>
  stop: AbortController
}

function endTree({ pid }: ChildProcess): void {
  if (pid === undefined) return
  try {
    if (process.platform !== 'win32') process.kill(-pid, 'SIGKILL')
    else
      spawn(windowsProgram('taskkill.exe'), ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).on(
        'error',
        () => {},
      )
  } catch {
    // It has just ended by itself.
  }
}

/** Resolves to stdout. The command is the person's own, pipes and all, and nothing is ever spliced into it. */
function run(
  command: string,
  place: { cwd: string; env: NodeJS.ProcessEnv },
  signal: AbortSignal,
  mask: (text: string) => string,
) {
  signal.throwIfAborted()
  const { promise, resolve, reject } = Promise.withResolvers<string>()
  const child = spawn(command, {
    ...place,
    shell: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  child.on('error', reject)
  // It did not start, and may have no streams. The error follows.
  if (child.pid === undefined) return promise
  const output = { stdout: '', stderr: '' }
  const stop = (cause: string) => {
    endTree(child)
    reject(new Error(cause))
  }
  const onAbort = () => stop('it did not finish in time')
  const finish = (status: number | null) => {
    if (status === 0) return resolve(output.stdout)
    const said = tidy(mask(output.stderr))
    reject(new Error(`it ended with status ${status ?? child.signalCode}${said && `: ${said}`}`))
  }
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (chunk: string) => {
      output[name] += chunk
      if (output[name].length > MOST_OUTPUT) stop('it printed more than 64 KB')
    })
  signal.addEventListener('abort', onAbort)
  child.on('close', finish)
  // A background process that the command leaves behind, such as ssh-agent, may hold the pipes open for good.
  child.on('exit', (status) => setTimeout(() => setImmediate(finish, status), 1000).unref())
  return promise.finally(() => {
    signal.removeEventListener('abort', onAbort)
    child.stdout.destroy()
    child.stderr.destroy()
  })
}

function tokenIn(output: string): string {
  const token = output.trim().replace(/^Bearer +/i, '')
  if (!token) throw new Error('it printed nothing')
  if (!/^[!-~]+$/.test(token)) throw new Error('it must print the token alone, on one line')
  return token
}

export class TokenCommands {
  readonly #parts: Parts
  readonly #fetched = new Map<string, Fetched>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  sourceFor(endpoint: Endpoint, command: string): CredentialSource {
    return async (outgoing) => {
      const first = this.#get(endpoint, command)
      const token = await outgoing.wait(first.token)
      let response = await outgoing.send(token)
      if (outgoing.isBackground || (response.status !== 401 && response.status !== 403)) return response
      const next = await outgoing.wait(this.#get(endpoint, command, first).token).catch(async (error: unknown) => {
        await discard(response)
        throw error
      })
      if (next !== token) {
        await discard(response)
        response = await outgoing.send(next)
      }
      if (response.status !== 401) return response
      await discard(response)
      throw credentialRefused(endpoint.connection, 'The token was refused, also after its command ran again.')
    }
  }

  forget(id: string): void {
    this.#fetched.get(id)?.stop.abort()
    this.#fetched.delete(id)
  }

  close(): void {
    for (const id of this.#fetched.keys()) this.forget(id)
  }

  /** Requests that were rejected with the same token share one new run. */
  #get(endpoint: Endpoint, command: string, rejected?: Fetched): Fetched {
    const { id } = endpoint.connection
    const known = this.#fetched.get(id)
    if (known?.command === command && known !== rejected) return known
    this.forget(id)
    const stop = new AbortController()
    const fetched = { command, stop, token: this.#fetch(endpoint, command, stop.signal) }
    this.#fetched.set(id, fetched)
    fetched.token.catch(() => this.#fetched.get(id) === fetched && this.#fetched.delete(id))
    return fetched
  }

  async #fetch(endpoint: Endpoint, command: string, stop: AbortSignal): Promise<string> {
    const { host, limits, redactor } = this.#parts
    try {
      const env = Object.fromEntries(
        Object.entries(copyOfEnvironment(host.env)).filter(([name]) => !WITHHELD.test(name)),
      )
      if (endpoint.searchPath) env.PATH = await endpoint.searchPath()
      const signal = AbortSignal.any([stop, AbortSignal.timeout(limits.startMs)])
      const token = tokenIn(await run(command, { cwd: host.home, env }, signal, (text) => redactor.text(text)))
      redactor.hold(`token-command/${endpoint.connection.id}`, [token])
      return token
    } catch (error) {
      throw credentialRefused(endpoint.connection, `The token command failed: ${messageOf(error)}.`)
    }
  }
}
