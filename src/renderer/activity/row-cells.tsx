// Formats the parts of a trace row: its outcome, its time, its size, its agent and what it did.
import { Code, Lock, Pencil } from 'lucide-react'
import { formatDuration, type Outcome, type TraceKind, type ListedRow, type TraceSummary } from '#shared/trace.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { useAppState } from '../state.ts'
import { OutsideText } from '../ui/outside-text.tsx'
import { Badge, Status, type Tone } from '../ui/status.tsx'
import { shorten } from '../wording.ts'

export const OUTCOMES: Record<Outcome, { label: string; tone: Tone }> = {
  ok: { label: 'Done', tone: 'ok' },
  error: { label: 'Error', tone: 'danger' },
  denied: { label: 'Denied', tone: 'warning' },
  not_allowed: { label: 'Not allowed', tone: 'warning' },
  read_only: { label: 'Read-only', tone: 'warning' },
  approval_pending: { label: 'Not answered', tone: 'warning' },
  tool_changed: { label: 'Tool changed', tone: 'warning' },
  too_large: { label: 'Too large', tone: 'warning' },
  rate_limited: { label: 'Rate limited', tone: 'warning' },
  run_ended: { label: 'Run ended', tone: 'warning' },
  sign_in_required: { label: 'Signed out', tone: 'danger' },
  unavailable: { label: 'Unavailable', tone: 'danger' },
  outcome_unknown: { label: 'Outcome unknown', tone: 'danger' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
}

export const KINDS: Record<TraceKind, string> = {
  call: 'Call',
  script: 'Script',
  request: 'Request',
  'sign-in': 'Sign-in',
  settings: 'Settings',
  'tool-change': 'Tool change',
}

const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' })
const DAY_AND_CLOCK = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
})

const isToday = (at: number) => new Date(at).toDateString() === new Date().toDateString()

/** Today's times need no date. For a period, its start `from` decides that for both ends. */
export function timeOf(at: number, from = at): string {
  return (isToday(from) ? CLOCK : DAY_AND_CLOCK).format(at)
}

export function sizeOf(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} KB` : `${(bytes / 1_000_000).toFixed(1)} MB`
}

export function durationOf(ms: number | null): string {
  return ms === null ? '' : formatDuration(ms)
}

export function titleOf({ kind, tool, summary }: TraceSummary): string {
  return kind === 'script' ? KINDS.script : shorten(summary ?? tool ?? '', 300)
}

/** The only notes that end as `not_allowed` are those of a sandbox. */
export function wasBlocked({ kind, outcome }: TraceSummary): boolean {
  return kind === 'settings' && outcome === 'not_allowed'
}

export function OutcomeStatus({ row }: { row: TraceSummary }) {
  const { outcome, allowedBy, kind } = row
  if (wasBlocked(row)) return <Status tone="warning">Blocked</Status>
  if (outcome) return <Status tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Status>
  return (
    <Status tone="accent" busy>
      {allowedBy || kind === 'script' ? 'Running' : 'Waiting'}
    </Status>
  )
}

/** An agent that was removed is known only by its id. */
export function AgentName({ id }: { id: string }) {
  return <OutsideText text={useAppState(({ agents }) => agents.find((agent) => agent.id === id)?.name ?? id)} />
}

/** One line of a list. Which columns show depends on the width of the list. */
export function RowCells({ row, nested }: { row: ListedRow; nested?: boolean }) {
  const isCall = row.summary === null
  return (
    <>
      <time className="activity-time muted small" data-dated={!isToday(row.at) || undefined}>
        {timeOf(row.at)}
      </time>
      <span className="activity-what row" data-nested={nested || undefined}>
        <span className={isCall ? 'activity-tool truncate' : wasBlocked(row) ? 'truncate' : 'truncate muted'}>
          <OutsideText text={titleOf(row)} />
        </span>
        {row.argumentsLine !== '' && (
          <span className="activity-summary truncate muted" title={spellOut(row.argumentsLine)}>
            <OutsideText text={row.argumentsLine} />
          </span>
        )}
        {row.flow && (
          <Badge tone="warning" title="Holds text from a private connection">
            <Lock aria-hidden />
            <span className="activity-badge-word">Private text</span>
          </Badge>
        )}
        {row.change && (
          <Badge tone="accent" title="A change">
            <Pencil aria-hidden />
            <span className="activity-badge-word">Change</span>
          </Badge>
        )}
        {row.parent !== null && !nested && (
          <Badge title="In a script">
            <Code aria-hidden />
            <span className="activity-badge-word">In a script</span>
          </Badge>
        )}
      </span>
      <span className="activity-connection truncate">
        {row.connectionName && <OutsideText text={row.connectionName} />}
      </span>
      <span className="activity-agent truncate muted">{row.agent && <AgentName id={row.agent} />}</span>
      <span className="activity-outcome row">
        {isCall || row.outcome !== 'ok' ? <OutcomeStatus row={row} /> : <Badge>{KINDS[row.kind]}</Badge>}
      </span>
      <span className="activity-took muted small">{durationOf(row.tookMs)}</span>
    </>
  )
}
