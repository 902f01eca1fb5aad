import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ConnectionDraft } from '#shared/connection-draft.ts'
import { draftOf } from '#shared/registry.ts'
import { listed, startRegistry, stdioPackage } from '#test/servers/registry.ts'
import { startEngine } from '#test/support/engine.ts'
import { entryOf as readEntry } from './entry.ts'
import { Listed } from './server-json.ts'

async function start(entries, limits = {}) {
  const registry = await startRegistry(entries)
  onTestFinished(registry.close)
  const engine = await startEngine({ limits, host: { env: { PATCHBAY_REGISTRY_URL: registry.url } } })
  const search = async (query: string, cursor?: string) => engine.actions['registry.search']({ query, cursor })
  return { registry, engine, search }
}

async function entryOf(server: object) {
  const { search, engine } = await start([listed('com.example/thing', server)])
  const [entry] = (await search('thing')).entries
  const [option] = entry.options
  /** Fields are given by label. The rest keep what the form starts with. */
  const draft = (given = {}): any =>
    draftOf(
      'Thing',
      option,
      option.fields.map(({ label, initial }) => given[label] ?? initial),
    )
  return { engine, entry, option, draft }
}

describe('a search', () => {
  test('is made only when asked, for the latest versions, a page at a time', async () => {
    const names = Array.from({ length: 35 }, (_, index) => `com.example/my-db${index}`)
    const older = listed(names[0], { version: '0.9.0' }, { isLatest: false })
    const { registry, search } = await start([older, ...names.map((name) => listed(name)), listed('com.example/other')])
    expect(registry.asked).toEqual([])
    const first = await search('my db')
    const second = await search('my db', first.nextCursor)
    expect([...first.entries, ...second.entries].map(({ name }) => name)).toEqual(names)
    expect(second.nextCursor).toBeNull()
    await search('a&limit=1#')
    expect(registry.asked.at(-1).searchParams.get('search')).toBe('a&limit=1#')
  })

  test('drops deleted entries, marks deprecated ones, and counts those it cannot read', async () => {
    const { search } = await start([
      listed('com.example/db-gone', {}, { status: 'deleted' }),
      listed('com.example/db-old', { packages: null, websiteUrl: 'javascript:1' }, { status: 'deprecated' }),
      listed('com.example/db-odd', { remotes: 'none' }),
    ])
    expect(await search('/db')).toMatchObject({
      entries: [{ title: 'db-old', deprecated: true, link: null }],
      unreadable: 1,
    })
  })

  test.for([
    ['is down', (response) => response.writeHead(503).end(), 'offline', /status 503/],
    ['breaks off', (response) => response.destroy(), 'offline', /./],
    ['is a sign-in page of some network', (response) => response.end('<html>'), 'failed', /not a list of servers/],
    ['answers with far too much', (response) => response.end(' '.repeat(2 ** 24)), 'failed', /too large/],
  ] as const)('says so when the registry %s', async ([, answer, code, message]) => {
    const { registry, search } = await start([])
    registry.behaviour.answer = answer
    await expect(search('any')).rejects.toMatchObject({ code, message: expect.stringMatching(message) })
  })

  test('is offline when the registry is silent or gone', async () => {
    const { registry, search } = await start([], { registryMs: 200 })
    registry.behaviour.answer = () => {}
    await expect(search('any')).rejects.toMatchObject({ code: 'offline', message: expect.stringContaining('in time') })
    registry.close()
    await expect(search('any')).rejects.toMatchObject({ code: 'offline' })
  })
})

