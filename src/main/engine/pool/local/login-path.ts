// The PATH of the person's login shell, or of Windows' registry. An app that starts from the dock inherits a bare one, without npx or uvx.
import { userInfo } from 'node:os'
import { delimiter } from 'node:path'
import { readRegistryPath } from '../../../system/registry-path.ts'
import type { Host } from '../../host.ts'
import type { Limits } from '../../limits.ts'
import { inheritedEnvironment } from './environment.ts'
import { ProcessTree } from './process-tree.ts'

// Profiles print banners, so the answer is marked. printenv gives the same form in every shell, fish included.
const PRINT_PATH = 'echo; echo PATCHBAY-PATH; /usr/bin/printenv PATH; echo PATCHBAY-END'
const ANSWER = /PATCHBAY-PATH\r?\n(.+)\r?\nPATCHBAY-END/
const KEPT_OUTPUT = 64 * 1024

/** What was added on purpose, such as an active virtual environment, stays in front. The rest takes the shell's order. */
function mergePaths(own: string, login: string): string {
  const fromLogin = login.split(delimiter)
  const added = own.split(delimiter).filter((folder) => !fromLogin.includes(folder))
  return [...new Set([...added, ...fromLogin])].filter(Boolean).join(delimiter)
}

export class LoginPath {
  readonly #host: Host
  readonly #limits: Limits
  #reading: Promise<string> | undefined
  #shell: ProcessTree | undefined

  constructor(host: Host, limits: Limits) {
    this.#host = host
    this.#limits = limits
  }

  /** Asks the shell once. One that hangs or fails adds nothing. */
  async read(): Promise<string> {
    const own = this.#host.env.PATH ?? ''
    this.#reading ??= (process.platform === 'win32' ? this.#readRegistry() : this.#ask()).catch(() => '')
    return mergePaths(own, await this.#reading)
  }

  /** After a program was not found: the person may install it now, and its installer may edit their profile. */
  forget(): void {
    this.#reading = undefined
  }

  async close(): Promise<void> {
    await this.#shell?.end()
  }

  /** That is quick, so only starts that overlap share one reading. */
  #readRegistry(): Promise<string> {
    return readRegistryPath(this.#host.env, this.#limits.loginShellMs).finally(() => this.forget())
  }

  async #ask(): Promise<string> {
    const { env, home } = this.#host
    const program = env.SHELL || userInfo().shell || '/bin/sh'
    const launch = { program, args: ['-i', '-l', '-c', PRINT_PATH], cwd: home, env: inheritedEnvironment(this.#host) }
    const shell = (this.#shell = new ProcessTree(launch, this.#limits.stopMs))
    const { promise, resolve } = Promise.withResolvers<string>()
    const timer = setTimeout(resolve, this.#limits.loginShellMs, '')
    let output = ''
    shell.stdin.end()
    shell.stderr.resume()
    shell.stdout.setEncoding('utf8').once('close', () => resolve(''))
    shell.stdout.on('data', (chunk: string) => {
      output = (output + chunk).slice(-KEPT_OUTPUT)
      const path = ANSWER.exec(output)?.[1]
      if (path) resolve(path)
    })
    const path = await promise
    clearTimeout(timer)
    void shell.end()
    return path
  }
}
