// What a person copies into an agent that Patchbay cannot wire by itself.
import { commandLineOf } from '#shared/command-line.ts'
import { TOKEN_PLACE } from '#shared/remote.ts'
import { bridgeCommand } from '../launcher.ts'
import { ENTRY_NAME } from '../table.ts'

export function configWith(entry: object): string {
  return JSON.stringify({ mcpServers: { [ENTRY_NAME]: entry } }, null, 2)
}

export function httpConfig(url: string): string {
  return configWith({ type: 'http', url, headers: { Authorization: `Bearer ${TOKEN_PLACE}` } })
}

export function snippetsFor(agent: string, launcher: string, gatewayUrl: string | null) {
  const bridge = bridgeCommand(launcher, agent)
  return {
    bridge: configWith(bridge),
    commandLine:
      bridge.command === launcher ? commandLineOf([launcher, ...bridge.args]) : `"${launcher}" mcp --agent ${agent}`,
    http: gatewayUrl && httpConfig(gatewayUrl),
  }
}
