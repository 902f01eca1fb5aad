// A server that answers with the bytes of whichever file it is told to, over stdio or, with `--http`, on loopback.
import { createReadStream, existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'

const [folder, flag] = process.argv.slice(2)
const tools = ['read', 'write'].map((name) => ({ name, inputSchema: { type: 'object' } }))

const exactly = (line) =>
  JSON.parse(line, (_name, value, { source }) => (typeof value === 'number' ? JSON.rawJSON(source) : value))

/** A result, or the name of the file that holds it. */
function resultOf({ method, params }, line) {
  if (method === 'initialize') {
    const serverInfo = { name: 'stress', version: '1' }
    return { protocolVersion: '2025-11-25', capabilities: { tools: {}, resources: {} }, serverInfo }
  }
  if (method === 'tools/list') return existsSync(join(folder, 'tools')) ? 'tools' : { tools }
  if (method === 'resources/list') return existsSync(join(folder, 'resources')) ? 'resources' : { resources: [] }
  if (method === 'resources/read') return 'answer'
  // The request comes back as it was written, as text and as data.
  if (params?.arguments?.echo) return { content: [{ type: 'text', text: line }], structuredContent: exactly(line) }
  if (method === 'tools/call') return params.arguments.answer ?? { content: [{ type: 'text', text: 'ok' }] }
  return method === 'ping' ? {} : undefined
}

async function answer(message, line, out) {
  const send = (file) => pipeline(createReadStream(join(folder, file)), out, { end: false })
  const { id, params } = message
  if (params?.arguments?.noise) await send(params.arguments.noise)
  if (params?.arguments?.hang) return
  const result = resultOf(message, line)
  const error = result ? undefined : { code: -32_601, message: 'No such method.' }
  if (typeof result !== 'string') return void out.write(`${JSON.stringify({ jsonrpc: '2.0', id, result, error })}\n`)
  out.write('{"result":')
  await send(result)
  out.write(`,"jsonrpc":"2.0","id":${id}}\n`)
}

async function answerByHttp(request, response) {
  if (request.method !== 'POST') return void response.writeHead(405).end()
  const line = await text(request)
  const message = JSON.parse(line)
  if (message.id === undefined) return void response.writeHead(202).end()
  response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: ')
  await answer(message, line, response)
  response.end('\n')
}

if (flag === '--http') {
  const server = createServer((request, response) => void answerByHttp(request, response).catch(() => {}))
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`))
} else {
  process.stdout.setMaxListeners(0)
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line)
    if (message.id !== undefined) await answer(message, line, process.stdout)
  }
}
