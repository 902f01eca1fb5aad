// What each system's way of starting a child is given, and what it gives back.
import type { ChildProcess } from 'node:child_process'

export interface Launch {
  /** A whole path. */
  program: string
  args: string[]
  cwd: string
  env: Record<string, string>
  /** A bundle's folder, which its sandbox shows although it lies in the data folder. */
  code?: { folder: string; writable: boolean }
  /** Started in the program's place: it makes a sandbox, and runs the program there. */
  wrapper?: { program: string; args: string[]; env: Record<string, string>; isBubblewrap: boolean }
  onStderr?: (text: string) => void
}

export interface StartedTree {
  child: ChildProcess
  /** Asks every process of the tree to end, or with `force` ends it. Does nothing once the tree is gone. */
  signal(force: boolean): void
  /** Resolves when nothing is left for `signal` to reach. */
  gone: Promise<void>
}
