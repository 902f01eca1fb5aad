// A person's Windows profile, and what they run in it: commands, `serve`, and an agent. It runs under Wine.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const PATIENCE_MS = 45_000
const SERVER = join(import.meta.dirname, 'server.mjs')

export const home = String.raw`C:\users\Café desk (work) [2]`
export const dataFolder = join(home, '.patchbay')
export const shop = join(home, 'shop')
export const tools = join(home, 'my tools')

/** Spelt as Windows spells them. */
export const env: NodeJS.ProcessEnv = {
  Path: String.raw`C:\windows\system32;C:\windows;${tools}`,
  PATHEXT: '.COM;.EXE;.BAT;.CMD;.VBS;.JS',
  ComSpec: String.raw`C:\windows\system32\cmd.exe`,
  SystemRoot: String.raw`C:\windows`,
  USERPROFILE: home,
  APPDATA: join(home, 'AppData/Roaming'),
  LOCALAPPDATA: join(home, 'AppData/Local'),
  TEMP: join(home, 'AppData/Local/Temp'),
  Shop_Greeting: 'good morning',
}

for (const folder of [join(shop, '.git'), tools, env.APPDATA, env.TEMP]) mkdirSync(folder, { recursive: true })

/** Where the installer puts Patchbay. */
const installed = join(env.LOCALAPPDATA, 'Programs/Patchbay')
await cp(join(import.meta.dirname, '../app'), join(installed, 'app'), { recursive: true })
await cp(process.execPath, join(installed, 'Patchbay.exe'))

export function write(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2))
}

export const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'))

/** A script such as npm installs for a program. */
export function installScript(folder: string, name: string): void {
  write(join(folder, `${name}.cmd`), `@echo off\r\n"${process.execPath}" "${SERVER}" %*\r\n`)
}

export async function until<Value>(what: string, look: () => Value | Promise<Value>): Promise<Value> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(100)) {
    const value = await look()
    if (value) return value
  }
  throw new Error(`Waited in vain for ${what}.`)
}

export function start(...args: string[]) {
  const child = spawn(join(installed, 'Patchbay.exe'), [join(installed, 'app/cli.js'), ...args], {
    env: { ...env, PATCHBAY_PASSPHRASE: 'a passphrase for tests' },
    cwd: shop,
  })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) }
}

export function run(...args: string[]) {
  const { child, ended } = start(...args)
  child.stdin.end()
  return ended
}

export async function ok(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(...args)
  assert.equal(status, 0, `patchbay ${args.join(' ')}: ${stdout}${stderr}`)
  return stdout
}

export async function serve() {
  const { child, output, ended } = start('serve', '--json', '--port', '0')
  let read = 0
  const unread = () => output.stdout.split('\n').slice(read, -1)
  async function next() {
    await until('a line from serve', () => unread().length > 0 || child.exitCode !== null)
    assert.equal(child.exitCode, null, output.stderr)
    const [line] = unread()
    read++
    return JSON.parse(line)
  }
  return {
    ready: await next(),
    /** Answers the next prompt, and returns it. */
    async answer(answer: string, rest = {}) {
      const prompt = await next()
      assert.equal(prompt.event, 'prompt', JSON.stringify(prompt))
      child.stdin.write(`${JSON.stringify({ id: prompt.id, answer, ...rest })}\n`)
      return prompt
    },
    async kill() {
      child.kill('SIGKILL')
      await ended
    },
  }
}

/** An agent that starts an entry of its config file, with the official SDK. */
export async function attach({ command, args, env: own = {} }, { cwd = shop, roots = [] as string[] } = {}) {
  const client = new Client({ name: 'agent', version: '1.0.0' }, { capabilities: { roots: {} } })
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }))
  await client.connect(new StdioClientTransport({ command, args, cwd, stderr: 'ignore', env: { ...env, ...own } }))
  async function call(name: string, input = {}) {
    const result: any = await client.callTool({ name, arguments: input }, undefined, { timeout: PATIENCE_MS })
    return { code: result._meta?.['patchbay/code'], text: result.content.map(({ text }) => text).join('\n') }
  }
  return {
    call,
    async report(name: string) {
      const { code, text } = await call(name)
      assert.equal(code, undefined, text)
      return JSON.parse(text)
    },
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    close: () => client.close(),
  }
}
