// Starts a child so that it, and all that it starts, can be ended: on request, and when Patchbay itself is killed.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { Readable, type Writable } from 'node:stream'
import { ServerError } from '../server-error.ts'
import type { Launch, StartedTree } from './started-tree.ts'
import { startOnWindows } from './windows-tree.ts'

export type { Launch }

/**
 * Leaves a watcher in the child's new process group, then becomes the child. The watcher waits on a pipe whose other
 * end only Patchbay holds, so it wakes however Patchbay dies, and then signals its own group. While it lives, the
 * system cannot give the group's id to anyone else.
 */
const WATCH_THEN_RUN = `( (
  trap '' HUP INT TERM; PATH=/usr/bin:/bin:$PATH; cd /
  read -r _ <&3; kill -TERM 0; sleep 1; kill -KILL 0
) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

function closeOf(stream: Readable | Writable | null | undefined): Promise<void> {
  return new Promise((resolve) => (stream ? stream.on('error', () => {}).once('close', resolve) : resolve()))
}

function signalGroup(leader: number, force: boolean): void {
  try {
    process.kill(-leader, force ? 'SIGKILL' : 'SIGTERM')
  } catch {
    // The group ended a moment ago.
  }
}

function startOnPosix({ cwd, wrapper, ...plain }: Launch): StartedTree {
  const { program, args, env } = wrapper ?? plain
  const child = spawn('/bin/sh', ['-c', WATCH_THEN_RUN, 'patchbay-watcher', program, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', wrapper?.isBubblewrap ? 'pipe' : 'ignore'],
  })
  // With no file descriptor left, Node makes no streams and no list of them.
  const lifeline = child.stdin && child.stdio[3]
  if (lifeline instanceof Readable) lifeline.resume()
  const report = child.stdin && child.stdio[4]
  let reported = ''
  if (report instanceof Readable)
    report.on('error', () => {}).on('data', (chunk: Buffer) => (reported += chunk.toString()))
  const signal = (force: boolean): void => {
    const running = child.exitCode === null && child.signalCode === null
    if (child.pid === undefined || (!running && lifeline?.destroyed)) return
    // Bubblewrap passes no signal on: it would end at once, and take the server with it. Its child has its own group.
    const inside = running ? /"child-pid": *(\d+)/.exec(reported)?.[1] : undefined
    if (inside) signalGroup(Number(inside), force)
    if (force || !inside) signalGroup(child.pid, force)
  }
  return { child, signal, gone: closeOf(lifeline) }
}

/** Bubblewrap reports the signal that ended its child as a shell does. */
function signalIn(code: number | null, { wrapper }: Launch): string | undefined {
  if (!wrapper?.isBubblewrap) return undefined
  return Object.entries(constants.signals).find(([, number]) => number + 128 === code)?.[0]
}

async function atMost(ms: number, event: Promise<unknown>): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>()
  const timer = setTimeout(resolve, ms)
  await Promise.race([event, promise])
  clearTimeout(timer)
}

export class ProcessTree {
  readonly stdin: Writable
  readonly stdout: Readable
  readonly stderr: Readable
  /** How the child itself ended, in words that follow "it". */
  readonly exited: Promise<string>
  readonly #started: StartedTree
  readonly #silent: Promise<unknown>
  readonly #graceMs: number
  #ended: Promise<void> | undefined

  constructor(launch: Launch, graceMs: number) {
    this.#started = process.platform === 'win32' ? startOnWindows(launch) : startOnPosix(launch)
    const { child } = this.#started
    this.exited = new Promise((resolve) => {
      child.on('error', (error) => resolve(`could not be started (${error.message})`))
      child.once('exit', (code, own) => {
        const signal = own ?? signalIn(code, launch)
        resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`)
      })
    })
    if (!child.stdin || !child.stdout || !child.stderr)
      throw new ServerError('The system has no room for another process.')
    this.stdin = child.stdin.on('error', () => {})
    this.stdout = child.stdout
    this.stderr = child.stderr
    if (launch.onStderr) child.stderr.on('data', (text: Buffer | string) => launch.onStderr?.(text.toString()))
    this.#silent = Promise.all([closeOf(child.stdout), closeOf(child.stderr)])
    this.#graceMs = graceMs
  }

  /** End of input, then SIGTERM, then SIGKILL. What the tree wrote before it ended has been read by then. */
  end(): Promise<void> {
    return (this.#ended ??= this.#end())
  }

  async #end(): Promise<void> {
    const started = this.#started
    this.stdin.end()
    await atMost(this.#graceMs, this.exited)
    started.signal(false)
    await atMost(this.#graceMs, Promise.all([this.exited, this.#silent]))
    started.signal(true)
    await atMost(this.#graceMs, Promise.all([this.exited, this.#silent, started.gone]))
    // A process that left the group may still hold the other ends.
    for (const stream of started.child.stdio) stream?.destroy()
  }
}
