// A bundle's settings as form fields.
import { Plus, X } from 'lucide-react'
import type { BundleField, BundleValues } from '#shared/bundle.ts'
import type { FailureReport } from '#shared/errors.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { toastFailure } from '../requests.ts'
import { request } from '../state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Checkbox, Field, Input } from '../ui/field.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'

/** Only what the person changed is sent, and each tick as it is shown. */
export function valuesToSend(fields: BundleField[], typed: BundleValues): BundleValues {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const changed = typedFor(field, typed)
      if (changed) return [[field.key, changed.filter((value) => value !== '')]]
      return field.type === 'boolean' && !field.inVault && field.values.length === 0 ? [[field.key, ['false']]] : []
    }),
  )
}

/** The bundle chooses its keys, and one may be called `constructor`. */
function typedFor({ key }: BundleField, typed: BundleValues): string[] | undefined {
  return Object.hasOwn(typed, key) ? typed[key] : undefined
}

/** The folders and files that the settings name, which the sandbox is given. */
export function chosenPaths(fields: BundleField[], typed: BundleValues): string[] {
  const paths = fields
    .filter(({ type }) => type === 'directory' || type === 'file')
    .flatMap((field) => typedFor(field, typed) ?? field.values)
  return [...new Set(paths)].filter((path) => path.trim() !== '')
}

/** Whether the fields show all of this refusal themselves. */
export function isAtFields(failure: FailureReport | undefined, fields: BundleField[], ...others: string[]): boolean {
  const shown = [...fields.map(({ key }) => `values.${key}`), ...others]
  const refused = Object.keys(failure?.fields ?? {})
  return refused.length > 0 && refused.every((field) => shown.includes(field))
}

function rangeOf({ min, max }: BundleField): string | undefined {
  if (min === undefined) return max === undefined ? undefined : `At most ${max}`
  return max === undefined ? `At least ${min}` : `From ${min} to ${max}`
}

interface SettingProps {
  field: BundleField
  /** Undefined while the person has changed nothing. */
  typed: string[] | undefined
  error: string | undefined
  onChange: (values: string[] | undefined) => void
}

function Inputs({ field, typed, onChange }: SettingProps) {
  const { type, multiple, sensitive, inVault } = field
  const title = spellOut(field.title)
  const values = typed ?? field.values
  const rows = values.length > 0 ? values : ['']
  const isPath = type === 'directory' || type === 'file'
  const isKept = inVault && !typed
  // Emptying the input goes back to the saved secret. Only Clear removes that.
  const change = (next: string[]) => onChange(inVault && next.length === 1 && next[0] === '' ? undefined : next)
  const pick = (kind: 'directory' | 'file', index: number) =>
    request('app.pickPaths', { kind, multiple }).then(
      ({ paths }) => paths.length > 0 && change(rows.toSpliced(index, 1, ...paths)),
      toastFailure,
    )
  return (
    <>
      {rows.map((value, index) => (
        <div key={index} className="row">
          <Input
            // The field's label belongs to the first input.
            {...(index > 0 && { id: undefined, 'aria-label': `${title} ${index + 1}` })}
            autoFocus={index > 0 && value === ''}
            mono={isPath || sensitive}
            type={sensitive ? 'password' : 'text'}
            inputMode={type === 'number' ? 'decimal' : undefined}
            aria-required={field.required}
            placeholder={isKept ? 'Saved in the vault' : rangeOf(field)}
            value={value}
            onChange={(next) => change(rows.with(index, next))}
          />
          {isPath && (
            <Button aria-label={`Choose ${title}`} onClick={() => void pick(type, index)}>
              Choose…
            </Button>
          )}
          {inVault && !field.required && values.length === 0 && (
            <Button
              aria-label={`${isKept ? 'Clear' : 'Keep'} ${title}`}
              onClick={() => onChange(isKept ? [] : undefined)}
            >
              {isKept ? 'Clear' : 'Keep'}
            </Button>
          )}
          {rows.length > 1 && (
            <IconButton
              icon={X}
              label={`Remove ${title} ${index + 1}`}
              onClick={() => change(rows.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      {multiple && (
        <div>
          <Button
            size="small"
            variant="ghost"
            icon={Plus}
            aria-label={`Add another to ${title}`}
            onClick={() => onChange([...rows, ''])}
          >
            Add another
          </Button>
        </div>
      )}
    </>
  )
}

function Setting(props: SettingProps) {
  const { field, typed, error, onChange } = props
  const title = <OutsideText text={field.title} />
  const description = field.description && <LongText text={field.description} lines={3} />
  if (field.type === 'boolean') {
    return (
      <div className="field">
        <Checkbox
          aria-invalid={error ? true : undefined}
          checked={(typed ?? field.values)[0] === 'true'}
          onChange={(on) => onChange([String(on)])}
        >
          {title}
        </Checkbox>
        {description && <div className="muted small">{description}</div>}
        {error && (
          <p role="alert" className="field-error small">
            {error}
          </p>
        )}
      </div>
    )
  }
  return (
    <Field
      label={
        <>
          {title}
          {!field.required && <span className="muted optional"> (optional)</span>}
          {field.sensitive && <span className="muted optional"> · kept in the vault</span>}
        </>
      }
      hint={description}
      error={error && spellOut(error)}
    >
      <Inputs {...props} />
    </Field>
  )
}

interface SettingFieldsProps {
  fields: BundleField[]
  typed: BundleValues
  failure: FailureReport | undefined
  onChange: (typed: BundleValues) => void
}

export function SettingFields({ fields, typed, failure, onChange }: SettingFieldsProps) {
  return fields.map((field) => (
    <Setting
      key={field.key}
      field={field}
      typed={typedFor(field, typed)}
      error={failure?.fields[`values.${field.key}`]}
      onChange={(values) => {
        const { [field.key]: _old, ...others } = typed
        onChange(values ? { ...others, [field.key]: values } : others)
      }}
    />
  ))
}
