// Offers the clients that Patchbay can wire, those on this computer first, and a way in for any other agent.
import { Plus, Server } from 'lucide-react'
import { useState } from 'react'
import type { ClientId } from '#shared/agent.ts'
import type { ClientView } from '#shared/contract/clients.ts'
import { RemoteAgent } from '../agents/remote-agent.tsx'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { Section } from '../ui/page.tsx'
import { count } from '../wording.ts'
import { ClientIcon } from './client-icon.tsx'
import { ClientStatus, useClients } from './client-status.tsx'
import { ConnectClient } from './connect-client.tsx'
import { useFound } from './found-servers.tsx'
import { OtherAgent } from './other-agent.tsx'
import './clients.css'

function Choices({
  title,
  clients,
  onChoose,
}: {
  title: string
  clients: ClientView[]
  onChoose: (id: ClientId) => void
}) {
  const found = useFound()
  if (clients.length === 0) return null
  const toMove = (id: ClientId) => found.find(({ client }) => client === id)?.servers ?? 0
  return (
    <Section title={title}>
      <div className="client-grid">
        {clients.map((client) => (
          <button key={client.id} type="button" className="card row client-choice" onClick={() => onChoose(client.id)}>
            <ClientIcon client={client.id} />
            <span className="grow">
              <span className="row-title">{client.name}</span>
              {client.installed && (
                <span className="small">
                  <ClientStatus client={client} />
                </span>
              )}
              {toMove(client.id) > 0 && (
                <span className="muted small">{count(toMove(client.id), 'server')} to move in</span>
              )}
            </span>
          </button>
        ))}
      </div>
    </Section>
  )
}

function Chooser({ onClose }: { onClose: () => void }) {
  const { data: clients = [], failure, reload } = useClients()
  const [chosen, setChosen] = useState<ClientId | 'other' | 'remote'>()
  const steps = { onClose, onBack: () => setChosen(undefined) }
  const client = clients.find(({ id }) => id === chosen)
  if (client) return <ConnectClient client={client} {...steps} />
  if (chosen === 'other') return <OtherAgent {...steps} />
  if (chosen === 'remote') return <RemoteAgent {...steps} />
  return (
    <Dialog
      wide
      title="Connect an agent"
      description="Each agent gets one entry in its own settings, and through it only what you switch on."
      onClose={onClose}
      footer={
        <>
          <Button icon={Server} onClick={() => setChosen('remote')}>
            SSH, container or WSL…
          </Button>
          <Button icon={Plus} onClick={() => setChosen('other')}>
            Another agent…
          </Button>
        </>
      }
    >
      <FailureNotice failure={failure} onRetry={reload} />
      <Choices title="On this computer" clients={clients.filter(({ installed }) => installed)} onChoose={setChosen} />
      <Choices title="Not found here" clients={clients.filter(({ installed }) => !installed)} onChoose={setChosen} />
    </Dialog>
  )
}

export function ConnectAgentDialog({ open, onClose }: { open: boolean; onClose: () => void }) {
  return open && <Chooser onClose={onClose} />
}
