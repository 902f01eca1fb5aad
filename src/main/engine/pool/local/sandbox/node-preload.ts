// What a Node in a sandbox loads first. Before 22.21 Node cannot use a proxy at all, so its `fetch` and `http` are sent
// through the sandbox's. It is kept as text, since it runs on whichever Node the server brings.
export const NODE_PRELOAD = `'use strict'
const { deno, bun } = process.versions
const proxy = process.env.HTTP_PROXY && new URL(process.env.HTTP_PROXY)
const isNode = !deno && !bun
// Node would give the proxy five seconds, and a prompt takes longer.
if (isNode) delete require('https').globalAgent.options.timeout
if (proxy && isNode && !process.allowedNodeEnvironmentFlags.has('--use-env-proxy')) {
  const http = require('http')
  const login = Buffer.from(proxy.username + ':' + proxy.password).toString('base64')

  const tunnel = (host, port, secure, done) => {
    if (host === proxy.hostname && String(port) === proxy.port) return done(null, require('net').connect(port, host))
    const path = (host.includes(':') ? '[' + host + ']' : host) + ':' + port
    const headers = { 'proxy-authorization': 'Basic ' + login }
    const request = http.request({ host: proxy.hostname, port: proxy.port, method: 'CONNECT', path, headers, agent: false })
    request.on('error', done).end()
    request.on('connect', ({ statusCode }, socket, head) => {
      if (statusCode !== 200) {
        socket.destroy()
        return done(new Error('The sandbox answered ' + statusCode + ' for ' + path))
      }
      if (head.length > 0) socket.unshift(head)
      if (!secure) return done(null, socket)
      const servername = require('net').isIP(host) ? undefined : host
      const tls = require('tls').connect({ servername, ...secure, host, socket }, () => done(null, tls.off('error', done)))
      tls.once('error', done)
    })
  }

  for (const agent of [http.globalAgent, require('https').globalAgent]) {
    const direct = agent.createConnection
    agent.createConnection = (options, done) =>
      options.socketPath
        ? direct.call(agent, options, done)
        : void tunnel(options.host, options.port, agent.protocol === 'https:' && options, done)
  }

  const { fetch } = globalThis
  const key = Symbol.for('undici.globalDispatcher.1')
  const connect = ({ hostname, port, protocol }, done) =>
    tunnel(hostname, port || (protocol === 'https:' ? 443 : 80), protocol === 'https:' && {}, done)
  let isRouted = false
  if (fetch)
    globalThis.fetch = (input, init) => {
      // The first use of Headers makes Node's dispatcher, whose class is not to be had in any other way.
      if (!isRouted && new Headers() && globalThis[key].constructor.name === 'Agent')
        globalThis[key] = new globalThis[key].constructor({ connect })
      isRouted = true
      return fetch(input, init)
    }
}
`
