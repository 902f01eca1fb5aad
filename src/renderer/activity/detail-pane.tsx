// Everything that the trace holds about one row.
import { X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import type { DetailedRow, TraceEntry } from '#shared/trace.ts'
import { navigate, request, routeTo, useAppState } from '../state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-field.tsx'
import { FailureNotice, Notice } from '../ui/notice.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'
import { BodyView } from './body-view.tsx'
import { useTraceQuery } from './watch-trace.ts'
import { LinkedRows } from './linked-rows.tsx'
import { LIST_ID } from './row-list.tsx'
import { AgentName, durationOf, KINDS, OUTCOMES, OutcomeStatus, titleOf, wasBlocked } from './row-cells.tsx'
import { TryAgain } from './try-again.tsx'
import { showOnly } from './view.ts'

const WHEN = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' })
const REST_MS = 500

function Fact({ name, children }: { name: string; children: ReactNode }) {
  if (!children) return null
  return (
    <>
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
    </>
  )
}

function Allowance({ entry: { allowedBy, approval } }: { entry: TraceEntry }) {
  const standing = useAppState(({ approvals }) => approvals.find(({ id }) => id === approval))
  if (allowedBy === 'read') return 'It is a read, which needs no approval'
  if (allowedBy === 'mode') return 'You set this tool to Allow'
  if (allowedBy === 'person') return 'You'
  if (allowedBy === 'agent') return 'The agent. You chose that it asks, so Patchbay did not.'
  if (!standing) return 'A standing approval that has since ended'
  return (
    <a className="link" href="#/approvals">
      Your standing approval of {WHEN.format(standing.createdAt)}
    </a>
  )
}

function FlowNotice({ entry: { flow, connectionName, allowedBy, outcome } }: { entry: TraceEntry }) {
  const connections = useAppState((state) => state.connections)
  if (!flow) return null
  const names = flow.map((slug) => connections.find((each) => each.slug === slug)?.name ?? slug)
  const what = `private text from ${new Intl.ListFormat('en').format(names)} to ${connectionName}`
  const unsent = outcome === null ? `Would send ${what}.` : `Would have sent ${what}. It was not sent.`
  return (
    <Notice tone="warning">
      <OutsideText text={allowedBy ? `Was allowed to send ${what}.` : unsent} />
    </Notice>
  )
}

function ToSandbox({ entry }: { entry: TraceEntry }) {
  const connection = useAppState(({ connections }) => connections.find(({ id }) => id === entry.connectionId))
  if (!connection || !wasBlocked(entry)) return null
  const open = () => navigate(routeTo('connections', connection.id, 'sandbox'))
  return (
    <Notice actions={<Button onClick={open}>See sandbox</Button>}>
      If the server needs this, you can allow it on the connection’s page.
    </Notice>
  )
}

function Facts({ entry }: { entry: TraceEntry }) {
  const { run, project, agent, connectionName, parent } = entry
  return (
    <dl className="activity-facts">
      <Fact name="Outcome">
        <OutcomeStatus row={entry} />
      </Fact>
      <Fact name="Time">{WHEN.format(entry.at)}</Fact>
      <Fact name="Connection">{connectionName && <OutsideText text={connectionName} />}</Fact>
      <Fact name="Agent">{agent && <AgentName id={agent} />}</Fact>
      <Fact name="Project">{project && <OutsideText text={project} />}</Fact>
      <Fact name="Run">
        {run && (
          <>
            Call {entry.position} ·{' '}
            <button type="button" className="link" onClick={() => showOnly({ run })}>
              Show this run
            </button>
          </>
        )}
      </Fact>
      <Fact name="Made by">
        {parent !== null && (
          <a className="link" href={`#/activity/${parent}`}>
            A script
          </a>
        )}
      </Fact>
      <Fact name="Allowed by">{entry.allowedBy && <Allowance entry={entry} />}</Fact>
      <Fact name="Waited">{entry.waitedMs > 0 && durationOf(entry.waitedMs)}</Fact>
      <Fact name="Took">{durationOf(entry.tookMs)}</Fact>
      <Fact name="Note">{entry.note && <LongText text={entry.note} />}</Fact>
    </dl>
  )
}

function Entry({ entry }: { entry: DetailedRow }) {
  const tone = entry.outcome ? OUTCOMES[entry.outcome].tone : 'neutral'
  return (
    <>
      {entry.summary && <LongText text={entry.summary} />}
      <FlowNotice entry={entry} />
      <Facts entry={entry} />
      {entry.message && (
        <Notice tone={tone === 'danger' ? 'warning' : 'neutral'}>
          <LongText text={entry.message} />
        </Notice>
      )}
      <ToSandbox entry={entry} />
      <TryAgain entry={entry} />
      <BodyView
        title={entry.summary ? 'Details' : 'Arguments'}
        value={entry.arguments}
        state={entry.argumentsState}
        bytes={entry.argumentBytes}
        previews={entry.previews}
      />
      {entry.kind === 'script' && (
        <section className="stack-tight" aria-label="Its calls">
          <h3>Its calls</h3>
          <LinkedRows
            filter={{ parent: entry.id }}
            limit={100}
            oldestFirst
            empty={<p className="muted">It made none.</p>}
          />
        </section>
      )}
      <BodyView title="Result" value={entry.result} state={entry.resultState} bytes={entry.resultBytes} />
    </>
  )
}

function close(): void {
  navigate('activity')
  // In a narrow window the list is hidden until the pane has gone.
  requestAnimationFrame(() => document.getElementById(LIST_ID)?.focus())
}

/** A menu, a dialog or the search box has its own use for Escape. */
function closeOnEscape({ key, target, defaultPrevented }: KeyboardEvent): void {
  const free = target === document.body || (target instanceof Element && target.closest('.activity'))
  if (key === 'Escape' && free && !defaultPrevented) close()
}

export function DetailPane({ id }: { id: number }) {
  const closed = useRef<DetailedRow>(null)
  const pane = useRef<HTMLElement>(null)
  const load = async () => {
    // A closed row never changes, so it is asked for once.
    if (closed.current?.id === id) return closed.current
    const found = await request('trace.entry', { id })
    if (found?.outcome) closed.current = found
    return found
  }
  const { data: entry, failure } = useTraceQuery(['trace.entry', id], load, REST_MS)
  useEffect(() => {
    if (!document.getElementById(LIST_ID)?.checkVisibility({ visibilityProperty: true })) pane.current?.focus()
  }, [id])
  useEffect(() => {
    window.addEventListener('keydown', closeOnEscape)
    return () => window.removeEventListener('keydown', closeOnEscape)
  }, [])

  return (
    <aside ref={pane} className="activity-detail card" aria-label="Details" tabIndex={-1}>
      <header className="row">
        <h2 className="grow truncate">
          {entry && (
            <OutsideText text={wasBlocked(entry) ? 'Sandbox' : entry.summary ? KINDS[entry.kind] : titleOf(entry)} />
          )}
        </h2>
        {entry && <CopyButton label="row" value={JSON.stringify({ ...entry, previews: undefined }, null, 2)} />}
        <IconButton size="small" icon={X} label="Close details" onClick={close} />
      </header>
      <div key={entry?.id} className="activity-detail-body stack" tabIndex={0}>
        <FailureNotice failure={failure} />
        {entry === null && <p className="muted">This row is no longer in the trace.</p>}
        {entry && <Entry entry={entry} />}
      </div>
    </aside>
  )
}
