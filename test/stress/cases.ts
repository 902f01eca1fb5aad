// The loads that Patchbay must stand: messages of every shape at each limit, floods, and agents that do not read.
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout as delay } from 'node:timers/promises'
import { DEFAULT_LIMITS } from '#main/engine/limits.ts'
import { MOST_NAMES } from '#main/json/limits.ts'
import { statusMegabytes } from './bystander.ts'
import { outcomeOf, type Part } from './raw-agents.ts'
import { type Scene, SECRET } from './scene.ts'

export interface Case {
  name: string
  /** Makes the input, and returns the load. That resolves with the answers, or with words for how it went. */
  prepare: (scene: Scene) => () => Promise<Part[]>
  /** Each distinct outcome, in order. */
  expected: string[]
  /** It is one message, whose memory is held to the target. */
  isOneMessage?: boolean
}

const { messageBytes, messageValues, requestValues, nesting } = DEFAULT_LIMITS
export const FULL_BYTES = messageBytes - 4096
const MiB = 2 ** 20

const repeated = (unit: string, bytes: number) => unit.repeat(Math.floor(bytes / Buffer.byteLength(unit)))
const list = (member: string, count: number) => `[${`${member},`.repeat(count - 1)}${member}]`
const PROSE = String.raw`The export of \"report 7\" failed at line 12.\n`
/** Fills a message up to the size limit. */
const padded = (json: string) => `[${json},"${repeated('a b ', FULL_BYTES - Buffer.byteLength(json))}"]`

/** Each gives a JSON value of the largest size. `values` is the limit that applies. */
const SHAPES: Record<string, (values: number) => string> = {
  prose: () => `"${repeated(PROSE, FULL_BYTES)}"`,
  'text with wide characters': () => `"${repeated(`${'plain words '.repeat(80)}😀`, FULL_BYTES)}"`,
  'text of escapes': () => `"${repeated(String.raw`\\\\u0041%2541&amp;`, FULL_BYTES)}"`,
  'text full of secrets': () => `"${repeated(`${SECRET} 😀 `, FULL_BYTES)}"`,
  base64: () => `"${Buffer.from(repeated(`${'x'.repeat(9999)}${SECRET}`, FULL_BYTES * 0.74)).toString('base64')}"`,
  'empty objects': (values) => padded(list('{}', values - 50)),
  'long integers': (values) => padded(list('9007199254740993', values - 50)),
  records: (values) => padded(list('{"id":12,"state":"open","title":"Fix the export"}', Math.floor(values / 4) - 50)),
  'the widest objects': (values) => {
    const fields = Array.from({ length: MOST_NAMES }, (_, at) => `"f${at}":"x"`)
    return padded(list(`{${fields.join(',')}}`, Math.floor((values - 50) / MOST_NAMES)))
  },
  'the deepest lists': (values) =>
    padded(list(`${'['.repeat(nesting - 8)}${']'.repeat(nesting - 8)}`, Math.floor(values / nesting))),
}

const TOO_MANY: Record<string, () => string> = {
  '30 MiB of small numbers and a timestamp': () => `[1700000000000000001,${repeated('1,', 30 * MiB)}1]`,
  '30 MiB of {}': () => list('{}', 10 * MiB),
  'one byte too many': () => `"${'x'.repeat(messageBytes)}"`,
}

function resultOf(json: string) {
  if (!json.startsWith('"')) return `{"content":[],"structuredContent":{"rows":${json}}}`
  const isImage = /^"[A-Za-z\d+/]{100}/.test(json)
  return `{"content":[{${isImage ? '"type":"image","mimeType":"image/png","data"' : '"type":"text","text"'}:${json}}]}`
}

const FROM_FILE = '{"answer":"answer"}'
const all = (count: number, make: (index: number) => Promise<Buffer>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)))

function callCase(name: string, json: () => string, tool: string, expected: string, via = 'bridge'): Case {
  function prepare(scene: Scene) {
    const value = Buffer.from(json())
    return () => all(1, () => scene[via].call(tool, '{"value":', value, '}'))
  }
  return { name, prepare, expected: [expected], isOneMessage: true }
}

function resultCase(name: string, result: () => string, expected: string, tool = 'heavy__read', via = 'bridge'): Case {
  function prepare(scene: Scene) {
    scene.put('answer', result())
    return () => all(1, () => scene[via].call(tool, FROM_FILE))
  }
  return { name, prepare, expected: [expected], isOneMessage: true }
}