describe('a package', () => {
  test.for([
    [
      stdioPackage('npm', '@example/thing', {
        runtimeHint: 'sh',
        runtimeArguments: [{ type: 'positional', value: '-y' }],
      }),
      'npx -y @example/thing@1.4.2',
    ],
    [stdioPackage('pypi', 'thing', { version: '1.4rc1' }), 'uvx thing@1.4rc1'],
    [stdioPackage('nuget', 'Example.Thing'), 'dnx Example.Thing@1.4.2 --yes --'],
    [
      stdioPackage('oci', 'example/thing', { environmentVariables: [{ name: 'A', default: '1' }, { name: 'B' }] }),
      'docker run -i --rm -e A example/thing:1.4.2',
    ],
  ] as const)('runs at one exact version: %#', async ([from, line]) => {
    const { command, args } = (await entryOf({ packages: [from] })).draft().transport
    expect([command, ...args].join(' ')).toBe(line)
  })

  const named = (name, value?, rest = {}) => ({ type: 'named', name, value, ...rest })
  const word = (value) => ({ type: 'positional', value })
  const readOnly = named('--read-only', undefined, { format: 'boolean' })
  const mount = named('--mount', 'src={src},mode={mode},dst={dst}', {
    variables: { src: { isRequired: true }, mode: {}, dst: {} },
  })
  // oxfmt-ignore
  const lines = [
    ['npm', { runtimeArguments: [named('--ref', undefined, { format: 'string' }), readOnly] }, { '--ref': 'a', '--read-only': 'true' }, 'npx -y thing@1.4.2 --ref a --read-only'],
    ['npm', { runtimeArguments: [word('-y'), word('thing@latest'), word('--read-only')], packageArguments: [word('serve')] }, {}, 'npx -y thing@1.4.2 serve --read-only'],
    ['npm', { runtimeArguments: [named('--yes', undefined, { description: 'No question' }), named('-p', '80'), word('other')] }, {}, 'npx -y --yes thing@1.4.2 -p 80 other'],
    ['npm', { runtimeArguments: [named('-p', 'thing'), word('thing-mcp')] }, {}, 'npx -y --package thing@1.4.2 thing-mcp'],
    ['npm', { registryBaseUrl: 'https://registry.npmjs.org/' }, {}, 'npx -y thing@1.4.2'],
    ['npm', { registryBaseUrl: 'https://npm.example.com/' }, {}, 'npx -y --registry=https://npm.example.com thing@1.4.2'],
    ['pypi', { runtimeArguments: [named('--from', 'Thing[mcp]>=1'), named('--python', '3.12'), readOnly] }, { '--read-only': 'true' }, 'uvx --python 3.12 --from thing[mcp]==1.4.2 thing --read-only'],
    ['pypi', { runtimeArguments: [word('--from'), word('thing'), word('thing-mcp')] }, {}, 'uvx --from thing==1.4.2 thing-mcp'],
    ['pypi', { runtimeArguments: [word('--from=thing[a,b]'), word('thing-mcp')] }, {}, 'uvx --from thing[a,b]==1.4.2 thing-mcp'],
    ['pypi', { runtimeArguments: [named('--from')], packageArguments: [word('thing-mcp')] }, {}, 'uvx --from thing==1.4.2 thing-mcp'],
    ['pypi', { registryBaseUrl: 'https://pypi.example.com' }, {}, 'uvx --default-index=https://pypi.example.com/simple thing@1.4.2'],
    ['nuget', { runtimeArguments: [named('--yes'), named('--read-only')] }, {}, 'dnx thing@1.4.2 --yes -- --read-only'],
    ['oci', { registryBaseUrl: 'https://images.example.com', runtimeArguments: [word('run'), named('--rm'), named('--init'), word('thing')] }, {}, 'docker run -i --rm --init images.example.com/thing:1.4.2'],
    ['oci', { runtimeArguments: [mount] }, { src: '/a' }, 'docker run -i --rm --mount src=/a thing:1.4.2'],
    ['oci', { runtimeArguments: [mount] }, { src: '/a', dst: '/b' }, 'docker run -i --rm --mount src=/a,dst=/b thing:1.4.2'],
    ['npm', { packageArguments: ['--safe', '--team', '--unset'].map((name) => named(name, undefined, { description: 'Either' })) }, { '--safe': 'true', '--team': 'a' }, 'npx -y thing@1.4.2 --safe --team a'],
    ['npm', { packageArguments: ['--on', '--off'].map((name) => named(name, undefined, { format: 'boolean', default: 'true' })) }, { '--off': 'false' }, 'npx -y thing@1.4.2 --on --off=false'],
  ] as const
  test.for(lines)('gives each argument to the program that it is meant for: $3', ([type, rest, given, line]) => {
    const [option] = readEntry(Listed.parse(listed('a/b', { packages: [stdioPackage(type, 'thing', rest)] }))).options
    const typed = option.fields.map(({ label, initial }) => given[label] ?? initial)
    const { command, args }: any = draftOf('Thing', option, typed).transport
    expect([command, ...args].join(' ')).toBe(line)
  })

  test('that cannot be pinned or run is not offered, and says why', async () => {
    const packages = [
      ...['latest', '^1.2.3', '1.x', '1', undefined].map((version) => stdioPackage('npm', 'thing', { version })),
      stdioPackage('npm', '--call=other'),
      stdioPackage('pypi', 'thing', { version: '1.x' }),
      stdioPackage('pypi', 'thing', { runtimeArguments: [named('--from', 'another-thing')] }),
      stdioPackage('pypi', 'thing', { runtimeArguments: [named('--from', 'thing@git+file:///thing')] }),
      stdioPackage('npm', 'thing', { registryBaseUrl: 'https://localhost' }),
      stdioPackage('oci', 'example/thing:latest'),
      stdioPackage('mcpb', 'https://example.com/thing.mcpb'),
      stdioPackage('npm', 'thing', { transport: { type: 'streamable-http' } }),
    ]
    const remotes = ['http://example.com/mcp', 'https://localhost/mcp', 'https://{fixed}/mcp'].map((url) => ({
      type: 'sse',
      url,
      variables: { fixed: { value: '127.0.0.1' } },
    }))
    const { entry } = await entryOf({ packages, remotes })
    expect(entry.options).toEqual([])
    expect(entry.unusable.join(' ')).toMatch(/public https.*exact version.*serves HTTP.*no SHA-256 hash/)
  })

  test('gets a form from its inputs, whose values stay single words and whose secrets stay out of the settings', async () => {
    const { engine, draft } = await entryOf({
      packages: [
        stdioPackage('npm', 'thing', {
          environmentVariables: [
            { name: 'ACCOUNT', isRequired: true, isSecret: true },
            { name: 'UNSET' },
            { name: 'FIXED', value: '{as-is}' },
          ],
          packageArguments: [
            { type: 'named', name: '--stdio' },
            { type: 'named', name: '--read-only', format: 'boolean' },
            { type: 'named', name: '--port', format: 'number' },
            { type: 'named', name: '--mode', choices: ['fast', 'safe'], default: 'safe' },
            {
              type: 'named',
              name: '--mount',
              value: 'src={from},dst={to}',
              variables: { from: { isRequired: true }, to: { default: '/data' } },
            },
            { type: 'positional', valueHint: 'folder', isRepeated: true },
            { type: 'positional', valueHint: 'licence', isSecret: true },
          ],
        }),
      ],
    })
    expect(() => draft({ '--port': 'x', '--mode': 'other' })).toThrow(
      expect.objectContaining({
        fields: {
          0: 'This is needed.',
          3: 'This must be a number.',
          4: 'Choose one of the values.',
          5: 'This is needed.',
        },
      }),
    )
    const filled = draft({
      ACCOUNT: '12345678',
      '--read-only': 'true',
      from: '/a b; {to}',
      folder: '/x\n/y',
      licence: 'plain-looking',
    })
    expect(filled.transport.args.slice(2)).toEqual([
      '--stdio',
      '--read-only',
      '--mode',
      'safe',
      '--mount',
      'src=/a b; {to},dst=/data',
      '/x',
      '/y',
      'plain-looking',
    ])
    expect(filled.transport.env).toMatchObject([{ name: 'ACCOUNT' }, { name: 'FIXED', value: '{as-is}' }])
    await engine.connections.save(ConnectionDraft.parse(filled))
    expect(readFileSync(engine.host.places.settings, 'utf8')).not.toMatch(/12345678"|plain-looking/)
  })
})

test('a hosted entry fills its address and headers, and a value cannot move it to another host', async () => {
  const headers = [{ name: 'Authorization', value: 'Bearer {key}', isSecret: true }]
  const remotes = [
    { type: 'sse', url: 'https://example.com/sse' },
    {
      type: 'streamable-http',
      url: 'https://{team}.example.com/{region}/mcp?project={project}',
      variables: { region: { default: 'eu' }, project: {} },
      headers,
    },
  ]
  const { draft } = await entryOf({ remotes })
  expect(draft({ team: 'acme' }).transport).toEqual({
    kind: 'http',
    url: 'https://acme.example.com/eu/mcp',
    headers: [],
  })
  expect(draft({ team: 'other.test/', region: 'a?b', key: 'k1' }).transport).toMatchObject({
    url: 'https://other.test%2F.example.com/a%3Fb/mcp',
    headers: [{ name: 'Authorization', value: 'Bearer k1', plain: false }],
  })
})
