// Which registry is reached without a prompt.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { placesIn } from '#main/places.ts'
import { scratchFolder } from '#test/support/scratch.ts'
import { registryFor } from './npm-mirror.ts'

test('only the person’s own npm names the registry that needs no prompt', async () => {
  const [folder, home] = [scratchFolder(), scratchFolder()]
  mkdirSync(join(folder, 'etc'))
  writeFileSync(join(folder, 'etc/npmrc'), 'registry=http://127.0.0.1:1/')
  writeFileSync(join(home, '.npmrc'), 'registry = "http://127.0.0.1:2/npm"')
  const host = { home, env: {}, places: placesIn(join(home, 'data')) }
  const launch = { program: join(folder, 'bin/npx'), args: [], cwd: folder, env: { PATH: join(folder, 'bin') } }
  const registry = (path = process.env.PATH) => registryFor(launch, host, { read: async () => path })
  expect(String(await registry())).toBe('http://127.0.0.1:2/npm/')
  expect(await registry(home)).toBeUndefined()
  writeFileSync(join(folder, '.npmrc'), 'registry=http://127.0.0.1:1/')
  expect(await registry()).toBeUndefined()
})
