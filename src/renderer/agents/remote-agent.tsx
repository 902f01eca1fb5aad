// Adds an agent that runs over SSH, in a container or in WSL, and shows once what connects it.
import { useState } from 'react'
import type { Remote } from '#shared/remote.ts'
import { AddAgentDialog } from '../clients/add-agent-dialog.tsx'
import { FolderInput } from '../connections/transport-fields.tsx'
import { Field, Input, Segments } from '../ui/field.tsx'
import { RemoteWays } from './remote-ways.tsx'

const KINDS = [
  { value: 'ssh', label: 'Over SSH' },
  { value: 'container', label: 'In a container' },
  { value: 'wsl', label: 'In WSL' },
] as const

const waysOf = (id: string, token: string) => <RemoteWays agent={id} token={token} />

export function RemoteAgent(steps: { onBack: () => void; onClose: () => void }) {
  const [kind, setKind] = useState<Remote['kind']>('ssh')
  const [host, setHost] = useState('')
  const [folder, setFolder] = useState('')
  const project = folder.trim() || undefined

  const fields = ({ 'remote.host': hostError, path: projectError }: Record<string, string | undefined>) => (
    <>
      {kind === 'ssh' && (
        <Field label="SSH host" hint="As you give it to ssh: a name from its config, or user@host." error={hostError}>
          <Input mono value={host} onChange={setHost} />
        </Field>
      )}
      <Field
        label="Project on this computer (optional)"
        hint="Its switches then hold for this agent, and servers that start in a project start there."
        error={projectError}
      >
        <FolderInput value={folder} onChange={setFolder} />
      </Field>
    </>
  )
  return (
    <AddAgentDialog
      {...steps}
      title="Add a remote agent"
      description="It gets a token. Your keys stay on this computer, and nothing is opened to the network."
      remote={kind === 'ssh' ? { kind, host: host.trim(), project } : { kind, project }}
      aboveName={
        <div className="row">
          <Segments label="Where it runs" options={KINDS} value={kind} onChange={setKind} />
        </div>
      }
      more={{ errors: ['remote.host', 'path'], fields }}
      whenAdded={{ content: waysOf }}
    />
  )
}
