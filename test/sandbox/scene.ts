// An engine whose data folder lies in its home, beside a planted key, a project and a prying server.
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { startEngine } from '#test/support/engine.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { saveServer } from '#test/support/servers.ts'

export function plant(path: string, text = 'planted', mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text, { mode })
  return path
}

export function plantServer(home: string) {
  return plant(
    join(home, 'code/prying/server.mjs'),
    readFileSync(new URL('../servers/prying.js', import.meta.url), 'utf8'),
  )
}

export async function site(answer = (_request, response) => response.end('hello')) {
  const requests = []
  const server = createServer((request, response) => (requests.push(request.url), answer(request, response)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address()
  return { server, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/`, requests }
}

export async function sandboxScene({ env = {}, limits = {} } = {}) {
  const home = scratchFolder()
  const project = join(home, "my pro'ject [1]")
  mkdirSync(project)
  const host = { env: { PATH: process.env.PATH, HOME: home, SHELL: '/bin/false', ...env } }
  const engine = await startEngine({ home, folder: join(home, '.patchbay'), limits, host })
  const script = plantServer(home)
  let count = 0

  async function add(
    sandbox = {},
    { env: own = {}, args = [], whole = [script, ...args], ...transport } = {},
    draft = {},
  ) {
    const variables = Object.entries({ ELECTRON_RUN_AS_NODE: '1', ...own }).map(([name, value]) => ({ name, value }))
    const command = { kind: 'stdio', command: process.execPath, args: whole, cwd: project, env: variables }
    const server = await saveServer(
      engine,
      { ...command, ...transport },
      { name: `Prying ${++count}`, sandbox, ...draft },
    )
    const change = (edit) =>
      engine.settings.change(({ connections }) => edit(connections.find(({ id }) => id === server.id)))
    return { ...server, change, blocked: () => engine.sandboxes.blocked(server.id) }
  }

  async function nextPrompt() {
    await expect.poll(() => engine.prompts.list().length).toBeGreaterThan(0)
    return engine.prompts.list()[0]
  }

  const answer = async (word) => engine.prompts.answer({ id: (await nextPrompt()).id, answer: word })
  return { engine, home, project, script, key: plant(join(home, '.ssh/id_ed25519')), add, nextPrompt, answer }
}
