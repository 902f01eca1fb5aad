// Makes bundles with the official packer. Their server needs no package, and its tools show what it was given.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { packExtension } from '@anthropic-ai/mcpb/cli'

export function serverSource({ version = '1.0.0', writeDescription = 'Writes a note.' } = {}) {
  return `
const fs = require('node:fs')
const text = { type: 'string' }
const tools = [
  { name: 'describe', description: 'Says how it was started.', inputSchema: { type: 'object' } },
  { name: 'read_note', description: 'Reads a note.', inputSchema: { type: 'object', properties: { path: text } } },
  {
    name: 'write_note',
    description: ${JSON.stringify(writeDescription)},
    inputSchema: { type: 'object', properties: { path: text, text } },
  },
]
const version = ${JSON.stringify(version)}
const run = {
  describe: () => JSON.stringify({ version, program: process.execPath, args: process.argv.slice(2), env: process.env }),
  read_note: ({ path }) => fs.readFileSync(path, 'utf8'),
  write_note: ({ path, text }) => (fs.writeFileSync(path, text), 'Written.'),
}
function call({ name, arguments: given }) {
  try {
    return { content: [{ type: 'text', text: run[name](given) }] }
  } catch (error) {
    return { content: [{ type: 'text', text: error.message }], isError: true }
  }
}
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version } }),
  ping: () => ({}),
  'tools/list': () => ({ tools }),
  'tools/call': call,
}
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if (id === undefined) return
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: 'Unknown method' } }
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
})
`
}

export const MANIFEST = {
  manifest_version: '0.3',
  name: 'field-notes',
  display_name: 'Field Notes',
  version: '1.0.0',
  description: 'Reads and writes notes in the folders that you choose.',
  author: { name: 'Example Tools' },
  server: {
    type: 'node',
    entry_point: 'server/index.js',
    mcp_config: {
      command: 'node',
      args: ['${__dirname}/server/index.js', '${user_config.folders}'],
      env: { NOTES_KEY: '${user_config.api_key}', LIMIT: '${user_config.limit}', TIDY: '${user_config.tidy}' },
    },
  },
  tools: [
    { name: 'describe', description: 'Says how it was started.' },
    { name: 'read_note', description: 'Reads a note.' },
    { name: 'write_note', description: 'Writes a note.' },
  ],
  user_config: {
    api_key: { type: 'string', title: 'API key', description: 'From your account.', sensitive: true, required: true },
    folders: { type: 'directory', title: 'Note folders', description: 'Where your notes are.', multiple: true },
    limit: { type: 'number', title: 'Most results', description: 'For one search.', default: 10, min: 1, max: 100 },
    tidy: { type: 'boolean', title: 'Tidy up', description: 'Trims each note.', default: false },
  },
}

/** Returns the path of a new file in `folder`. `manifest` replaces fields of MANIFEST, and `files` are added by path. */
export async function packBundle(folder, { manifest = {}, files = {}, name = 'field-notes.mcpb' } = {}) {
  const own = mkdtempSync(join(folder, 'bundle-'))
  const whole = { ...MANIFEST, ...manifest }
  const all = {
    'manifest.json': JSON.stringify(whole),
    'server/index.js': serverSource({ version: whole.version }),
    ...files,
  }
  for (const [path, content] of Object.entries<string>(all)) {
    const file = join(own, 'source', path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 })
  }
  const outputPath = join(own, name)
  if (!(await packExtension({ extensionPath: join(own, 'source'), outputPath, silent: true })))
    throw new Error('The packer refused the bundle.')
  return outputPath
}