function resourceCase(via: string): Case {
  function prepare(scene: Scene) {
    scene.put('resources', '{"resources":[{"uri":"file:///a","name":"a"}]}')
    scene.put('answer', `{"contents":[{"uri":"file:///a","text":${SHAPES['text with wide characters'](0)}}]}`)
    return async () => {
      return [await scene[via].request('resources/read', '{"uri":"patchbay://heavy/file:///a"}')]
    }
  }
  return { name: `A resource at the size limit, by ${via}`, prepare, expected: ['ok'], isOneMessage: true }
}

function unreadCase(via: string): Case {
  function prepare(scene: Scene) {
    scene.put('answer', resultOf(`"${repeated(PROSE, 16 * MiB)}"`))
    return async () => {
      const before = statusMegabytes(scene.bridge.pid, 'VmRSS')
      scene[via].stopReading()
      const answers = all(16, () => scene[via].call('heavy__read', FROM_FILE))
      // The server answers in order, so this call of the same agent's, made another way, ends after the others.
      await delay(500).then(() => scene[via === 'http' ? 'bridge' : 'http'].call('heavy__read', '{}'))
      const grown = statusMegabytes(scene.bridge.pid, 'VmRSS') - before
      scene[via].readOn()
      return [...(await answers), ...(grown > 64 ? [`the bridge grew by ${grown} MB`] : [])]
    }
  }
  // The system's own buffers take a few megabytes for each connection.
  return { name: `An agent leaves 256 MiB of answers unread, by ${via}`, prepare, expected: ['ok', 'too_large'] }
}

function lossCase(name: string, lose: (folder: string) => void): Case {
  const prepare = (scene: Scene) => async () => {
    lose(scene.dataFolder)
    return [await scene.bridge.call('heavy__write', '{}'), await scene.bridge.call('heavy__read', '{}')]
  }
  return { name, prepare, expected: ['denied', 'ok'] }
}

function noiseCase(name: string, line: string): Case {
  function prepare(scene: Scene) {
    scene.put('noise', repeated(line, Math.min(100_000 * line.length, FULL_BYTES)))
    return () => all(1, () => scene.bridge.call('heavy__read', '{"noise":"noise"}'))
  }
  return { name, prepare, expected: ['ok'] }
}

function listCase(name: string, tools: () => string, expected: string): Case {
  function prepare(scene: Scene) {
    scene.put('tools', `{"tools":[{"name":"read","inputSchema":{"type":"object"}},${tools()}]}`)
    scene.put('noise', '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n')
    return async () => {
      await scene.bridge.call('heavy__read', '{"noise":"noise"}')
      const answer = await scene.bridge.call('heavy__read', '{}')
      await scene.bridge.request('tools/list', '{}')
      return [answer]
    }
  }
  return { name, prepare, expected: [expected] }
}

const schemaOf = (json: string) => `{"name":"large","inputSchema":{"type":"object","default":${json}}}`

