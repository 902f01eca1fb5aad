// The fields of the connection form that differ between a remote service, a local command and a folder.
import type { ReactNode } from 'react'
import type { ValueMark } from '#shared/connection-draft.ts'
import { MASK } from '#shared/trace.ts'
import { toastFailure } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox, Field, Input, Select, TextArea } from '../ui/field.tsx'
import { ValueMarks } from '../ui/value-marks.tsx'
import { CertificateFields, ExceptionsLeftBehind, SignInExceptionFields } from './exception-fields.tsx'
import type { FormValues } from './form-values.ts'
import { NamedValues } from './named-values.tsx'

export interface FieldsProps {
  values: FormValues
  change: (values: Partial<FormValues>) => void
  /** The refusal of the field at this path under `transport`, or of a part of it. */
  errorAt: (path: string) => string | undefined
  saved: { names: string[]; clientSecret: boolean }
  marks: ValueMark[]
  say: (id: string, secret: boolean) => void
}

const AUTH = [
  { value: 'detect', label: 'Detect' },
  { value: 'oauth', label: 'Sign in with the browser' },
  { value: 'none', label: 'A token in a header, or none' },
  { value: 'command', label: 'A command that prints a token' },
] as const

const AUTH_HINTS = {
  detect: 'Patchbay offers a sign-in if the service asks for one, unless a header carries a secret.',
  oauth: 'The service’s own page opens in your browser. Patchbay never sees your password.',
  none: 'Most services want a header named Authorization, with “Bearer” and the token as its value.',
  command: 'Patchbay runs it when it needs a token, and again when the token is refused.',
}

const REDIRECT_HOSTS = [
  { value: '127.0.0.1', label: '127.0.0.1' },
  { value: 'localhost', label: 'localhost' },
] as const

const SHARING = [
  { value: 'shared', label: 'One for all agents' },
  { value: 'project', label: 'One for each project, started in its folder' },
  { value: 'run', label: 'One for each run of an agent' },
] as const

function Advanced({ values, change, children }: FieldsProps & { children: ReactNode }) {
  return (
    <details className="disclosure">
      <summary>Advanced</summary>
      <div className="stack">
        {children}
        <Field
          label="Instances"
          hint="Separate ones suit a server that keeps state, such as a browser. In a sandbox, each is given its project."
        >
          <Select options={SHARING} value={values.sharing} onChange={(sharing) => change({ sharing })} />
        </Field>
        {values.kind === 'stdio' && values.sharing === 'run' && (
          <Checkbox checked={values.followsAgent ?? false} onChange={(followsAgent) => change({ followsAgent })}>
            Start it in the folder where the agent would have started it
          </Checkbox>
        )}
      </div>
    </details>
  )
}

/** Variables and headers have their choice in their own rows. */
function SecretParts({ values, marks, say, title }: FieldsProps & { title: string }) {
  const parts = marks.filter(({ id }) => !id.startsWith('value:'))
  if (parts.length === 0) return null
  const secret = parts.filter((part) => part.secret).length
  return (
    <details className="disclosure">
      <summary>
        {title}: {secret || 'none'}
      </summary>
      <div className="stack">
        <ValueMarks marks={parts} onChange={say} />
        {[values.args, values.url, values.tokenCommand].some((text) => text.includes(MASK)) && (
          <p className="muted small">To make a saved secret plain, first type it in place of {MASK}.</p>
        )}
      </div>
    </details>
  )
}

function OAuthClientFields({ values, change, errorAt, saved }: FieldsProps) {
  const keepsSecret = saved.clientSecret && values.clientSecret === undefined
  return (
    <>
      <Field label="Scopes" hint="Separated by spaces. Left empty, the service decides." error={errorAt('auth.scopes')}>
        <Input mono value={values.scopes} onChange={(scopes) => change({ scopes })} />
      </Field>
      <Field
        label="Client ID"
        hint="Only for a service that makes you register an app of your own."
        error={errorAt('auth.clientId')}
      >
        <Input mono value={values.clientId} onChange={(clientId) => change({ clientId })} />
      </Field>
      <Field label="Client secret" error={errorAt('auth.clientSecret')}>
        <div className="row">
          <Input
            mono
            type="password"
            placeholder={keepsSecret ? 'Saved. Type to replace' : undefined}
            value={values.clientSecret ?? ''}
            onChange={(typed) => change({ clientSecret: typed || undefined })}
          />
          {keepsSecret && <Button onClick={() => change({ clientSecret: '' })}>Remove secret</Button>}
        </div>
      </Field>
      <Field
        label="Redirect host"
        hint="Some services accept only one of the two. An own redirect URI takes its place."
      >
        <Select
          options={REDIRECT_HOSTS}
          value={values.redirectHost}
          onChange={(redirectHost) => change({ redirectHost })}
        />
      </Field>
    </>
  )
}

