// What a person runs and pastes to connect an agent that runs elsewhere. No way needs a listener beyond loopback.
import { posix } from 'node:path'
import { type Remote, type RemoteWay, TOKEN_PLACE } from '#shared/remote.ts'
import { bridgeCommand } from '../launcher.ts'
import { configWith, httpConfig } from './snippets.ts'

export interface ThisComputer {
  platform: NodeJS.Platform
  /** Null while HTTP is not served. */
  port: number | null
  remoteSocket: string
  launcher: string
}

/** Ends when it cannot forward, and within 45 s of a broken line, so that the agent's prompts are withdrawn. */
const TUNNEL = 'ssh -N -o ExitOnForwardFailure=yes -o ServerAliveInterval=15'
const MOUNTED_AT = '/run/patchbay'
const NO_HTTP = 'Patchbay is not serving HTTP. Start it, or choose a free port in its settings, and look again.'

function shellWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`
}

function config(where: string, text: string): RemoteWay['steps'][number] {
  return { kind: 'config', says: `Put this in the agent’s MCP settings ${where}:`, text }
}

/** The token is the socket's first line. It is in no command line, and there is no `$`, which some agents fill in. */
function relayConfig(socket: string): string {
  const fromHome = posix.isAbsolute(socket) ? '' : 'cd && '
  const relay = `${fromHome}exec socat 'SYSTEM:printenv PATCHBAY_TOKEN; exec cat!!STDOUT' UNIX-CONNECT:${socket}`
  return configWith({ command: 'sh', args: ['-c', relay], env: { PATCHBAY_TOKEN: TOKEN_PLACE } })
}

function byHttp(
  { port }: ThisComputer,
  way: Omit<RemoteWay, 'steps'>,
  steps: (port: number) => RemoteWay['steps'],
): RemoteWay {
  return port === null ? { ...way, about: NO_HTTP, steps: [] } : { ...way, steps: steps(port) }
}

function sshWays(agent: string, { host, port: far }: Remote & { kind: 'ssh' }, here: ThisComputer): RemoteWay[] {
  const says = 'Run this on this computer, and leave it running:'
  const about = 'Needs nothing on that host. Use it where you trust the other users, who could take the port first.'
  const byPort = byHttp(here, { id: 'ssh-port', title: 'Your own host', about }, (port) => [
    { kind: 'command', says, text: `${TUNNEL} -R 127.0.0.1:${far}:127.0.0.1:${port} ${host}` },
    config(`on ${host}`, httpConfig(`http://127.0.0.1:${far}/mcp`)),
  ])
  if (here.platform === 'win32') return [byPort]
  const name = `.patchbay-${agent}.sock`
  // sshd needs the whole path, and does not replace a socket that an earlier tunnel left.
  const farSocket = `"$(ssh ${host} 'rm -f ~/${name}; echo ~/${name}' | tail -n 1)"`
  // ssh reads `%`, `:` and `\` in a socket's path.
  const ownSocket = shellWord(here.remoteSocket.replaceAll('%', '%%').replaceAll(/[:\\]/g, String.raw`\$&`))
  const bySocket: RemoteWay = {
    id: 'ssh-socket',
    title: 'A shared host',
    about: 'Opens no port there, only a socket in your home folder that other users cannot open. Needs socat there.',
    steps: [
      { kind: 'command', says, text: `${TUNNEL} -R ${farSocket}:${ownSocket} ${host}` },
      config(`on ${host}`, relayConfig(name)),
    ],
  }
  return [byPort, bySocket]
}

function containerWays(here: ThisComputer): RemoteWay[] {
  const about = 'Docker Desktop passes host.docker.internal on to this computer’s loopback.'
  const byName = byHttp(here, { id: 'docker-desktop', title: 'Docker Desktop', about }, (port) => [
    config('in the container', httpConfig(`http://host.docker.internal:${port}/mcp`)),
  ])
  if (here.platform !== 'linux') return [byName]
  // The folder and not the socket, which is made anew at each start. Docker reads the option as a line of CSV.
  const source = `source=${posix.dirname(here.remoteSocket)}`
  const field = /[",\n]/.test(source) ? `"${source.replaceAll('"', '""')}"` : source
  const mount = `type=bind,${field},target=${MOUNTED_AT},readonly`
  const byMount: RemoteWay = {
    id: 'docker-engine',
    title: 'Docker Engine or Podman',
    about: 'The container gets a socket, and keeps its own network. Needs socat in the container.',
    steps: [
      {
        kind: 'devcontainer',
        says: 'Add this to devcontainer.json, and rebuild the container:',
        text: JSON.stringify({ mounts: [mount] }, null, 2),
      },
      { kind: 'command', says: 'Or add this to docker run:', text: `--mount ${shellWord(mount)}` },
      config('in the container', relayConfig(posix.join(MOUNTED_AT, posix.basename(here.remoteSocket)))),
    ],
  }
  return [byMount, byName]
}

function wslWays(agent: string, here: ThisComputer): RemoteWay[] {
  const { args } = bridgeCommand(here.launcher, agent)
  // WSL hands a Windows program only the variables that WSLENV names.
  const env = { PATCHBAY_TOKEN: TOKEN_PLACE, WSLENV: 'PATCHBAY_TOKEN' }
  const about = 'For WSL 1, or WSL 2 with networkingMode=mirrored, which share the loopback of Windows.'
  return [
    {
      id: 'wsl-interop',
      title: 'Any WSL',
      about: 'The agent starts Patchbay’s bridge on Windows, so it works with WSL’s default network.',
      steps: [config('in WSL', configWith({ command: 'cmd.exe', args, env }))],
    },
    byHttp(here, { id: 'wsl-mirrored', title: 'Mirrored networking', about }, (port) => [
      config('in WSL', httpConfig(`http://127.0.0.1:${port}/mcp`)),
    ]),
  ]
}

/** The usual way comes first. */
export function remoteWays(agent: string, remote: Remote, here: ThisComputer): RemoteWay[] {
  if (remote.kind === 'ssh') return sshWays(agent, remote, here)
  return remote.kind === 'container' ? containerWays(here) : wslWays(agent, here)
}
