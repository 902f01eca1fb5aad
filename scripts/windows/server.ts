// The local server of the Windows test. It reports how it was started, and saves a file.
import { writeFileSync } from 'node:fs'
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'

const said = (text: string) => ({ content: [{ type: 'text' as const, text }] })
const server = new McpServer({ name: 'Reporter', version: '1.0.0' })

server.registerTool('report', { description: 'Says how this server was started.', inputSchema: z.object({}) }, () => {
  const { pid, ppid, argv, env } = process
  return said(JSON.stringify({ pid, ppid, args: argv.slice(2), cwd: process.cwd(), greeting: env.GREETING }))
})
server.registerTool(
  'save',
  { description: 'Saves a file.', inputSchema: z.object({ path: z.string(), content: z.string() }) },
  ({ path, content }) => (writeFileSync(path, content), said('Saved.')),
)
await server.connect(new StdioServerTransport())
