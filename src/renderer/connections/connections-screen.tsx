// Every connection on a row of its own, with its state, its remedy, its agents and its switch.
import './connections.css'
import { Cable, FileInput, Plus } from 'lucide-react'
import { memo, useState } from 'react'
import type { ConnectionView } from '#shared/state.ts'
import { ServiceIcon } from '../add-connection/service-icon.tsx'
import { FoundServers } from '../clients/found-servers.tsx'
import { ImportDialog } from '../clients/import-dialog.tsx'
import { send } from '../requests.ts'
import { navigate, routeTo, useAppState } from '../state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { SearchInput } from '../ui/field.tsx'
import { matches, NothingFound } from '../ui/nothing-found.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Page } from '../ui/page.tsx'
import { Switch } from '../ui/switch.tsx'
import { shorten } from '../wording.ts'
import { AgentsPopover } from './access-switches.tsx'
import { ConnectionStatus, RemedyButton, ReviewButton, STATUSES, targetOf } from './connection-status.tsx'
import { useReach } from './use-reach.ts'

function NextStep({ connection }: { connection: ConnectionView }) {
  const { health, enabled, heldCount, reviewed, suggestedCount } = connection
  if (health.remedy) return <RemedyButton connection={connection} />
  if (enabled && heldCount > 0) return <ReviewButton connection={connection} />
  if (!enabled || reviewed || suggestedCount === 0) return null
  return (
    <Button variant="ghost" onClick={() => navigate(routeTo('connections', connection.id))}>
      Confirm reads
    </Button>
  )
}

const ConnectionRow = memo(function ConnectionRow({ connection }: { connection: ConnectionView }) {
  const { id, name, enabled, health } = connection
  const { onlyIn } = useReach(connection)
  return (
    <li className="connection-row" aria-label={name} data-off={!enabled || undefined}>
      <ServiceIcon connection={connection} />
      <div className="connection-words">
        <a className="row-title truncate" href={`#/${routeTo('connections', id)}`}>
          <OutsideText text={name} />
        </a>
        <span className="connection-target truncate muted small">
          <OutsideText text={shorten(targetOf(connection), 200)} />
        </span>
        <span className="connection-status row" title={health.message ?? undefined}>
          <ConnectionStatus connection={connection} />
          {enabled && onlyIn && health.status !== 'error' && (
            <span className="connection-scope truncate muted">
              <OutsideText text={`· in ${onlyIn} only`} />
            </span>
          )}
        </span>
      </div>
      <div className="connection-step row end">
        <NextStep connection={connection} />
      </div>
      <div className="connection-agents row end">{enabled && <AgentsPopover connection={connection} />}</div>
      <Switch label={name} checked={enabled} onChange={(on) => send('connections.set', { id, enabled: on })} />
    </li>
  )
})

export function ConnectionsScreen() {
  const connections = useAppState((state) => state.connections)
  const [search, setSearch] = useState('')
  const [importing, setImporting] = useState(false)
  const shown = connections.filter((connection) =>
    matches(search, connection.name, targetOf(connection), STATUSES[connection.health.status].word),
  )
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => navigate('add-connection')}>
      Add connection
    </Button>
  )
  return (
    <Page
      title="Connections"
      actions={
        connections.length > 0 && (
          <>
            <SearchInput label="Search connections" value={search} onChange={setSearch} />
            <IconButton variant="secondary" icon={FileInput} label="Import…" onClick={() => setImporting(true)} />
            {add}
          </>
        )
      }
    >
      <FoundServers />
      {connections.length === 0 && (
        <div className="card">
          <EmptyState
            icon={Cable}
            title="No connections yet"
            actions={
              <>
                {add}
                <Button icon={FileInput} onClick={() => setImporting(true)}>
                  Import…
                </Button>
              </>
            }
          >
            Sign in to an app once, or pick a folder. Every agent that you allow can then use it.
          </EmptyState>
        </div>
      )}
      {shown.length > 0 && (
        <ul className="connection-list card divided" aria-label="Connections">
          {shown.map((connection) => (
            <ConnectionRow key={connection.id} connection={connection} />
          ))}
        </ul>
      )}
      {connections.length > 0 && shown.length === 0 && <NothingFound onClear={() => setSearch('')} />}
      <ImportDialog open={importing} onClose={() => setImporting(false)} />
    </Page>
  )
}
