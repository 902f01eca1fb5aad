// After an import: connects the agents that had the servers, and takes the old entries out of their files.
import { useState } from 'react'
import type { ClientView, Imported, Removal } from '#shared/contract/clients.ts'
import { useAction } from '../requests.ts'
import { request, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { FailureNotice, Notice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Section } from '../ui/page.tsx'
import { count, folderName } from '../wording.ts'
import { ClientStatus, useClients } from './client-status.tsx'
import { ConnectClient } from './connect-client.tsx'
import { UndoIsUnconfined } from './removals.tsx'
import { SkippedList } from './server-details.tsx'
import { DoneButton } from './done-button.tsx'

interface FileProps {
  plan: string
  file: Imported['files'][number]
  client: ClientView | undefined
}

function OldFile({ plan, file: { path, entries }, client }: FileProps) {
  const [removal, setRemoval] = useState<Removal>()
  const [connecting, setConnecting] = useState(false)
  const { run, pending, failure } = useAction()
  const unwired = client?.state === 'not_connected' || client?.state === 'lost'
  const title = client?.name ?? folderName(path)

  async function toggle() {
    if (removal) await request('imports.undo', { id: removal.id })
    setRemoval(removal ? undefined : await request('imports.takeOut', { plan, path }))
  }

  return (
    <div className="server-row stack-tight" role="group" aria-label={title}>
      <div className="row wrap">
        <span className="row-title">
          <OutsideText text={title} />
        </span>
        <span className="grow row small">{client && <ClientStatus client={client} />}</span>
        {unwired && (
          <Button size="small" variant="primary" onClick={() => setConnecting(true)}>
            Connect…
          </Button>
        )}
        <Button size="small" pending={pending} onClick={() => run(toggle)}>
          {removal ? 'Undo' : `Take out ${count(entries.length, 'entry', 'entries')}`}
        </Button>
      </div>
      <p className="muted small" aria-live="polite">
        <OutsideText
          text={
            removal ? `Took ${removal.entries.join(', ')} out of ${path}` : `${path} still holds ${entries.join(', ')}`
          }
        />
        {removal && unwired && '. Connect it, or it has no way to reach them.'}
      </p>
      {removal && <UndoIsUnconfined />}
      <FailureNotice failure={failure} />
      {connecting && client && <ConnectClient client={client} onClose={() => setConnecting(false)} />}
    </div>
  )
}

export function ImportDone({ plan, imported, onClose }: { plan: string; imported: Imported; onClose: () => void }) {
  const { data: clients = [] } = useClients()
  const added = imported.connections.filter((connection) => connection.added)
  const notWorking = useAppState(({ connections }) =>
    connections
      .filter(({ id, health }) => health.remedy && health.status !== 'starting' && added.some((each) => each.id === id))
      .map(({ name }) => name),
  )
  return (
    <Dialog
      wide
      title={added.length > 0 ? `Imported ${count(added.length, 'server')}` : 'Nothing new was imported'}
      onClose={onClose}
      footer={<DoneButton onClick={onClose} />}
    >
      {added.length > 0 && (
        <Notice tone="ok">
          <OutsideText text={added.map(({ name }) => name).join(', ')} />
        </Notice>
      )}
      {notWorking.length > 0 && (
        <Notice tone="warning" title="These need you, under Connections">
          <OutsideText text={notWorking.join(', ')} />
        </Notice>
      )}
      <SkippedList skipped={imported.skipped} open />
      {imported.files.length > 0 && (
        <Section
          title="Finish the move"
          description="Until the old entries are out, their keys stay in plain text, and agents reach those servers without Patchbay. A sealed backup lets you undo it."
        >
          <div className="card divided">
            {imported.files.map((file) => (
              <OldFile key={file.path} plan={plan} file={file} client={clients.find(({ id }) => id === file.client)} />
            ))}
          </div>
        </Section>
      )}
    </Dialog>
  )
}