export const CASES: Case[] = [
  ...Object.entries(SHAPES).flatMap(([name, shape]) => [
    // Policy reads only so many texts, lists and objects of a call, and then it asks.
    callCase(
      `A read with ${name}`,
      () => shape(requestValues),
      'heavy__read',
      /objects|records|lists/.test(name) ? 'denied' : 'ok',
    ),
    callCase(`A change with ${name}, denied`, () => shape(requestValues), 'heavy__write', 'denied'),
    resultCase(`A result with ${name}`, () => resultOf(shape(messageValues)), 'ok'),
  ]),
  ...Object.entries(TOO_MANY).flatMap(([name, json]) => [
    callCase(`A call with ${name}`, json, 'heavy__write', 'too_large'),
    resultCase(`A result with ${name}`, () => resultOf(json()), 'too_large'),
  ]),
  resultCase('A result with the most blocks', () => `{"content":${list('{"type":"text","text":"a"}', 600_000)}}`, 'ok'),
  callCase('A read at the size limit, from HTTP to HTTP', () => SHAPES.prose(0), 'remote__read', 'ok', 'http'),
  resultCase(
    'A result at the size limit, from HTTP to HTTP',
    () => resultOf(SHAPES.prose(0)),
    'ok',
    'remote__read',
    'http',
  ),
  ...['bridge', 'http'].flatMap((via) => [resourceCase(via), unreadCase(via)]),
  {
    name: '50 paths of 1,900 segments',
    prepare: (scene) => () => {
      const paths = Array.from({ length: 50 }, (_, at) => `${scene.files}/${'a/'.repeat(1900)}${at}`)
      return all(1, () => scene.bridge.call('folder__read_multiple_files', JSON.stringify({ paths })))
    },
    expected: ['ok'],
  },
  {
    name: 'Calls of 30 MiB wait for the person, until one is refused',
    prepare(scene) {
      const value = Buffer.from(`"${repeated(PROSE, 30 * MiB)}"`)
      return async () => {
        scene.person.denies = false
        const calls = Array.from({ length: 10 }, (_, at) =>
          scene.bridge.call('heavy__write', `{"number":${at},"value":`, value, '}'),
        )
        await calls.at(-1)
        scene.person.denies = true
        scene.denyAll()
        return Promise.all(calls)
      }
    },
    expected: ['denied', 'too_large'],
  },
  {
    name: 'Reads of 30 MiB pile up at a server that does not answer, until one is refused',
    prepare(scene) {
      const value = Buffer.from(`"${repeated(PROSE, 30 * MiB)}"`)
      return async () => {
        const calls = Array.from({ length: 8 }, () =>
          scene.bridge.call('heavy__read', '{"hang":true,"value":', value, '}'),
        )
        return [await calls.at(-1)!, await scene.bridge.call('heavy__read', '{}')]
      }
    },
    expected: ['too_large', 'ok'],
  },
  {
    name: 'A private result of 30 MiB is copied to another connection',
    prepare(scene) {
      const words = Array.from({ length: 3 * MiB }, (_, at) => (at * 2654435761).toString(36).slice(-8))
      const value = Buffer.from(`"${words.join(' ')}"`)
      scene.put('answer', resultOf(value.toString()))
      return async () => [
        await scene.bridge.call('heavy__read', FROM_FILE),
        await scene.bridge.call('remote__read', '{"value":', value, '}'),
      ]
    },
    expected: ['ok', 'denied'],
  },
  noiseCase('100,000 stray lines on stdout', 'listening for requests on the usual port\n'),
  noiseCase('100,000 lines of broken JSON on stdout', '{"jsonrpc":\n'),
  noiseCase('One stray line at the size limit', `${'stray '.repeat(FULL_BYTES / 6 - 1)}\n`),
  {
    name: '1,000 parallel reads of 64 KB',
    prepare(scene) {
      scene.put('answer', resultOf(`"${repeated(PROSE, 64_000)}"`))
      return () => all(1000, () => scene.bridge.call('heavy__read', FROM_FILE))
    },
    expected: ['ok'],
  },
  {
    name: '20,000 small reads at once',
    prepare: (scene) => () => all(20_000, () => scene.bridge.call('heavy__read', '{}')),
    expected: ['ok'],
  },
  {
    name: 'A list of 100,000 resources',
    prepare(scene) {
      const resources = Array.from({ length: 100_000 }, (_, at) => ({ uri: `file:///${at}`, name: `file ${at}` }))
      scene.put('resources', JSON.stringify({ resources }))
      async function whole(agent) {
        // A list leaves out a server until it has answered.
        for (;;) {
          const answer = await agent.request('resources/list', '{}')
          if (answer.includes('file 99999')) return answer
        }
      }
      return () => Promise.all([scene.bridge, scene.http].map(whole))
    },
    expected: ['ok'],
  },
  listCase('A schema with 30 MiB of {}', () => schemaOf(list('{}', 10 * MiB)), 'unavailable'),
  listCase('A schema with the most values', () => schemaOf(list('{}', messageValues - 50)), 'ok'),
  {
    name: 'The clock jumps 60 days ahead for 3 s',
    prepare: (scene) => async () => {
      function firstRow() {
        using trace = new DatabaseSync(join(scene.dataFolder, 'trace.db'), { readOnly: true })
        return trace.prepare('SELECT min(id) AS id FROM rows').get()!.id
      }
      const before = firstRow()
      scene.engine.kill('SIGUSR2')
      await delay(4500)
      return [before !== null && firstRow() === before ? 'ok' : 'rows were lost']
    },
    expected: ['ok'],
  },
  {
    name: 'An error that nothing catches',
    prepare: (scene) => async () => {
      scene.engine.kill('SIGURG')
      await delay(200)
      return [await scene.bridge.call('heavy__read', '{}')]
    },
    expected: ['ok'],
  },
  lossCase('trace.db is overwritten', (folder) => writeFileSync(join(folder, 'trace.db'), 'no database '.repeat(999))),
  ...['trace.db', 'definitions.db', 'settings.json'].map((file) =>
    lossCase(`${file} is deleted`, (folder) => rmSync(join(folder, file))),
  ),
]

export async function play(scene: Scene, { prepare }: Case) {
  const { result, ...figures } = await scene.watch(prepare(scene))
  const leaks = result.some((answer) => answer.includes(SECRET)) ? ['a secret reached the agent'] : []
  const outcomes = result.map((answer) => (typeof answer === 'string' ? answer : outcomeOf(answer)))
  return { outcomes: [...new Set(outcomes), ...leaks], ...figures }
}
