// `patchbay serve` under a 1 GB heap, with a bystander who makes small calls all the time. It needs Linux's /proc.
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { lineReader } from '#main/wire/lines.ts'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { startNode, stop } from '../../bench/gateway/processes.ts'
import { openScratchEngine } from '../support/scratch-engine.ts'
import { watchBeside } from './bystander.ts'
import { outcomeOf, overBridge, overHttp } from './raw-agents.ts'

export const SECRET = 'k3J9-xQ7mW2pL8vN4_zR6tY1bC5dF0gH'
const PASSPHRASE = 'a passphrase for the stress test'
const SERVER = join(import.meta.dirname, 'server.js')
const MISHAPS = join(import.meta.dirname, 'mishaps.js')

/** `heavy` and `remote` take the load, and `heavy` is private. The bystander has `calm`. */
async function prepare(root: string, remoteUrl: string) {
  const engine = await openScratchEngine({ folder: join(root, 'data'), host: { passphrase: PASSPHRASE } })
  const env = [
    { name: 'API_TOKEN', value: SECRET },
    { name: 'ELECTRON_RUN_AS_NODE', value: '1' },
  ]
  const local = (folder) => ({ kind: 'stdio', command: process.execPath, args: [SERVER, join(root, folder)], env })
  const drafts = [
    { name: 'calm', transport: local('calm') },
    { name: 'heavy', transport: local('files'), private: true },
    { name: 'remote', transport: { kind: 'http', url: remoteUrl } },
    { name: 'folder', transport: { kind: 'folder', path: join(root, 'files') } },
  ]
  for (const draft of drafts) {
    const { id } = await engine.connections.save(ConnectionDraft.parse(draft))
    await engine.pool.test(id)
    const tools = [draft.name === 'folder' ? 'read_multiple_files' : 'read']
    engine.actions['tools.confirmReads']({ connectionId: id, tools })
  }
  const agents = ['bystander', 'loader'].map((name) => engine.agents.add({ name, tools: 'direct' }))
  await engine.close()
  return { agents, home: engine.home }
}

export async function openStage(cli: string, nodeFlags: string[] = []) {
  const root = mkdtempSync(join(tmpdir(), 'pb-stress-'))
  const [files, dataFolder] = [join(root, 'files'), join(root, 'data')]
  mkdirSync(files)
  const remote = startNode([SERVER, files, '--http'], root)
  const { agents, home } = await prepare(root, String(await once(remote.stdout, 'data')).trim())
  const env = { PATCHBAY_HOME: dataFolder, PATCHBAY_PASSPHRASE: PASSPHRASE }

  async function serve() {
    const engine = startNode(
      ['--max-old-space-size=1024', '--import', MISHAPS, ...nodeFlags, cli, 'serve', '--json', '--port', '0'],
      home,
      env,
    )
    const ready = Promise.withResolvers<string>()
    const person = { denies: true, waiting: [] as string[] }
    const denyAll = () =>
      person.waiting.splice(0).forEach((id) => engine.stdin.write(`{"id":"${id}","answer":"deny"}\n`))
    function line(bytes: Buffer) {
      const ends = bytes.toString('utf8', 0, 300) + bytes.toString('utf8', Math.max(0, bytes.length - 300))
      if (ends.startsWith('{"event":"ready"')) ready.resolve(JSON.parse(bytes.toString()).url)
      if (ends.startsWith('{"event":"prompt"')) person.waiting.push(/"id":"([^"]+)"/.exec(ends)![1])
      if (person.denies) denyAll()
    }
    engine.stdout.on('data', lineReader({ messageBytes: Infinity }, { line, tooLarge() {} }))
    engine.once('exit', (status) => ready.reject(new Error(`patchbay serve ended with status ${status}.`)))
    const url = await ready.promise
    const bridges = agents.map(({ id }) => startNode([cli, 'mcp', '--agent', id], home, env))
    const [bystander, bridge] = await Promise.all(bridges.map(overBridge))
    const http = await overHttp(url, agents[1].token)
    await Promise.all(['calm', 'heavy', 'remote'].map((slug) => bridge.call(`${slug}__read`, '{}')))

    const small = async () => outcomeOf(await bystander.call('calm__read', '{}'))
    const watch = <Result>(load: () => Promise<Result>) => watchBeside(engine.pid!, small, load)

    const put = (name: string, bytes: Buffer | string) => writeFileSync(join(files, name), bytes)
    async function close() {
      await Promise.all([...bridges, engine].map(stop))
      for (const name of ['tools', 'resources']) rmSync(join(files, name), { force: true })
    }
    return { engine, bridge, http, person, denyAll, watch, put, files, dataFolder, close }
  }

  async function close() {
    await stop(remote)
    rmSync(root, { recursive: true, force: true })
  }
  return { serve, close }
}

export type Scene = Awaited<ReturnType<Awaited<ReturnType<typeof openStage>>['serve']>>
