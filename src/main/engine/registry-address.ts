// Where the MCP Registry is.
import type { Host } from './host.ts'

const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io'

export function registryAddress({ env }: Host): string {
  return (env.PATCHBAY_REGISTRY_URL || OFFICIAL_REGISTRY).replace(/\/+$/, '')
}
