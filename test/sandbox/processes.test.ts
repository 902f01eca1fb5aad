import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { commandLine } from '#test/support/cli.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { isAlive } from '#test/support/servers.ts'
import { plant, plantServer, sandboxScene, site } from './scene.ts'

const FAILED = /^failed/

function processesWith(file: 'environ' | 'cmdline', text: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(text) && isAlive(pid)
    } catch {
      return false
    }
  })
}

describe.runIf(process.platform === 'linux')('the processes of a sandboxed server', () => {
  test('arguments and variables stay text, reach nothing outside, and leave the desktop out', async () => {
    const { home, add } = await sandboxScene({ env: { DISPLAY: ':7', XDG_RUNTIME_DIR: scratchFolder() } })
    const escaped = join(home, 'escaped')
    const args = ['', `$(touch ${escaped})`, `a'b"c\n*`]
    const own = { TOKEN: `s3cret ${home} '$HOME`, BASH_ENV: plant(join(home, 'rc'), `touch ${escaped}`) }
    const { about } = await add(
      {},
      { args, env: { ...own, LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: escaped, SSH_AUTH_SOCK: '/a' } },
    )
    const seen = await about()
    expect(seen).toMatchObject({ args, env: own })
    expect(Object.keys(seen.env).filter((name) => /DISPLAY|XDG|SSH_AUTH|PATCHBAY/.test(name))).toEqual([])
    expect(processesWith('cmdline', `s3cret ${home}`)).toEqual([])
    expect(readdirSync(home).filter((name) => name.startsWith('escaped'))).toEqual([])
  })

  test('it is asked to end before it is killed, and its own end is reported as it was', async () => {
    const { engine, project, add } = await sandboxScene({ limits: { stopMs: 500 } })
    const { id, text } = await add()
    await text('linger', { path: join(project, 'note') })
    await engine.pool.stop(id)
    expect(readFileSync(join(project, 'note'), 'utf8')).toBe('SIGTERM')
    await expect(text('exit', { signal: 'SIGKILL' })).rejects.toThrow('was ended by SIGKILL')

    const broken = await add({}, { command: 'sh', whole: ['-c', 'echo no token >&2; exit 3'] })
    expect((await engine.pool.test(broken.id)).message).toMatch(/exited with code 3.*no token/s)
  })

  test.each([
    ['missing', '', /needs bubblewrap and socat/],
    ['not allowed', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', /uid map: Permission denied/],
  ])('with bubblewrap %s, it does not start, saved or not', async (_, bwrap, reason) => {
    const programs = scratchFolder()
    plant(join(programs, 'bash'), '', 0o755)
    if (bwrap) for (const name of ['bwrap', 'socat']) plant(join(programs, name), `#!/bin/sh\n${bwrap}`, 0o755)
    const { engine, project, add } = await sandboxScene({ env: { PATH: programs } })
    const [command, args] = ['/bin/sh', ['-c', `: > "${project}/started"`]]
    const { id, acquire } = await add({}, { command, whole: args })
    await expect(acquire()).rejects.toThrow(reason)
    expect((await engine.pool.test(id)).message).toMatch(reason)
    const draft = ConnectionDraft.parse({ name: 'Draft', transport: { kind: 'stdio', command, args }, sandbox: {} })
    expect((await engine.pool.probe(draft)).problem).toMatch(reason)
    expect(existsSync(join(project, 'started'))).toBe(false)
  })

  test('under `serve` it cannot reach the engine even with any network, and nothing outlives a kill', async () => {
    const { home, dataFolder, ok, serveJson, attach } = commandLine()
    const mark = `MARK=${home}`
    await ok(
      'add',
      'prying',
      '--sandbox',
      '--host',
      '*',
      '--write',
      home,
      '--env',
      mark,
      '--',
      'node',
      plantServer(home),
    )
    await ok('tool', 'prying', '*', 'allow')
    await ok('agent', 'add', 'tester')
    const serving = await serveJson()
    const agent = await attach({ agent: 'tester' })
    const text = async (name, args) => (await agent.call(`prying__${name}`, args)).content[0].text

    expect(await text('fetch', { url: (await site()).url })).toBe('hello')
    const { port } = new URL(serving.ready.url)
    for (const host of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'])
      expect(await text('get', { url: `http://${host}:${port}/mcp` })).toMatch(/sandbox answered 403|HTTP 403/)
    expect(await text('connect', { host: '127.0.0.1', port })).toMatch(FAILED)
    expect(await text('connect', { path: join(dataFolder, 'engine.sock') })).toMatch(FAILED)

    await text('linger', { path: '/tmp/note' })
    await text('run', { line: 'setsid nohup sleep 600 >/dev/null 2>&1 &' })
    expect(processesWith('environ', mark).length).toBeGreaterThan(2)
    serving.child.kill('SIGKILL')
    await expect.poll(() => processesWith('environ', mark)).toEqual([])
  })
})
