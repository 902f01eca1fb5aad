// Runs the real filesystem, memory, git and Playwright servers in their sandboxes, through the built command line.
// Usage: npm run test:sandbox -- [FOLDER]. In FOLDER the servers are kept for the next run.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { parseArgs } from 'node:util'
import { attachAgent, textOf } from '#test/support/agents.ts'
import { runIsolated } from './agents/isolated.ts'
import { run } from './agents/programs.ts'

const PACKAGES = [
  '@modelcontextprotocol/server-filesystem@2026.8.31',
  '@modelcontextprotocol/server-memory@2026.8.31',
  '@cyanheads/git-mcp-server@2.15.3',
  '@playwright/mcp@0.0.86',
]
const CLI = join(import.meta.dirname, '../out/main/cli.js')
const IDENTITY = ['AUTHOR', 'COMMITTER'].flatMap((who) => [
  `GIT_${who}_NAME=Tester`,
  `GIT_${who}_EMAIL=tester@example.com`,
])
const BROWSER = '--executable-path /usr/bin/chromium --headless --no-sandbox --proxy-server http://localhost:3128'

const withVariables = (...variables: string[]) => variables.flatMap((variable) => ['--env', variable])

/** What follows `patchbay add NAME --sandbox --sharing project`. */
const SERVERS = {
  files: ['--', 'mcp-server-filesystem', '.'],
  memory: [...withVariables('MEMORY_FILE_PATH=PROJECT/memory.jsonl'), '--', 'mcp-server-memory'],
  git: [...withVariables('MCP_TRANSPORT_TYPE=stdio', 'LOGS_DIR=/tmp/logs', ...IDENTITY), '--', 'git-mcp-server'],
  playwright: ['--', 'playwright-mcp', ...BROWSER.split(' ')],
}

async function check(folder: string, home: string): Promise<void> {
  const project = join(home, 'project')
  const dataFolder = join(home, '.patchbay')
  const PATH = [join(folder, 'node_modules/.bin'), process.env.PATH].join(delimiter)
  const env = { PATH, HOME: home, ELECTRON_RUN_AS_NODE: '1', PATCHBAY_PASSPHRASE: 'a passphrase for this check' }
  const place = { cwd: project, env }
  const patchbay = (...args: string[]) => run(process.execPath, [CLI, ...args], place)
  mkdirSync(project)
  writeFileSync(join(home, 'key'), 'planted')
  await run('git', ['init', '--initial-branch=main'], place)
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<title>The shop</title>'),
  )
  await once(site.listen(0, '127.0.0.1'), 'listening')
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`

  await patchbay('agent', 'add', 'tester', '--tools', 'direct')
  for (const [name, args] of Object.entries(SERVERS))
    await patchbay(
      'add',
      name,
      '--sandbox',
      '--sharing',
      'project',
      ...args.map((arg) => arg.replace('PROJECT', project)),
    )

  const serving = spawn(process.execPath, [CLI, 'serve', '--json', '--port', '0'], { ...place, cwd: home })
  const asked: string[] = []
  const events = createInterface(serving.stdout).on('line', (line) => {
    const { event, id, kind, details } = JSON.parse(line)
    if (event !== 'prompt') return
    const wanted = kind === 'settings' && details.at(-1).value
    if (wanted) asked.push(wanted)
    serving.stdin.write(`${JSON.stringify({ id, answer: wanted ? (wanted === host ? 'accept' : 'deny') : 'once' })}\n`)
  })
  await once(events, 'line')
  const agent = await attachAgent({ agent: 'tester', dataFolder, home, project, command: [process.execPath, CLI] })
  async function call(name: string, args: object) {
    const result = await agent.call(name, args)
    assert(!result.isError, `${name}: ${textOf(result)}`)
    return textOf(result)
  }

  const trials = {
    async files() {
      await call('files__write_file', { path: join(project, 'note.txt'), content: 'Hello' })
      assert.equal(readFileSync(join(project, 'note.txt'), 'utf8'), 'Hello')
    },
    async memory() {
      await call('memory__create_entities', { entities: [{ name: 'Shop', entityType: 'project', observations: [] }] })
      assert.match(await call('memory__read_graph', {}), /Shop/)
    },
    async git() {
      await call('git__git_add', { path: project, paths: ['note.txt'] })
      await call('git__git_commit', { path: project, message: 'Add a note' })
      assert.match(await run('git', ['log', '--oneline'], place), /Add a note/)
    },
    async playwright() {
      assert.match(await call('playwright__browser_navigate', { url: `http://${host}/` }), /The shop/)
      assert(asked.includes(host), 'The site was reached without a prompt.')
      await call('playwright__browser_take_screenshot', { type: 'png' })
      const code = `async (page) => { await page.goto('file://${home}/key'); return page.content() }`
      assert.match(textOf(await agent.call('playwright__browser_run_code_unsafe', { code })), /ERR_FILE_NOT_FOUND/)
    },
  }
  for (const [name, trial] of Object.entries(trials)) {
    const problem = await trial().catch((error) => error.message)
    console.log(problem ? `FAIL ${name}: ${problem}` : `PASS ${name}`)
    if (problem) process.exitCode = 1
  }
  console.log(`Hosts that were asked about: ${asked.join(', ')}`)
  await agent.close()
  site.close().closeAllConnections()
  serving.kill()
  await once(serving, 'exit')
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { isolated: { type: 'boolean' } } })
await runIsolated({ folder: positionals[0], isolated: values.isolated, packages: PACKAGES }, check)
