// Keeps the review's plan in step with the person's choices, and starts its servers to learn their tools.
import { useEffect, useEffectEvent, useState } from 'react'
import type { Skipped } from '#shared/contract/clients.ts'
import type { MoveChoices, MoveServer } from '#shared/contract/move.ts'
import { type OfferedAgent, useDraft } from './move-state.ts'
import { forgetStarts, startServer, useStarts } from './server-starts.ts'
import { usePreview } from './use-preview.ts'

const STARTS_AT_ONCE = 3
const TYPING_PAUSE_MS = 250

export type Review = ReturnType<typeof useReview>

function useAfterPause<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [value])
  return settled
}

/** While `paused`, no further server is started. */
export function useReview(offered: OfferedAgent[], paused: boolean) {
  const draft = useDraft()
  const values = useAfterPause(draft.values)
  const { starts, running } = useStarts()
  useEffect(() => forgetStarts, [])
  const valuesOf = (key: string) => JSON.stringify([values[key] ?? {}, draft.sandbox?.includes(key) ?? false])
  const startOf = (key: string) => (starts[key]?.values === valuesOf(key) ? starts[key] : undefined)
  const toolsOf = ({ key }: MoveServer) => startOf(key)?.tools

  // A server that did not start is left out, so that the plan shows the files as they will really be.
  const failed = Object.keys(starts).filter((key) => startOf(key)?.tools?.problem)
  const choices: MoveChoices = {
    agents: offered
      .filter(({ client }) => draft.clients.includes(client))
      .map(({ client, asks }) => ({ client, asks: draft.asks[client] ?? asks })),
    leaveOut: [...new Set([...draft.leaveOut, ...failed])],
    values,
    secret: draft.secret,
    private: draft.private,
    sandbox: draft.sandbox,
    allowHttp: draft.allowHttp,
  }
  const preview = usePreview('move.preview', choices)
  const isCurrent = preview.isCurrent && values === draft.values
  const moving = preview.plan?.servers.filter(({ stays }) => !stays) ?? []

  const begin = useEffectEvent((key: string) => {
    const entries = preview.plan?.agents.flatMap((agent) => agent.entries.filter(({ server }) => server === key)) ?? []
    void startServer(choices, key, { values: valuesOf(key), entries: entries.map(({ name }) => name) })
  })
  const mayStart = !paused && isCurrent && running < STARTS_AT_ONCE
  const next = mayStart && moving.find(({ key }) => !startOf(key) && key !== draft.typingFor)?.key
  useEffect(() => {
    if (next) begin(next)
  }, [next])

  /** By server, the hashes of the reads that are ticked. A server whose tools were not seen is not named. */
  function reads(): Record<string, string[]> {
    const seen = moving.flatMap((server) => {
      const tools = toolsOf(server)
      if (!tools || tools.needsSignIn) return []
      const ticked = tools.reads.filter(({ name }) => !draft.notReads[server.key]?.includes(name))
      return [[server.key, ticked.map(({ hash }) => hash)] as const]
    })
    return Object.fromEntries(seen)
  }

  /** To the engine a server that did not start was only left out, so the cause is put back. */
  function withCause(entry: Skipped): Skipped {
    const problem = failed.map(startOf).find((start) => start?.entries.includes(entry.name))?.tools?.problem
    const isOther = preview.plan?.skipped.some(({ name, file }) => name === entry.name && file === entry.file)
    return problem && !isOther ? { ...entry, reason: `It did not start. ${problem}` } : entry
  }

  return { ...preview, isCurrent, choices, moving, toolsOf, reads, withCause }
}
