// Decides whether a confined server may connect to a host, and how that host is written in its settings.
import { isIP } from 'node:net'
import { coversHost } from '#shared/sandbox-hosts.ts'
import type { Sandbox } from '#shared/sandbox.ts'
import { zoneOfAddress } from '../../../safety/url-policy.ts'

/** `host` is in lower case, with no brackets and no dot at its end. */
export interface Destination {
  host: string
  port: number
}

const ONE_LOOPBACK = ['localhost', '127.0.0.1', '::1']

const withPort = ({ host, port }: Destination) => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`

export function isOnThisComputer(host: string): boolean {
  return isIP(host) ? zoneOfAddress(host) === 'loopback' : /(^|\.)localhost$/.test(host)
}

/** A name on the web's two ports is accepted as a whole. Anything else is one service, so it keeps its port. */
export function entryFor({ host, port }: Destination): string {
  const isSite = !isIP(host) && !isOnThisComputer(host) && (port === 80 || port === 443)
  return isSite ? host : withPort({ host, port })
}

/** The same for all the names of this computer, so that a no to one of them holds for the others. */
export function questionFor({ host, port }: Destination): string {
  return entryFor({ host: ONE_LOOPBACK.includes(host) ? 'localhost' : host, port })
}

export function mayReach({ network, hosts }: Sandbox, destination: Destination): boolean {
  if (network !== 'hosts') return network === 'any'
  const names = ONE_LOOPBACK.includes(destination.host) ? ONE_LOOPBACK : [destination.host]
  return names.some((host) => hosts.some((entry) => coversHost(entry, withPort({ ...destination, host }))))
}

/** The ports on this computer that were accepted by number. */
export function localPortsOf({ network, hosts }: Sandbox): number[] {
  const ports = hosts.flatMap((entry) => /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(entry)?.[1] ?? [])
  return network === 'none' ? [] : ports.map(Number)
}

/** Something that it could reach before may be out of reach now. */
export function isNarrowed(before: Sandbox, after: Sandbox | undefined): boolean {
  if (after?.network === 'any' || before.network === 'none') return false
  return after?.network !== before.network || before.hosts.some((entry) => !after.hosts.includes(entry))
}
