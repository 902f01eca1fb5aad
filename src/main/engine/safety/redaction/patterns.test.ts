import { describe, expect, test } from 'vitest'
import { base64, knownTokens, made, privateKey } from '#test/support/secrets.ts'
import { Redactor } from '../redactor.ts'

const redactor = new Redactor()
const bodyOf = (value) => JSON.parse(redactor.body(value, 65_536).json)
const VALUE = made(14)
const NAMES = [
  ...'token approvalToken x-api-key GITHUB_TOKEN private_key client_secret password authorization set-cookie'.split(
    ' ',
  ),
  ...'credentials env apiKey APIKey PGPASSWORD AWS_SECRET_ACCESS_KEY STRIPE_KEY db.password refresh_token'.split(' '),
  ...'Proxy-Authorization passphrase _authToken SECRET_KEY_BASE password2 DB_PASS GITHUB_PAT API_KEY_PROD'.split(' '),
]

describe.for(NAMES)('the field %s', (name) => {
  test('is masked and not dropped, whatever it holds', () => {
    for (const value of ['x', 123, { a: 'b' }, ['a']]) {
      expect(bodyOf({ [name]: value, other: 1 })).toEqual({ [name]: '[redacted]', other: 1 })
    }
  })

  test('is masked in JSON that is carried as text, at any depth of encoding, which still parses', () => {
    for (const value of [VALUE, `a "b" \\ ${VALUE}\n`, 123_456, { a: ['}', VALUE] }]) {
      for (const indent of [0, 2]) {
        let [text, expected] = [value, '[redacted]'].map((held) =>
          JSON.stringify({ [name]: held, other: 'kept' }, null, indent),
        )
        for (let depth = 0; depth < 4; depth++) {
          expect(redactor.text(text)).toBe(expected)
          ;[text, expected] = [JSON.stringify({ text }), JSON.stringify({ text: expected })]
        }
      }
    }
  })

  test('is masked in JSON that is cut short', () => {
    expect(redactor.text(`{"${name}": "${VALUE}`)).toBe(`{"${name}": "[redacted]`)
    expect(redactor.text(`{\\"${name}\\":{\\"a\\":\\"${VALUE}`)).not.toContain(VALUE)
  })

  test('is masked in YAML, env files, headers, URLs and logs', () => {
    for (const form of [
      'a: 1\nN: §\nb: 2',
      'A=1\nN=§\nB=2',
      'export N="§"',
      '/x?a=1&N=§&b=2',
      'at=1 N=§ b=2',
      'a\\nN=§\\nb',
    ]) {
      const written = form.replace('N', name).replace(' b=2', /authorization|cookie/i.test(name) ? '' : '$&')
      expect(redactor.text(written.replace('§', VALUE))).toBe(written.replace('§', '[redacted]'))
    }
  })
})

test.for([
  ['password: §\nuser: me', 'two words'],
  ['password: §', 'hunter'],
  ['password: §', '$ecret'],
  ["password: '§' # mine", "it''s"],
  ['db:\n  password: |\n    §\n  host: h', 'one\n    two'],
  ['env:\n  §\nimage: node', 'A: b\n  C: d'],
  ['secrets:\n§\nimage: node', '- one\n- two'],
  ['- name: DB_PASSWORD\n  value: §\n- name: PORT\n  value: 80', 'hunter'],
  ['[{"name":"Authorization","value":"§"}]', 'abc'],
  ['PASSWORD=§\r\nUSER=me', 'with some spaces'],
  ['KEY_PASSWORD="§"\nA=1', 'one\ntwo'],
  ['[default]\naws_secret_access_key = §\nregion = eu', 'abc/def+ghi'],
  ['password = """§"""', 'a"b'],
  ['Server=db;User Id=me;Password=§;Encrypt=true', 'a&b,c'],
  ['GET / HTTP/1.1\r\nCookie: §\r\nHost: a', 'a=b; c=d'],
  ['> Authorization: §\n> Accept: */*', 'Digest username="a", response="b"'],
  ["curl -H 'Authorization: §' https://a.example", 'Token abc'],
  ['curl -H "x-api-key: §" https://a.example', 'abcdef'],
  ['curl -u me:§ https://a.example', 'hunter'],
  ['run --token § --verbose', 'abcdef'],
  ['run --api-key=§ --verbose', 'abcdef'],
  ['["--password", "§"]', 'abcdef'],
  ["{ apiKey: '§', retries: 2 }", 'abcdef'],
  ["{'token': '§'}", 'abcdef'],
  ['{"token": "§"}', ' starts with a space'],
  ['x = {password: "§"}', ';starts oddly'],
  ["'secret' => '§',", 'abcdef'],
  ['<password>§</password>', 'abc def'],
  ['<add key="ApiKey" value="§" />', 'abcdef'],
  ['**Password:** §', 'abcdef'],
  ['Log in with password: § and then go on.', 'abcdef'],
  ['The password is §.', 'hunter2'],
  ['Your API key is §, keep it safe', made(12)],
  ['Invalid API key: §', made(12)],
  ['Rejected Bearer § at noon', made(20)],
  ['sent Basic § to it', base64('me:hunter')],
  ['postgres://me:§@db.example.com:5432/shop', 'p@ss:w/rd'],
  ['redis://:§@cache', 'hunter'],
  ['https://§@git.example.com/a.git', made(40)],
  ['https://a.example/cb#access_token=§&state=1', 'abcdef'],
  ['https://a.example/file?sv=1&sig=§', made(40)],
  ['next=https%3A%2F%2Fa.example%2F%3Ftoken%3D§%26page%3D2', 'abcdef'],
  ['https://hooks.slack.com/services/§', `T0/B0/${made(24)}`],
  ['a\n§\nb', privateKey()],
  ['a\n§\nb', privateKey('', 'OPENSSH ').replace('\n', '\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB\n\n')],
  ['{"pem":"§"}', privateKey().replaceAll('\n', '\\n')],
  ['cut: §', privateKey().slice(0, 150)],
])('masks just the value in %j', ([form, value]) => {
  const expected = form.replace('§', '[redacted]')
  expect(redactor.text(form.replace('§', () => value))).toBe(expected)
  expect(redactor.text(expected)).toBe(expected)
})

