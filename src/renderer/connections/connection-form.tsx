// Adds or edits a connection. The engine checks it, and each refusal shows beside its field.
import './connections.css'
import { useState } from 'react'
import { suggestsPrivate } from '#shared/flow.ts'
import { useAction } from '../requests.ts'
import { useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Field, Input, Segments } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { draftFrom, type FormValues, type Initial, valuesOf } from './form-values.ts'
import { PrivateChoice } from './private-choice.tsx'
import { useSandboxChoice } from './sandbox/sandbox-choice.tsx'
import { SaveFailure } from './save-failure.tsx'
import { saveWithConsent } from './save-with-consent.tsx'
import { type FieldsProps, FolderFields, LocalFields, RemoteFields } from './transport-fields.tsx'
import { useMarks } from './use-marks.ts'

const KINDS = [
  { value: 'http', label: 'Remote service' },
  { value: 'stdio', label: 'Local command' },
  { value: 'folder', label: 'Folder' },
] as const

const FIELDS = { http: RemoteFields, stdio: LocalFields, folder: FolderFields }

/** The errors that are shown beside a field. Any other shows above the buttons. */
const HAS_FIELD = /^(name$|transport\.(url|command|args|cwd|path|certificate|auth\.|\w+\.\d+\.(name|value)))/

interface ConnectionFormProps {
  /** Read once. With an `id` it is an edit, and without a `transport` the person chooses the kind. */
  initial?: Initial
  submitLabel?: string
  onSaved: (id: string) => void
  onCancel?: () => void
}

function useSavedSecrets(id: string | undefined): FieldsProps['saved'] {
  const connection = useAppState((state) => state.connections.find((each) => each.id === id))
  const transport = connection?.secretsLost ? undefined : connection?.transport
  const remote = transport?.kind === 'http' ? transport : undefined
  const stored = transport?.kind === 'stdio' ? transport.env : (remote?.headers ?? [])
  return {
    names: stored.filter(({ plain }) => plain === undefined).map(({ name }) => name),
    clientSecret: remote?.auth.kind === 'oauth' && remote.auth.hasClientSecret,
  }
}

export function ConnectionForm({ initial = {}, submitLabel, onSaved, onCancel }: ConnectionFormProps) {
  const [values, setValues] = useState(() => valuesOf(initial))
  const saved = useSavedSecrets(initial.id)
  const { run, pending, failure, clear } = useAction()
  const refusals = Object.entries(failure?.fields ?? {})
  const errorAt = (path: string) => refusals.find(([at]) => `${at}.`.startsWith(`transport.${path}.`))?.[1]
  const change = (changed: Partial<FormValues>) => setValues((old) => ({ ...old, ...changed }))
  const draft = draftFrom(values, initial)
  const { marks, word, say } = useMarks(draft)
  const [ticked, setTicked] = useState<boolean>()
  // A saved connection has switches of its own for these two.
  const isPrivate = initial.id ? undefined : (ticked ?? suggestsPrivate(draft.transport))
  const { choice, sandboxToSave } = useSandboxChoice(initial.id ? undefined : draft.transport, { startsOn: false })
  const save = () =>
    run(async () =>
      onSaved(await saveWithConsent({ ...draft, marks: word, private: isPrivate, sandbox: await sandboxToSave() })),
    )
  const Fields = FIELDS[values.kind]

  return (
    <Form onSubmit={save} refusal={failure}>
      {!initial.transport && (
        <Segments
          label="Kind of connection"
          options={KINDS}
          value={values.kind}
          onChange={(kind) => {
            clear()
            change({ kind })
          }}
        />
      )}
      <Field label="Name" error={failure?.fields.name}>
        <Input placeholder="Linear · work" value={values.name} onChange={(name) => change({ name })} />
      </Field>
      <Fields values={values} change={change} errorAt={errorAt} saved={saved} marks={marks} say={say} />
      {choice}
      {isPrivate !== undefined && <PrivateChoice checked={isPrivate} onChange={setTicked} />}
      {(refusals.length === 0 || refusals.some(([at]) => !HAS_FIELD.test(at))) && (
        <SaveFailure failure={failure} onRetry={save} />
      )}
      <div className="row end">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant="primary" pending={pending}>
          {submitLabel ?? (initial.id ? 'Save' : 'Add connection')}
        </Button>
      </div>
    </Form>
  )
}
