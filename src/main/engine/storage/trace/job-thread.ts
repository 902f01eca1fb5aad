// A worker thread of the trace, as a table of typed jobs.
import { Failure } from '#shared/errors.ts'
import { entryPath } from '../../../entries.ts'
import { Thread } from '../../../thread.ts'
import type { Job, JobInput, JobName, JobOutput, JobReply } from './trace-worker.ts'

export class JobThread {
  readonly #thread: Thread<Job, JobReply>
  #lastJob = 0

  constructor(path: string) {
    // A worker prints the warning about `node:sqlite` before any of its own code could hide it.
    const execArgv = ['--disable-warning=ExperimentalWarning']
    const env = { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE ?? '' }
    this.#thread = new Thread(entryPath('trace-worker'), { workerData: path, env, execArgv })
  }

  get isRunning(): boolean {
    return this.#thread.isRunning
  }

  async run<Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobOutput<Name>> {
    const { output, failure } = await this.#thread.ask({ id: ++this.#lastJob, name, input })
    if (failure) throw new Failure(failure.code, failure.message)
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the worker's table of jobs defines this type
    return output as JobOutput<Name>
  }

  /** Resolves once the thread has let go of the file. */
  stop(): Promise<void> {
    return this.#thread.stop()
  }
}
