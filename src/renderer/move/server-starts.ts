// The servers that the review has started to learn their tools, and what each answered.
import { create } from 'zustand'
import type { MoveChoices, ServerTools } from '#shared/contract/move.ts'
import { messageOf } from '#shared/errors.ts'
import { request } from '../state.ts'

interface Start {
  /** The typed values that it was started with, and whether it was confined. */
  values: string
  /** What its agents call it. */
  entries: string[]
  /** Left out while it starts. */
  tools?: ServerTools
}

export const useStarts = create<{ starts: Record<string, Start | undefined>; running: number }>(() => ({
  starts: {},
  running: 0,
}))

export async function startServer(choices: MoveChoices, server: string, start: Start): Promise<void> {
  useStarts.setState(({ starts, running }) => ({ starts: { ...starts, [server]: start }, running: running + 1 }))
  const tools = await request('move.tools', { ...choices, server }).catch((error: unknown) => ({
    toolCount: 0,
    reads: [],
    needsSignIn: false,
    problem: messageOf(error),
  }))
  useStarts.setState(({ starts, running }) => ({
    starts: starts[server] === start ? { ...starts, [server]: { ...start, tools } } : starts,
    running: running - 1,
  }))
}

export function forgetStart(server: string): void {
  useStarts.setState(({ starts }) => ({ starts: { ...starts, [server]: undefined } }))
}

export function forgetStarts(): void {
  useStarts.setState({ starts: {} })
}
