// The steps of the Windows test that need no running engine: adding, signing in and moving in.
import assert from 'node:assert/strict'
import { closeSync, existsSync, openSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { completeSignIn } from '../../test/support/provider-pages.ts'
import { env, home, installScript, ok, readJson, run, shop, start, tools, until, write } from './person.ts'

export type Step = (name: string, play: () => Promise<unknown>) => Promise<void>

export const AWKWARD = [
  'two words',
  '',
  'a&b|c',
  '(x)',
  '<in>',
  'up^',
  'say "hi"',
  'C:\\ends with\\',
  'café ✓',
  '!x!',
  'k=v;w,z',
]
const BUNDLE = join(import.meta.dirname, 'notes.mcpb')
export const CURSOR = join(home, '.cursor/mcp.json')
export const BEFORE_MOVE = {
  mcpServers: { moved: { command: 'reporter', args: ['from cursor'], env: { GREETING: '${env:shop_greeting}' } } },
}

/** As a virus scanner would. The file is let go a moment after its replacement has appeared beside it. */
async function whileHeldOpen(path: string, command: Promise<unknown>): Promise<void> {
  const held = openSync(path, 'r')
  const hasDraft = () => readdirSync(dirname(path)).some((name) => name.startsWith(`${basename(path)}.`))
  const letGo = until('a draft', hasDraft).then(() => pause(200))
  await Promise.all([command, letGo.finally(() => closeSync(held))])
}

export async function setUpSteps(step: Step, service: string): Promise<void> {
  installScript(tools, 'reporter')

  await step('add: a Folder', async () => {
    assert.match(await ok('add', 'files', '--folder', home), /ready/)
    await ok('tool', 'files', 'read_text_file', 'read')
  })

  await step('add: a server from a .cmd on Path, and not the one of that name in the working folder', async () => {
    write(join(shop, 'reporter.cmd'), '@exit /b 7\r\n')
    assert.match(await ok('add', 'local', '--', 'reporter', ...AWKWARD), /ready, with 2 tools/)
    await ok('tool', 'local', 'report', 'read')
  })

  await step('add: an argument that cmd.exe cannot carry is refused, with the cause', async () => {
    const { status, stdout, stderr } = await run('add', 'broken', '--', 'reporter', 'two\nlines')
    assert.equal(status, 1)
    assert.match(stdout + stderr, /argument with a line break/)
    await ok('remove', 'broken')
  })

  await step('add: a server that is to be confined is not started, and says why', async () => {
    const started = join(shop, 'started.txt')
    write(join(tools, 'marker.cmd'), '@echo started> started.txt\r\n')
    const { status, stdout, stderr } = await run('add', 'confined', '--sandbox', '--cwd', shop, '--', 'marker')
    assert.equal(status, 1)
    assert.match(stdout + stderr, /no sandbox on Windows/)
    assert.ok(!existsSync(started))
    await run('remove', 'confined')
  })

  await step('add: a bundle installs with --no-sandbox, and only so', async () => {
    const words = [
      'add',
      'bundled',
      '--bundle',
      BUNDLE,
      '--set',
      'api_key=key-4f9a1c7e22b8',
      '--set',
      `folders=${shop}`,
    ]
    const { status, stdout, stderr } = await run(...words)
    assert.equal(status, 1)
    assert.match(stdout + stderr, /no sandbox on Windows[^]*--no-sandbox/)
    assert.match(await ok(...words, '--no-sandbox'), /ready, with 3 tools/)
    await ok('tool', 'bundled', 'describe', 'read')
  })

  await step('a sign-in', async () => {
    assert.match(await ok('add', 'notes', service), /patchbay login notes/)
    const login = start('login', 'notes', '--no-browser')
    const [page] = await until('the sign-in page', () => /^http.*(?=\n)/.exec(login.output.stdout))
    await completeSignIn(page)
    const { status, stderr } = await login.ended
    assert.equal(status, 0, stderr)
    await ok('tool', 'notes', 'list_notes', 'read')
  })

  await step(
    'a config file that names a share can be previewed, and the share is not offered to a sandbox',
    async () => {
      write(CURSOR, { mcpServers: { far: { command: 'reporter', args: [String.raw`\\localhost\missing\notes`] } } })
      const { servers } = JSON.parse(await ok('agent', 'move-in', 'cursor', '--dry-run', '--json'))
      assert.deepEqual(servers[0].sandboxOffer.write, [])
    },
  )

  await step('no entry is written for a data folder whose path cmd.exe misreads', async () => {
    write(CURSOR, BEFORE_MOVE)
    env.PATCHBAY_HOME = String.raw`C:\R&D`
    try {
      for (const words of [
        ['connect', 'cursor'],
        ['move-in', 'cursor', '--yes'],
      ]) {
        const { status, stdout, stderr } = await run('agent', ...words)
        assert.equal(status, 1)
        assert.match(stdout + stderr, /cmd\.exe misreads its "&"/)
        assert.deepEqual(readJson(CURSOR), BEFORE_MOVE)
      }
    } finally {
      delete env.PATCHBAY_HOME
    }
  })

  await step('moving in, while another program holds the config file open for a moment', async () => {
    write(CURSOR, BEFORE_MOVE)
    await whileHeldOpen(CURSOR, ok('agent', 'move-in', 'cursor', '--yes'))
    const { moved, patchbay } = readJson(CURSOR).mcpServers
    for (const { command, args } of [moved, patchbay]) {
      assert.equal(command, 'cmd')
      assert.ok(existsSync(args.find((word) => word.endsWith('patchbay.cmd'))))
    }
    await ok('tool', 'moved', 'report', 'read')
  })
}
