// `patchbay add --bundle`, through the real command line.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { packBundle } from '../support/bundles.ts'
import { commandLine } from '../support/cli.ts'

test.skipIf(process.platform === 'win32')(
  'asks with all but the secret, and installs the bytes that it showed',
  async () => {
    const cli = commandLine()
    for (const name of ['a', 'b']) mkdirSync(join(cli.home, name))
    const file = await packBundle(cli.home)
    const serving = await cli.serveJson()
    const add = (path, ...more) => cli.run('add', 'notes', '--bundle', path, ...more)
    const settings = ['api_key=blue heron', 'folders=a', 'folders=b'].flatMap((pair) => ['--set', pair])

    const denied = add(file, ...settings, '--no-sandbox')
    expect(JSON.stringify(await serving.answer('deny'))).toContain('without a sandbox')
    expect((await denied).status).toBe(1)
    expect(readdirSync(cli.dataFolder)).not.toContain('bundles')

    const adding = add(file, ...settings, '--host', 'localhost:8080')
    const prompt = await serving.next()
    expect(JSON.stringify(prompt)).toMatch(/Example Tools.*Not signed.*Reads and writes.*\/a".*\/b".*localhost:8080/)
    writeFileSync(file, 'Something else')
    serving.send({ id: prompt.id, answer: 'accept' })
    expect((await adding).stdout).toContain('notes is ready, with 3 tools.')
    expect(JSON.stringify(serving.output)).not.toContain('heron')
    serving.child.kill()
    await serving.ended

    const updated = await add(await packBundle(cli.home, { manifest: { version: '0.9.0' } }), '--set', 'limit=3')
    expect(updated).toMatchObject({ status: 0, stderr: expect.stringContaining('downgrade') })
    expect(await cli.ok('bundle', 'notes')).toMatch(/0\.9\.0.*api_key +\(secret\).*limit +3 /s)
  },
)
