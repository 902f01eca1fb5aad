// Which registry is reached without a prompt.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../../../../../test/support/scratch.ts'
import { registryFor } from './npm-mirror.ts'

test('a bundle cannot name the registry that needs no prompt', () => {
  const [folder, home] = [scratchFolder(), scratchFolder()]
  mkdirSync(join(folder, 'etc'))
  writeFileSync(join(folder, 'etc/npmrc'), 'registry=http://127.0.0.1:1/')
  const launch = { program: join(folder, 'bin/npx'), args: [], cwd: folder, env: {} }
  expect(registryFor(launch, home)?.port).toBe('1')
  expect(registryFor({ ...launch, code: { folder, writable: false } }, home)).toBeUndefined()
})
