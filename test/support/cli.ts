// Runs the real command line in a clean environment, on scratch folders that last for one test.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { attachAgent } from './agents.ts'
import { BUILT_CLI } from './built-cli.ts'
import { COMPILE_CACHE } from './compile-cache.js'
import { scratchFolder } from './scratch.ts'

export function commandLine(extraEnv = {}, cli = BUILT_CLI) {
  const home = scratchFolder()
  const dataFolder = join(home, 'data')
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PATCHBAY_HOME: dataFolder,
    PATCHBAY_PASSPHRASE: 'a passphrase for tests',
    ELECTRON_RUN_AS_NODE: '1',
    NODE_COMPILE_CACHE: COMPILE_CACHE,
    ...extraEnv,
  }

  function start(...args: string[]) {
    const child = spawn(process.execPath, [cli, ...args], { env, cwd: home })
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
    const ended = once(child, 'close').then(([status]) => ({ status, ...output }))
    onTestFinished(async () => {
      child.kill()
      await ended
    })
    return { child, output, ended, type: (line) => child.stdin.write(`${line}\n`) }
  }

  function run(...args: string[]) {
    const { child, ended } = start(...args)
    child.stdin.end()
    return ended
  }

  /** Returns stdout, and fails the test unless the status is 0. */
  async function ok(...args: string[]) {
    const { status, stdout, stderr } = await run(...args)
    expect(status, stderr).toBe(0)
    return stdout
  }

  async function serveJson() {
    const serving = start('serve', '--json', '--port', '0')
    let read = 0
    const lines = () => serving.output.stdout.split('\n').slice(0, -1)
    async function next() {
      await expect.poll(() => lines().length > read || serving.output.stderr).toBe(true)
      return JSON.parse(lines()[read++])
    }
    const send = (message) => serving.type(JSON.stringify(message))
    async function answer(reply, rest = {}) {
      const prompt = await next()
      send({ id: prompt.id, answer: reply, ...rest })
      return prompt
    }
    return { ...serving, ready: await next(), next, send, answer, lines }
  }

  async function attach(how) {
    const agent = await attachAgent('url' in how ? how : { dataFolder, home, ...how })
    onTestFinished(() => agent.close())
    return agent
  }

  return {
    home,
    dataFolder,
    env,
    start,
    run,
    ok,
    serveJson,
    attach,
    json: async (...args) => JSON.parse(await ok(...args, '--json')),
  }
}
