// Adds an agent that runs over SSH, in a container or in WSL, and shows once what connects it.
import { useId, useState } from 'react'
import type { Remote, RemoteDraft } from '#shared/remote.ts'
import { DoneButton } from '../clients/done-button.tsx'
import { FolderInput } from '../connections/transport-fields.tsx'
import { useAction } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Checkbox, Field, Input, Segments } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { RemoteWays } from './remote-ways.tsx'

const KINDS = [
  { value: 'ssh', label: 'Over SSH' },
  { value: 'container', label: 'In a container' },
  { value: 'wsl', label: 'In WSL' },
] as const

export function RemoteAgent({ onBack, onClose }: { onBack: () => void; onClose: () => void }) {
  const form = useId()
  const [kind, setKind] = useState<Remote['kind']>('ssh')
  const [name, setName] = useState('')
  const [host, setHost] = useState('')
  const [folder, setFolder] = useState('')
  const [readOnly, setReadOnly] = useState(false)
  const [added, setAdded] = useState<{ id: string; token: string }>()
  const { run, pending, failure } = useAction()

  if (added) {
    return (
      <Dialog key="added" wide title={`Connect ${name}`} onClose={onClose} footer={<DoneButton onClick={onClose} />}>
        <RemoteWays agent={added.id} token={added.token} />
      </Dialog>
    )
  }
  const project = folder.trim() || undefined
  const remote: RemoteDraft = kind === 'ssh' ? { kind, host: host.trim(), project } : { kind, project }
  const { name: nameError, 'remote.host': hostError, path: projectError } = failure?.fields ?? {}
  return (
    <Dialog
      title="Add a remote agent"
      description="It gets a token. Your keys stay on this computer, and nothing is opened to the network."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onBack}>Back</Button>
          <Button variant="primary" type="submit" form={form} pending={pending}>
            Add agent
          </Button>
        </>
      }
    >
      <Form
        id={form}
        refusal={failure}
        onSubmit={() => run(async () => setAdded(await request('agents.add', { name, readOnly, remote })))}
      >
        <div className="row">
          <Segments label="Where it runs" options={KINDS} value={kind} onChange={setKind} />
        </div>
        <Field label="Name" error={nameError}>
          <Input autoFocus value={name} onChange={setName} />
        </Field>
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
        <Checkbox checked={readOnly} onChange={setReadOnly}>
          Read-only: it can use only tools marked as reads
        </Checkbox>
        {!(nameError ?? hostError ?? projectError) && <FailureNotice failure={failure} />}
      </Form>
    </Dialog>
  )
}
