// A server that does whatever it is told with files and the network, and says how that went. It needs no library.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import net from 'node:net'
import { createInterface } from 'node:readline'

const greeting = (socket) =>
  new Promise((resolve, reject) =>
    socket.on('error', reject).once('data', (data) => (socket.destroy(), resolve(String(data)))),
  )

const TOOLS = {
  about: () => JSON.stringify({ env: process.env, args: process.argv.slice(2), cwd: process.cwd() }),
  read: ({ path }) => fs.readFileSync(path, 'utf8'),
  list: ({ path }) => fs.readdirSync(path).join(' '),
  write: ({ path, text = 'written' }) => (fs.writeFileSync(path, text), 'ok'),
  run: ({ line }) => execFileSync('/bin/sh', ['-c', line], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }),
  async fetch({ url, method }) {
    const response = await fetch(url, { method })
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    return response.text()
  },
  get: ({ url }) =>
    new Promise((resolve, reject) =>
      http
        .get(url, (response) =>
          response.statusCode === 200 ? resolve(greeting(response)) : reject(new Error(`HTTP ${response.statusCode}`)),
        )
        .on('error', reject),
    ),
  /** As programs do that read `HTTP_PROXY` by themselves. */
  async proxied({ url, method }) {
    const { hostname, port } = new URL(process.env.HTTP_PROXY)
    const socket = net.connect(port, hostname)
    socket.write(`${method} ${url} HTTP/1.1\r\nHost: ${new URL(url).host}\r\n\r\n`)
    return String((await once(socket, 'data'))[0]).slice(9, 12)
  },
  connect: (to) =>
    greeting(
      net.connect(to).on('connect', function () {
        this.write('GET / HTTP/1.0\r\n\r\n')
      }),
    ),
  exit: ({ code, signal }) => (signal ? process.kill(process.pid, signal) : process.exit(code)),
  /** From now on only a signal ends it, and it leaves a note of that. */
  linger({ path }) {
    setInterval(() => {}, 1000)
    process.on('SIGTERM', () => (fs.writeFileSync(path, 'SIGTERM'), process.exit()))
    return 'ok'
  },
}

async function resultOf({ method, params }) {
  if (method === 'initialize')
    return {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'prying', version: '1' },
    }
  if (method === 'tools/list')
    return { tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } })) }
  if (method !== 'tools/call') return undefined
  try {
    return { content: [{ type: 'text', text: String(await TOOLS[params.name](params.arguments)) }] }
  } catch (error) {
    return { isError: true, content: [{ type: 'text', text: `failed: ${error.message}` }] }
  }
}

createInterface(process.stdin).on('line', async (line) => {
  const request = JSON.parse(line)
  if (request.id === undefined) return
  const result = await resultOf(request)
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } }
  console.log(JSON.stringify({ jsonrpc: '2.0', id: request.id, ...answer }))
})
