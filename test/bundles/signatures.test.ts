// Bundles that the official tool signed, with certificates that openssl made.
import { execFileSync } from 'node:child_process'
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { signMcpbFile } from '@anthropic-ai/mcpb/node'
import { expect, test } from 'vitest'
import { takeSignature } from '#main/engine/connections/bundles/signature.ts'
import { packBundle } from '../support/bundles.ts'
import { startEngine } from '../support/engine.ts'

test('a signature is called no more than it proves, and one that does not match refuses the file', async () => {
  const engine = await startEngine()
  const at = (name) => join(engine.home, name)
  const openssl = (...words) => execFileSync('openssl', words, { cwd: engine.home, stdio: 'pipe' })
  const certify = (name, key, ...more) =>
    openssl('req', '-x509', '-key', key, '-out', `${name}.pem`, '-subj', `/CN=${name}`, ...more)
  for (const key of ['one.key', 'two.key']) openssl('genrsa', '-out', key, '2048')
  const byRoot = (use) => ['-CA', 'Root.pem', '-CAkey', 'one.key', '-addext', `extendedKeyUsage=${use}`]
  certify('Root', 'one.key')
  certify('Maker', 'two.key', ...byRoot('codeSigning'))
  certify('Website', 'two.key', ...byRoot('serverAuth'))
  const unsigned = await packBundle(engine.home)
  const signed = (name, key) => {
    copyFileSync(unsigned, at(`${name}.mcpb`))
    signMcpbFile(at(`${name}.mcpb`), at(`${name}.pem`), at(key))
    return at(`${name}.mcpb`)
  }
  let tickets = 0
  const open = (path) => engine.bundles.open(String(++tickets), { path })
  const signatureOf = async (path) => (await open(path)).about.signature

  expect(await signatureOf(unsigned)).toBeNull()
  expect(await signatureOf(signed('Maker', 'two.key'))).toMatchObject({ status: 'unverified', signer: 'Maker' })
  const roots = () => [readFileSync(at('Root.pem'), 'utf8')]
  expect(await takeSignature(signed('Maker', 'two.key'), roots)).toMatchObject({ status: 'trusted', issuer: 'Root' })
  expect(await takeSignature(signed('Website', 'two.key'), roots)).toMatchObject({ status: 'unverified' })
  await expect(open(signed('Maker', 'one.key'))).rejects.toThrow(/signature does not match/)
  const changed = readFileSync(signed('Maker', 'two.key'))
  changed[10] ^= 1
  writeFileSync(at('changed.mcpb'), changed)
  await expect(open(at('changed.mcpb'))).rejects.toThrow(/^changed\.mcpb .*changed after it was signed/)

  expect(await signatureOf(signed('Root', 'one.key'))).toMatchObject({ status: 'self-signed', signer: 'Root' })
  const values = { api_key: ['a key of the test'] }
  await engine.bundles.apply(await engine.bundles.plan({ ticket: String(tickets), values, sandbox: null }))
  const warningsOf = async (path) => (await open(path)).installed[0].warnings.join(' ')
  expect(await warningsOf(unsigned)).toMatch(/not signed, and the installed version was signed as "Root"/)
  expect(await warningsOf(signed('Maker', 'two.key'))).toMatch(/another key/)
  expect(await warningsOf(at('Root.mcpb'))).toBe('')
})
