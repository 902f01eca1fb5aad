// The tick that confines a new connection, with what its sandbox will reach.
import { useState } from 'react'
import type { ConnectionDraftInput } from '#shared/connection-draft.ts'
import {
  isContainerEngine,
  NEW_SANDBOX,
  NO_CONTAINERS,
  type Sandbox,
  type SandboxEdit,
  withEdit,
} from '#shared/sandbox.ts'
import { useRequest } from '../../requests.ts'
import { request } from '../../state.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/field.tsx'
import { OutsideText } from '../../ui/outside-text.tsx'
import { agreedEdit } from './agreed-edit.tsx'
import { SandboxEditor } from './sandbox-editor.tsx'
import { SANDBOX_MEANS, SandboxProblem, SandboxSummary } from './sandbox-summary.tsx'

interface ChoiceProps {
  checked: boolean
  onChange: (checked: boolean) => void
  sandbox?: Sandbox
  error?: string
  /** With this, the folders and the network can be changed here. */
  onEdit?: (edit: SandboxEdit) => Promise<void>
}

export function SandboxChoice({ sandbox, onEdit, error, ...control }: ChoiceProps) {
  return (
    <div className="stack-tight">
      <Checkbox {...control} aria-invalid={error ? true : undefined}>
        Run in a sandbox. <span className="muted">{SANDBOX_MEANS}</span>
      </Checkbox>
      {error && (
        <p role="alert" className="field-error small">
          <OutsideText text={error} />
        </p>
      )}
      {control.checked && (
        <div className="sandbox-choice stack-tight">
          <SandboxProblem otherwise={<Button onClick={() => control.onChange(false)}>Do without</Button>} />
          {sandbox && <SandboxSummary sandbox={sandbox} />}
          {sandbox && onEdit && (
            <details className="disclosure">
              <summary>Change its folders and network</summary>
              <div className="stack">
                <SandboxEditor sandbox={sandbox} onEdit={onEdit} />
              </div>
            </details>
          )}
        </div>
      )}
    </div>
  )
}

/**
 * The choice for a form, and the sandbox to save with its draft. That follows the folders that the draft names, or
 * with `words` those that they name, and the person's own changes go on top.
 */
export function useSandboxChoice(
  transport: ConnectionDraftInput['transport'] | undefined,
  { startsOn, words }: { startsOn: boolean; words?: string[] },
) {
  const [isOn, setOn] = useState(startsOn)
  const [edits, setEdits] = useState<SandboxEdit[]>([])
  const [offer, setOffer] = useState(NEW_SANDBOX)
  const local = transport?.kind === 'stdio' ? transport : undefined
  const isContainer = local !== undefined && isContainerEngine(local.command)
  const asked = local && isOn && !isContainer ? { transport: local, words } : null
  const { data } = useRequest('sandbox.offer', asked)
  // The last offer stays on screen while the next one is on its way.
  if (data && data !== offer) setOffer(data)
  const onEdit = async (given: SandboxEdit) => {
    const edit = await agreedEdit(given)
    setEdits((earlier) => [...earlier, edit])
  }
  return {
    choice: isContainer ? (
      <p className="muted small">{NO_CONTAINERS}</p>
    ) : (
      local && <SandboxChoice checked={isOn} onChange={setOn} sandbox={edits.reduce(withEdit, offer)} onEdit={onEdit} />
    ),
    sandboxToSave: async () =>
      asked ? edits.reduce(withEdit, (await request('sandbox.offer', asked)) ?? NEW_SANDBOX) : undefined,
  }
}
