// Which move dialog is open, and what the person chose in the review. Both outlive the button that opened it.
import { create } from 'zustand'
import type { Asker, ClientId } from '#shared/agent.ts'
import type { LeaveChoices, MoveChoices } from '#shared/contract/move.ts'

export interface OfferedAgent {
  client: ClientId
  name: string
  asks: Asker
}

interface Draft extends Omit<MoveChoices, 'agents'> {
  /** The agents that are ticked. */
  clients: ClientId[]
  asks: Partial<Record<ClientId, Asker>>
  /** By server, the suggested reads that were unticked. */
  notReads: Record<string, string[]>
  /** The server for which a value is being typed. Half a key must not be sent anywhere. */
  typingFor?: string
}

interface MoveDialogs {
  movingIn?: OfferedAgent[]
  /** The move goes on, and its dialog comes back with the result. */
  inBackground?: boolean
  movingOut?: LeaveChoices
}

const EMPTY: Draft = { clients: [], asks: {}, leaveOut: [], values: {}, secret: {}, notReads: {} }

export const useMoveDialogs = create<MoveDialogs>(() => ({}))

/** Closing the review keeps it, so that a slip on Escape loses nothing that was typed. */
export const useDraft = create<Draft>(() => EMPTY)

/** After a move. What was typed for a server that did not move is kept for the next try. */
export function forgetDraft(moved: string[]): void {
  const kept = Object.entries(useDraft.getState().values).filter(([key]) => !moved.includes(key))
  useDraft.setState({
    values: Object.fromEntries(kept),
    asks: {},
    leaveOut: [],
    private: {},
    sandbox: [],
    allowHttp: [],
  })
}

/** With `only`, the other agents are listed unticked. */
export function openMoveIn(agents: OfferedAgent[], only?: ClientId): void {
  if (useMoveDialogs.getState().movingIn) return useMoveDialogs.setState({ inBackground: false })
  useDraft.setState({ clients: only ? [only] : agents.map(({ client }) => client), typingFor: undefined })
  useMoveDialogs.setState({ movingIn: agents })
}

export function openMoveOut(clients: readonly ClientId[], { disconnect }: { disconnect: boolean }): void {
  useMoveDialogs.setState({ movingOut: { agents: clients.map((client) => ({ client })), disconnect } })
}

export function toggled<Item>(list: Item[], item: Item, isIn: boolean): Item[] {
  return [...list.filter((other) => other !== item), ...(isIn ? [item] : [])]
}
