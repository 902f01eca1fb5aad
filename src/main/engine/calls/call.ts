// One call on its way: what was asked, how far it has come, and the signal that stops it.
import type { JsonObject } from '#shared/tool.ts'
import type { Run } from '../agents/run.ts'
import type { CallingScript } from '../prompts/waiting-calls.ts'
import type { Redactor } from '../safety/redactor.ts'
import type { TraceRow } from '../storage/trace/trace.ts'
import type { Target } from '../tools/catalog.ts'
import type { Carried } from '../policy/flow/carried.ts'
import type { Case, Yes } from '../policy/judge.ts'
import { CallProgress, type Progress } from './progress.ts'
import type { Sender } from './sender.ts'
import type { ToolEntry } from '../tools/tool-table.ts'

export interface CallRequest {
  run: Run
  target: Target
  arguments: JsonObject
  signal: AbortSignal
  onProgress?: (progress: Progress) => void
  sender?: Sender | undefined
  /** The script that makes this call. */
  parent?: TraceRow
  script?: CallingScript
  /** Waits for the person as long as it takes, and never answers `approval_pending`. */
  patient?: boolean
  onWaiting?: (waiting: boolean) => void
  /** Awaited when a prompt has ended and the call would go on. A suspended script holds its calls here. */
  afterPrompt?: () => Promise<void>
}

export class Call implements Case {
  readonly run: Run
  readonly target: Target
  readonly arguments: JsonObject
  /** As it was when the call arrived. */
  readonly tool: ToolEntry | undefined
  readonly connectionId: string | undefined
  readonly progress: CallProgress | undefined
  /** Aborts when the agent cancels or its run ends. */
  readonly signal: AbortSignal
  yes: Yes | null = null
  carried: Carried[] = []
  isChange: boolean
  sent = false
  /** For the trace: what went to the server beside the arguments. */
  note: string | undefined
  waitedMs = 0
  freeRoom: (() => void) | undefined
  readonly #request: CallRequest
  readonly #arrivedAt = performance.now()
  readonly #stopping = new AbortController()
  readonly #stop = () => this.#stopping.abort(this.cancelled ? this.#request.signal.reason : this.run.signal.reason)

  constructor(request: CallRequest, tool: ToolEntry | undefined, redactor: Redactor) {
    this.#request = request
    this.run = request.run
    this.target = request.target
    this.arguments = request.arguments
    this.tool = tool
    this.connectionId = tool?.connection.id
    this.isChange = tool !== undefined && tool.mode !== 'read'
    this.progress = request.onProgress && new CallProgress(request.onProgress, redactor)
    // `AbortSignal.any` would leave an entry on the run's signal for every call until the collector came by.
    this.signal = this.#stopping.signal
    request.signal.addEventListener('abort', this.#stop)
    request.run.signal.addEventListener('abort', this.#stop)
    if (this.cancelled) this.#stop()
  }

  get sender(): Sender | undefined {
    return this.#request.sender
  }

  get script(): CallingScript | undefined {
    return this.#request.script
  }

  get cancelled(): boolean {
    return this.#request.signal.aborted
  }

  /** The agent's clock has been running since the call arrived, through any slow start of the server. */
  patienceLeft(seconds: number | undefined): number | null {
    if (this.#request.patient || seconds === undefined) return null
    return Math.max(0, this.#arrivedAt + seconds * 1000 - performance.now())
  }

  /** Returns the function that ends the wait. */
  startWaiting(progressEveryMs: number): () => void {
    const since = performance.now()
    const stopProgress = this.progress?.waiting(progressEveryMs)
    return () => {
      this.waitedMs += performance.now() - since
      stopProgress?.()
      this.#request.onWaiting?.(false)
    }
  }

  readonly onShown = (): void => this.#request.onWaiting?.(true)

  async afterPrompt(): Promise<void> {
    await this.#request.afterPrompt?.()
  }

  release(): void {
    this.progress?.end()
    this.freeRoom?.()
    this.#request.signal.removeEventListener('abort', this.#stop)
    this.run.signal.removeEventListener('abort', this.#stop)
  }
}
