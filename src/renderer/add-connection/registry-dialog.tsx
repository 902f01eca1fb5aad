// Adds an entry of the registry, with a form made from its inputs.
import { ExternalLink } from 'lucide-react'
import { useState } from 'react'
import { suggestsPrivate } from '#shared/flow.ts'
import { draftOf, type RegistryEntry, type RegistryField, unfinishedDraftOf } from '#shared/registry.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { useSandboxChoice } from '../connections/sandbox/sandbox-choice.tsx'
import { useMarks } from '../connections/use-marks.ts'
import { send } from '../requests.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox, Field, Input, Select, TextArea } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'
import { ValueMarks } from '../ui/value-marks.tsx'
import { AddDialog } from './add-dialog.tsx'
import { addConnection } from './add.ts'

interface ControlProps {
  field: RegistryField
  value: string
  onChange: (value: string) => void
}

function Control({ field, ...control }: ControlProps) {
  if (field.choices.length > 0) {
    const choices = field.choices.map((choice) => ({ value: choice, label: spellOut(choice) }))
    return <Select options={[{ value: '', label: field.required ? 'Choose…' : 'Not set' }, ...choices]} {...control} />
  }
  if (field.repeated) return <TextArea mono rows={2} placeholder="One on each line" {...control} />
  if (field.mayStandAlone) {
    const isAlone = control.value === 'true'
    return (
      <>
        <Input mono disabled={isAlone} {...control} value={isAlone ? '' : control.value} />
        <Checkbox checked={isAlone} onChange={(on) => control.onChange(on ? 'true' : '')}>
          Give <OutsideText text={field.label} /> alone, with no value
        </Checkbox>
      </>
    )
  }
  return <Input mono type={field.secret ? 'password' : 'text'} placeholder={spellOut(field.placeholder)} {...control} />
}

export function RegistryDialog({ entry, onClose }: { entry: RegistryEntry; onClose: () => void }) {
  const [way, setWay] = useState('0')
  /** Kept for each way to run the server, so that switching between them loses nothing that was typed. */
  const [typed, setTyped] = useState<Record<string, string>>({})
  const option = entry.options[Number(way)]
  const values = option?.fields.map(({ initial }, index) => typed[`${way}.${index}`] ?? initial) ?? []
  const unfinished = option && unfinishedDraftOf('', option, values)
  const { marks, word, say } = useMarks(unfinished)
  // Only what the person typed gives a folder. The entry's own text could name any.
  const words = values.flatMap((value, index) => {
    const field = option?.fields[index]
    return field?.secret || value === field?.initial ? [] : value.split('\n')
  })
  const { choice, sandboxToSave } = useSandboxChoice(unfinished?.transport, { startsOn: true, words })
  if (!option) return null
  const ways = entry.options.map(({ label }, index) => ({ value: String(index), label: spellOut(label) }))
  const { link } = entry
  return (
    <AddDialog
      title={
        <>
          Add <OutsideText text={entry.title} />
        </>
      }
      description={<OutsideText text={`${entry.name} · ${entry.version}`} />}
      suggestedName={entry.title}
      suggestedPrivate={unfinished !== undefined && suggestsPrivate(unfinished.transport)}
      shows={(field) => /^\d+$/.test(field)}
      onAdd={async (chosen) =>
        addConnection({
          ...draftOf(chosen.name, option, values),
          ...chosen,
          marks: word,
          sandbox: await sandboxToSave(),
        })
      }
      onClose={onClose}
    >
      {(errors) => (
        <>
          {entry.deprecated && <Notice tone="warning">Its publisher has marked it as deprecated.</Notice>}
          {ways.length > 1 ? (
            <Field label="Run it as">
              <Select options={ways} value={way} onChange={setWay} />
            </Field>
          ) : (
            <p className="code-block">
              <OutsideText text={option.label} />
            </p>
          )}
          {option.fields.map((field, index) => (
            <Field
              key={`${way}.${index}`}
              label={
                <>
                  <OutsideText text={field.label} />
                  {!field.required && <span className="muted"> (optional)</span>}
                </>
              }
              hint={field.description && <LongText text={field.description} lines={3} />}
              error={errors[index]}
            >
              <Control
                field={field}
                value={values[index] ?? ''}
                onChange={(value) => setTyped((old) => ({ ...old, [`${way}.${index}`]: value }))}
              />
            </Field>
          ))}
          {marks.length > 0 && (
            <details className="disclosure">
              <summary>Which values are secret</summary>
              <ValueMarks marks={marks} onChange={say} />
            </details>
          )}
          {choice}
          {link && (
            <div>
              <Button
                size="small"
                icon={ExternalLink}
                title={spellOut(link)}
                onClick={() => send('app.openLink', { url: link })}
              >
                Read about it at {URL.parse(link)?.host}
              </Button>
            </div>
          )}
        </>
      )}
    </AddDialog>
  )
}
