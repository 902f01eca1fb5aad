import { execFile, execFileSync } from 'node:child_process'
import { X509Certificate } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { getCACertificates } from 'node:tls'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { authorityVariables } from '#main/engine/pool/local/authority-variables.ts'
import { GuardedFetch } from '#main/engine/safety/guarded-fetch.ts'
import { placesIn } from '#main/places.ts'
import { scratchFolder } from '#test/support/scratch.ts'

async function startCompany(env = {}) {
  const folder = scratchFolder()
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')]
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=company'.split(' ')
  const files = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert]
  execFileSync('openssl', [...request, ...files], { stdio: 'ignore' })
  const pem = readFileSync(cert, 'utf8')
  const server = createServer({ key: readFileSync(key), cert: pem }, (_request, response) => response.end('ok'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `https://127.0.0.1:${server.address().port}/`
  const host = { env, places: placesIn(folder) }
  const guarded = new GuardedFetch({ host })
  onTestFinished(() => guarded.close().then(() => void server.close().closeAllConnections()))
  return { host, url, cert, pem, get: async () => (await guarded.for(url)(url)).text() }
}

test('the advice of the message works without a restart, for a certificate in either form', async () => {
  const { host, pem, get } = await startCompany()
  await expect(get()).rejects.toThrow("as authorities.pem in Patchbay's data folder")
  writeFileSync(host.places.authorities, 'not a certificate')
  await expect(get()).rejects.toThrow(`${host.places.authorities} cannot be read: it holds no valid certificate`)
  expect(authorityVariables(host)).toEqual({})
  for (const form of [`Our root\r\n${pem.replaceAll('\n', '\r\n')}`, new X509Certificate(pem).raw]) {
    writeFileSync(host.places.authorities, form)
    expect(await get()).toBe('ok')
  }
})

test('the variable that the launchers copy is trusted, and reaches a local server under Node’s name', async () => {
  const { host, cert, get } = await startCompany()
  host.env.PATCHBAY_CA_CERTS = cert
  expect(await get()).toBe('ok')
  expect(authorityVariables(host)).toEqual({ NODE_EXTRA_CA_CERTS: cert })
})

test('a local server trusts the saved authority beside the public ones, and the person’s own variables stay', async () => {
  const { host, url, pem } = await startCompany({ CURL_CA_BUNDLE: 'their own' })
  writeFileSync(host.places.authorities, pem)
  const variables = authorityVariables(host)
  expect(Object.keys(variables)).toEqual(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE'])
  expect(readFileSync(variables.SSL_CERT_FILE, 'utf8')).toContain(getCACertificates('bundled')[0])
  const script = `fetch('${url}').then((answer) => answer.text()).then(console.log)`
  const env = { ...variables, ELECTRON_RUN_AS_NODE: '1' }
  expect((await promisify(execFile)(process.execPath, ['-e', script], { env })).stdout).toBe('ok\n')
})
