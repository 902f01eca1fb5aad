// The steps of the Windows test in which `serve` runs, and an agent calls through the entries that the move wrote.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { basename, dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { attach, dataFolder, home, installScript, ok, readJson, run, serve, shop, until, write } from './person.ts'
import { AWKWARD, BEFORE_MOVE, CURSOR, type Step } from './set-up-steps.ts'

const PIPE_RECORD = join(dataFolder, 'engine.pipe')

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

function shortNameOf(path: string): string {
  const listing = execFileSync('cmd', ['/d', '/c', 'dir', '/x', '/a'], { cwd: dirname(path), encoding: 'utf8' })
  const line = listing.split('\r\n').find((each) => each.trimEnd().endsWith(` ${basename(path)}`))
  return /\S+~\S+/.exec(line)[0]
}

export async function servingSteps(step: Step): Promise<void> {
  const entries = readJson(CURSOR).mcpServers
  let engine = await serve()
  let agent: Awaited<ReturnType<typeof attach>>

  await step('the bridge, through patchbay.cmd and the pipe', async () => {
    agent = await attach(entries.patchbay)
    assert.ok((await agent.toolNames()).includes('files__write_file'))
    assert.match((await agent.call('notes__list_notes')).text, /notes of demo/)
  })

  await step('awkward arguments reach the server as they were given', async () => {
    assert.deepEqual((await agent.report('local__report')).args, AWKWARD)
  })

  await step('a moved server has its name, its variable and the agent’s folder, in the agent’s one run', async () => {
    const moved = await attach(entries.moved)
    try {
      const { args, cwd, greeting } = await moved.report('report')
      assert.deepEqual({ args, cwd, greeting }, { args: ['from cursor'], cwd: shop, greeting: 'good morning' })
      assert.equal(JSON.parse(await ok('agent', 'list', '--json'))[0].runs, 1)
    } finally {
      await moved.close()
    }
  })

  await step('an approval held to a folder covers that folder in any spelling, and nothing else', async () => {
    const folder = join(shop, 'Work in progress')
    write(join(folder, 'first.txt'), 'old')
    const save = (path: string) => agent.call('local__save', { path, content: 'new' })
    const first = save(join(folder, 'first.txt'))
    await engine.answer('always', { inside: [{ argument: 'path', folder }] })
    assert.equal((await first).text, 'Saved.')
    const spellings = [
      folder.toUpperCase(),
      folder.replaceAll('\\', '/'),
      join(shop, shortNameOf(folder)),
      `\\\\?\\${folder}`,
    ]
    for (const [index, spelling] of spellings.entries()) {
      assert.equal((await save(`${spelling}\\${index}.txt`)).text, 'Saved.', spelling)
      assert.equal(readFileSync(join(folder, `${index}.txt`), 'utf8'), 'new')
    }
    const outside = [
      `${folder}\\..\\outside.txt`,
      `${folder} too\\a.txt`,
      `${folder.replace('Work', 'Wor\u212A')}\\a.txt`,
      `${folder}\\.. \\outside.txt`,
      `${folder}\\first.txt:stream`,
      `${folder}\\NUL`,
      `\\\\.\\${folder}\\a.txt`,
      `\\\\localhost\\c$${folder.slice(2)}\\a.txt`,
    ]
    for (const path of outside) {
      const call = save(path)
      await Promise.race([engine.answer('deny'), call])
      assert.equal((await call).code, 'denied', path)
    }
  })

  await step(
    'Patchbay’s own folder is closed, by short name, case, trailing dot, stream, device and share',
    async () => {
      const read = (path: string) => agent.call('files__read_text_file', { path })
      write(join(home, 'open.txt'), 'open')
      assert.equal((await read(join(home, 'open.txt'))).text, 'open')
      const folders = [
        dataFolder,
        join(home, shortNameOf(dataFolder)),
        dataFolder.toUpperCase(),
        `${dataFolder}.`,
        `${dataFolder} `,
        `${dataFolder}::$INDEX_ALLOCATION`,
        `\\\\?\\${dataFolder}`,
        `\\\\.\\${dataFolder}`,
        `\\\\localhost\\c$${dataFolder.slice(2)}`,
      ]
      for (const folder of folders) assert.equal((await read(`${folder}\\settings.json`)).code, 'not_allowed', folder)
    },
  )

  await step('a root gives the project, unless it lies on a share that the person never named', async () => {
    for (const [root, project] of [
      [pathToFileURL(shop).href.toLowerCase(), shop],
      ['file://127.0.0.1/share/shop', null],
    ]) {
      const editor = await attach(entries.patchbay, { cwd: home, roots: [root] })
      const call = editor.call('local__save', { path: join(home, 'a.txt'), content: '' })
      const prompt = await engine.answer('deny')
      await call.finally(() => editor.close())
      assert.equal(prompt.project, project)
    }
  })

  await step('a project or a certificate on a new share is not looked at before the person is asked', async () => {
    const share = String.raw`\\localhost\missing`
    for (const words of [
      ['access', 'local', 'off', '--project', join(share, 'shop')],
      ['add', 'far', 'https://localhost/mcp', '--cert', join(share, 'a.pem'), '--key', join(share, 'a.key')],
    ]) {
      const command = run(...words)
      assert.match(JSON.stringify(await engine.answer('deny')), /localhost\\+missing/)
      assert.equal((await command).status, 1)
    }
  })

  await step('the bundle’s server answers the agent', async () => {
    const { program, args } = await agent.report('bundled__describe')
    assert.match(program, /Patchbay\.exe$/)
    assert.deepEqual(args, [shop])
  })

  await step('a server that is set to be confined does not start, and the agent is told why', async () => {
    await run('sandbox', 'bundled', 'on')
    const { code, text: why } = await agent.call('bundled__describe')
    assert.equal(code, 'unavailable', why)
    assert.match(why, /no sandbox on Windows/)
  })

  await step('a program that is installed while Patchbay runs is found', async () => {
    const adding = run('add', 'later', '--', 'latecomer')
    await engine.answer('accept')
    const { stdout, stderr } = await adding
    assert.match(stdout + stderr, /"latecomer" was not found/)
    installScript(join(home, 'Später'), 'latecomer')
    const set = (name: string, type: string, value: string) =>
      execFileSync('reg', ['add', String.raw`HKCU\Environment`, '/v', name, '/t', type, '/d', value, '/f'])
    set('LATE_HOME', 'REG_SZ', join(home, 'Später'))
    set('Path', 'REG_EXPAND_SZ', '%LATE_HOME%')
    await ok('test', 'later')
  })

  await step('the pipe tells nothing to a caller that has not read the data folder', async () => {
    const socket = connect(readJson(PIPE_RECORD).path)
    socket.write('{"kind":"command"}\n{"name":"agent.list","input":{}}\n')
    assert.equal(await text(socket), '')
  })

  const oldPipe = readJson(PIPE_RECORD).path
  await step('a killed engine leaves no server behind', async () => {
    const { pid, ppid } = await agent.report('local__report')
    assert.ok(isAlive(pid) && isAlive(ppid))
    await engine.kill()
    await until('the server and its cmd.exe to end', () => !isAlive(pid) && !isAlive(ppid))
  })
  await engine.kill()

  await step('a program that takes the freed pipe name hears no call and no command', async () => {
    let heard = ''
    const other = createServer((socket) =>
      socket.on('error', () => {}).on('data', (bytes) => ((heard += bytes), socket.write('{"kind":"attached"}\n'))),
    )
    await once(other.listen(oldPipe), 'listening')
    try {
      assert.equal((await agent.call('local__report')).code, 'unavailable')
      assert.match(await ok('list'), /files/)
      assert.match(heard, /^([\da-f]{64}\n)+$/)
    } finally {
      other.close()
    }
  })

  await step('the same bridge recovers, on a pipe with a new name', async () => {
    engine = await serve()
    assert.notEqual(readJson(PIPE_RECORD).path, oldPipe)
    assert.deepEqual((await agent.report('local__report')).args, AWKWARD)
    assert.match((await agent.call('notes__list_notes')).text, /notes of demo/)
  })
  await agent?.close()
  await engine.kill()

  await step('moving out gives the agent its own server again', async () => {
    await ok('agent', 'move-out', 'cursor', '--yes')
    assert.deepEqual(readJson(CURSOR).mcpServers.moved, BEFORE_MOVE.mcpServers.moved)
  })
}
