// The folders and the network of a sandbox, to change one step at a time.
import './sandbox.css'
import { X } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { type Sandbox, type SandboxEdit, withWorkingFolder } from '#shared/sandbox.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { toastFailure, useAction } from '../../requests.ts'
import { request } from '../../state.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Field, Input, Segments, Select } from '../../ui/field.tsx'
import { OutsideText } from '../../ui/outside-text.tsx'
import { Section } from '../../ui/page.tsx'

const RIGHTS = [
  { value: 'read', label: 'Read only' },
  { value: 'write', label: 'Read and write' },
] as const

const NETWORKS = [
  { value: 'none', label: 'None' },
  { value: 'hosts', label: 'Accepted hosts' },
  { value: 'any', label: 'Any' },
] as const

const NETWORK_MEANS = {
  none: 'It reaches no host, and asks about none.',
  hosts: 'A new host asks you first, one on this computer too.',
  any: 'It can send whatever it reads to any host, on this computer too, without asking.',
}

interface EditorProps {
  sandbox: Sandbox
  workingFolder?: string
  /** Each of its servers works for one project or run. */
  hasProject?: boolean
  onEdit: (edit: SandboxEdit) => Promise<void>
}

interface ListProps {
  noun: 'folder' | 'host'
  placeholder: string
  entries: string[]
  /** One that is there by itself, and so cannot be removed. */
  fixed?: string
  /** Beside an entry. */
  controls?: (entry: string) => ReactNode
  pick?: () => Promise<string | null>
  onAdd: (typed: string) => Promise<void>
  onRemove: (entry: string) => Promise<void>
}

function EntryList({ noun, placeholder, entries, fixed, controls, pick, onAdd, onRemove }: ListProps) {
  const [typed, setTyped] = useState('')
  const input = useRef<HTMLInputElement>(null)
  const { run, failure } = useAction()
  const add = () => run(() => onAdd(typed).then(() => setTyped((now) => (now === typed ? '' : now))))
  const choose = async () => {
    const picked = await pick?.()
    if (picked) await onAdd(picked)
  }
  const remove = (entry: string) => {
    // The button goes with its row, which would send the focus back to the top of the window.
    input.current?.focus()
    onRemove(entry).catch(toastFailure)
  }
  return (
    <div className="card divided">
      {entries.map((entry) => (
        <div key={entry} className="list-row sandbox-entry">
          <span className="grow mono">
            <OutsideText text={entry} />
          </span>
          {entry === fixed && <span className="muted small">Working folder</span>}
          {controls?.(entry)}
          <IconButton
            disabled={entry === fixed}
            icon={X}
            label={`Remove ${spellOut(entry)}`}
            onClick={() => remove(entry)}
          />
        </div>
      ))}
      <div className="sandbox-add">
        <Field hideLabel label={`A ${noun} to add`} error={failure?.message}>
          <div className="row">
            <Input
              mono
              ref={input}
              placeholder={placeholder}
              value={typed}
              onChange={setTyped}
              onKeyDown={(event) => {
                if (event.key !== 'Enter') return
                // It may stand inside a form, which this key would otherwise send.
                event.preventDefault()
                add()
              }}
            />
            <Button onClick={add}>Add {noun}</Button>
            {pick && <Button onClick={() => run(choose)}>Choose…</Button>}
          </div>
        </Field>
      </div>
    </div>
  )
}

export function SandboxEditor({ sandbox, onEdit, hasProject, workingFolder }: EditorProps) {
  const { read, write, network, hosts } = withWorkingFolder(sandbox, workingFolder)
  const edit = (step: SandboxEdit) => void onEdit(step).catch(toastFailure)
  const always = `the system’s programs, its own code${hasProject ? ', the project that it works in' : ''} and a private home`
  return (
    <>
      <Section title="Folders" description={`It sees these, besides ${always}.`}>
        <EntryList
          noun="folder"
          placeholder="~/Documents/notes"
          entries={[...read, ...write].toSorted()}
          fixed={workingFolder}
          controls={(target) => (
            <Select
              className="sandbox-right"
              aria-label={`Access to ${spellOut(target)}`}
              options={RIGHTS}
              value={write.includes(target) ? 'write' : 'read'}
              onChange={(kind) => edit({ kind, target })}
            />
          )}
          pick={async () => (await request('app.pickFolder')).path}
          onAdd={(target) => onEdit({ kind: 'read', target })}
          onRemove={(target) => onEdit({ kind: 'remove-path', target })}
        />
      </Section>
      <Section
        title="Network"
        description={NETWORK_MEANS[network]}
        actions={
          <Segments
            label="Network"
            options={NETWORKS}
            value={network}
            onChange={(chosen) => edit({ kind: 'network', network: chosen })}
          />
        }
      >
        {network === 'hosts' && (
          <EntryList
            noun="host"
            placeholder="api.example.com or localhost:5173"
            entries={hosts}
            onAdd={(target) => onEdit({ kind: 'host', target })}
            onRemove={(target) => onEdit({ kind: 'remove-host', target })}
          />
        )}
      </Section>
    </>
  )
}