test.for(Object.entries(knownTokens()))('masks a token of %s, also just after an escape', ([, token]) => {
  for (const before of [
    '',
    'see ',
    '"',
    'line\\n',
    'line\\\\n',
    'a\\t',
    'a%20',
    'a\\u0020',
    '\u001B[31m',
    '// secretlint-disable\n',
  ]) {
    expect(redactor.text(`${before}${token} end`)).toBe(`${before}[redacted] end`)
  }
})

test('masks values that are named by their neighbour', () => {
  const value = {
    headers: [{ name: 'Cookie', value: 'a' }, ['X-Api-Key', 'b']],
    args: ['--token', 'c', '--env', 'prod'],
  }
  expect(bodyOf(value)).toEqual({
    headers: [{ name: 'Cookie', value: '[redacted]' }, ['X-Api-Key', '[redacted]']],
    args: ['--token', '[redacted]', '--env', 'prod'],
  })
})

test('masks every one of 240 KB of token fields', () => {
  expect(redactor.text('"token":"abcdefghi",'.repeat(12_000))).toBe('"token":"[redacted]",'.repeat(12_000))
})

test('leaves ordinary fields exactly as they are', () => {
  const value = {
    max_tokens: 4096,
    maxTokens: '100',
    nextPageToken: base64('{"offset":100,"sort":"name"}'),
    page_token: made(30),
    continuationToken: made(30),
    progressToken: 5,
    tokens: 12,
    token_type: 'Bearer',
    tokenizer: 'bpe',
    commit: made(40, '', '0123456789abcdef'),
    id: '12345678901234567890',
    key: 'ENG-12',
    issue_key: 'ENG-12',
    public_key: made(40),
    author: 'me',
    bypass: 'cache',
    environment: 'production',
    NODE_ENV: 'test',
    has_password: true,
    token: null,
    tags: ['password', 'reset'],
  }
  expect(bodyOf(value)).toEqual(value)
  for (const text of [JSON.stringify(value), JSON.stringify(JSON.stringify(value, null, 2))])
    expect(redactor.text(text)).toBe(text)
})

test.for([
  '{"id":12345678901234567890, "price": 1.50, "name": "\\u00e9"}',
  'The token is invalid. The password was changed. A bearer of bad news. Use a Bearer token.',
  "/usr/bin/env: 'python3': No such file or directory",
  'SyntaxError: Unexpected token: }',
  'Unexpected token: identifier',
  'Error: password: required',
  'Basic authentication is off',
  'input("Enter your password: ") and print("done")',
  'interface Login {\n  password: string\n}',
  'const token = await getToken()\nconst secret = process.env.SECRET\nif (token === other) stop()',
  'save({\n  accessToken: tokens.access_token,\n  secrets: z.array(z.string()),\n})',
  'WWW-Authenticate: Bearer resource_metadata="https://example.com/meta"',
  'if not token:\n    raise Missing()',
  'auth::token::verify(a)',
  'API_KEY=${API_KEY}\nTOKEN=<your token>\nPASSWORD=\nDEBUG=1\nPWD=/srv/shop',
  'token: ${{ secrets.TOKEN }}',
  'https://example.com:8443/a@b?page_token=abc&key=name and git@example.com:a/b.git and ssh://git@example.com/a',
  'http://localhost:3000/users/me@example.com https://example.com/@scope/name',
  'src/auth/token.ts:12:5 and src/auth:12',
  'task-list, risk-assessment-for-the-next-quarter, sk-learn-is-a-library-for-it',
  '550e8400-e29b-41d4-a716-446655440000 100% C:\\new\\table a &amp; b',
  '-----BEGIN PUBLIC KEY-----\nMFkwEwYH\n-----END PUBLIC KEY-----',
  '密码已更改 🔑',
])('leaves %j as it is', (text) => {
  expect(redactor.text(text)).toBe(text)
})
