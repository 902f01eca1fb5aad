// A real sshd on loopback, with its own keys and homes, and an `ssh` on PATH that knows it as `devbox` and reads nothing else.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { scratchFolder } from './scratch.ts'

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

export async function startSshd() {
  const folder = scratchFolder()
  const at = (name) => join(folder, name)
  const [farHome, bin, port] = [at('far'), at('bin'), await freePort()]
  for (const each of [farHome, bin]) mkdirSync(each)
  const env = { PATH: `${bin}:/usr/bin:/bin`, HOME: folder }
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-qt', 'ed25519', '-N', '', '-f', at(key)], { env })
  const write = (name, lines) => writeFileSync(at(name), `${lines.join('\n')}\n`, { mode: 0o700 })
  write('sshd_config', [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${at('host')}`,
    `AuthorizedKeysFile ${at('user.pub')}`,
    'PidFile none',
    'StrictModes no',
    'PermitUserRC no',
    'AuthenticationMethods publickey',
    // The widest setting under which the address in the command decides.
    'GatewayPorts clientspecified',
    // Bash takes itself for a nested shell, and reads no start-up file.
    `SetEnv HOME=${farHome} SHLVL=2`,
  ])
  write('known_hosts', [`[127.0.0.1]:${port} ${readFileSync(at('host.pub'), 'utf8')}`])
  write('ssh_config', [
    'Host devbox',
    'HostName 127.0.0.1',
    `Port ${port}`,
    `User ${userInfo().username}`,
    `IdentityFile ${at('user')}`,
    'IdentitiesOnly yes',
    'BatchMode yes',
    'KexAlgorithms curve25519-sha256',
    `UserKnownHostsFile ${at('known_hosts')}`,
    'GlobalKnownHostsFile none',
  ])
  write('bin/ssh', ['#!/bin/sh', `exec /usr/bin/ssh -F '${at('ssh_config')}' "$@"`])
  // As root, sshd needs this empty folder, which otherwise its service makes.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true })

  function start(command, args) {
    const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
    const ended = once(child, 'exit')
    const started = { pid: child.pid, stderr: '', stop: () => (child.kill('SIGKILL'), ended) }
    child.stderr.on('data', (text) => (started.stderr += text))
    onTestFinished(started.stop)
    return started
  }
  const sshd = start('/usr/sbin/sshd', ['-De', '-f', at('sshd_config')])
  await expect.poll(() => sshd.stderr).toContain('Server listening')
  return { farHome, run: (line: string) => start('sh', ['-c', `exec ${line}`]) }
}
