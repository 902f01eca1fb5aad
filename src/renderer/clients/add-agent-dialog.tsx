// Adds an agent that has no config file here: its name, whether it only reads, and then its token, shown once.
import { type ReactNode, useId, useState } from 'react'
import type { RemoteDraft } from '#shared/remote.ts'
import { useAction } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Checkbox, Field, Input } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { DoneButton } from './done-button.tsx'

interface Props {
  title: string
  description: string
  remote?: RemoteDraft
  aboveName?: ReactNode
  /** More fields, and the names of the errors that they show themselves. */
  more?: { errors: string[]; fields: (errors: Record<string, string | undefined>) => ReactNode }
  whenAdded: { description?: string; content: (id: string, token: string) => ReactNode }
  onBack: () => void
  onClose: () => void
}

export function AddAgentDialog({ title, description, remote, aboveName, more, whenAdded, onBack, onClose }: Props) {
  const form = useId()
  const [name, setName] = useState('')
  const [readOnly, setReadOnly] = useState(false)
  const [added, setAdded] = useState<{ id: string; token: string }>()
  const { run, pending, failure } = useAction()

  if (added) {
    return (
      <Dialog
        key="added"
        wide
        title={`Connect ${name}`}
        description={whenAdded.description}
        onClose={onClose}
        footer={<DoneButton onClick={onClose} />}
      >
        {whenAdded.content(added.id, added.token)}
      </Dialog>
    )
  }
  const errors = failure?.fields ?? {}
  return (
    <Dialog
      title={title}
      description={description}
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
        {aboveName}
        <Field label="Name" error={errors.name}>
          <Input autoFocus value={name} onChange={setName} />
        </Field>
        {more?.fields(errors)}
        <Checkbox checked={readOnly} onChange={setReadOnly}>
          Read-only: it can use only tools marked as reads
        </Checkbox>
        {!['name', ...(more?.errors ?? [])].some((field) => errors[field]) && <FailureNotice failure={failure} />}
      </Form>
    </Dialog>
  )
}