export function RemoteFields(props: FieldsProps) {
  const { values, change, errorAt, saved } = props
  return (
    <>
      <Field label="Address" error={errorAt('url')}>
        <Input mono placeholder="https://mcp.example.com/mcp" value={values.url} onChange={(url) => change({ url })} />
      </Field>
      <ExceptionsLeftBehind {...props} />
      <Field label="Sign-in" hint={AUTH_HINTS[values.auth]}>
        <Select options={AUTH} value={values.auth} onChange={(auth) => change({ auth })} />
      </Field>
      {values.auth === 'command' && (
        <Field label="Token command" error={errorAt('auth.command')}>
          <Input
            mono
            placeholder="gh auth token"
            value={values.tokenCommand}
            onChange={(tokenCommand) => change({ tokenCommand })}
          />
        </Field>
      )}
      <SecretParts {...props} title="Secret parts of the address" />
      <NamedValues
        marks={props.marks}
        title="Headers"
        noun="header"
        rows={values.headers}
        saved={saved.names}
        errorAt={(index, part) => errorAt(`headers.${index}.${part}`)}
        onChange={(headers) => change({ headers })}
      />
      <Advanced {...props}>
        {values.auth === 'oauth' && <OAuthClientFields {...props} />}
        {values.auth === 'oauth' && <SignInExceptionFields {...props} />}
        {values.auth === 'detect' && (
          <p className="muted small">
            For scopes, an OAuth client of your own or an issuer, choose “Sign in with the browser” above.
          </p>
        )}
        <CertificateFields {...props} />
      </Advanced>
    </>
  )
}

export function FolderInput({ value, onChange }: { value: string; onChange: (path: string) => void }) {
  const pick = () => request('app.pickFolder').then(({ path }) => path !== null && onChange(path), toastFailure)
  return (
    <div className="row">
      <Input mono value={value} onChange={onChange} />
      <Button onClick={() => void pick()}>Choose…</Button>
    </div>
  )
}

export function LocalFields(props: FieldsProps) {
  const { values, change, errorAt, saved } = props
  // People paste a whole command line here. One that starts with a path or has quotes is left for them to split.
  const splitCommandLine = () => {
    const [command = '', ...args] = values.command.trim().split(/\s+/)
    const simple = !/[\\/]/.test(command) && !/["'\\]/.test(values.command)
    if (simple && args.length > 0 && values.args === '') change({ command, args: args.join('\n') })
  }
  return (
    <>
      <Field label="Command" error={errorAt('command')}>
        <Input
          mono
          placeholder="npx"
          value={values.command}
          onChange={(command) => change({ command })}
          onBlur={splitCommandLine}
        />
      </Field>
      <Field label="Arguments" hint="One on each line, without quotes." error={errorAt('args')}>
        <TextArea mono rows={2} value={values.args} onChange={(args) => change({ args })} />
      </Field>
      <SecretParts {...props} title="Secret arguments" />
      <NamedValues
        marks={props.marks}
        title="Environment variables"
        noun="variable"
        rows={values.env}
        saved={saved.names}
        errorAt={(index, part) => errorAt(`env.${index}.${part}`)}
        onChange={(env) => change({ env })}
      />
      <Advanced {...props}>
        <Field label="Working folder" error={errorAt('cwd')}>
          <FolderInput value={values.cwd} onChange={(cwd) => change({ cwd })} />
        </Field>
      </Advanced>
    </>
  )
}

export function FolderFields({ values, change, errorAt }: FieldsProps) {
  return (
    <Field label="Folder" hint="Agents reach the files in this folder, and no others." error={errorAt('path')}>
      <FolderInput value={values.path} onChange={(path) => change({ path })} />
    </Field>
  )
}
