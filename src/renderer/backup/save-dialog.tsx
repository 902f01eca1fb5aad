// Asks where a backup goes, and for a passphrase if it is to hold secrets.
import { useRef, useState } from 'react'
import { Failure } from '#shared/errors.ts'
import { request } from '../state.ts'
import { confirm } from '../ui/confirm.tsx'
import { Checkbox, Field, Input } from '../ui/field.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { toast } from '../ui/toast.tsx'
import { FileDialog } from './file-dialog.tsx'

function confirmReplacing(path: string): Promise<boolean> {
  const description = (
    <>
      There is already a file at <OutsideText text={path} />. What it holds will be lost.
    </>
  )
  return confirm({ title: 'Replace this file?', description, action: 'Replace', danger: true })
}

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const [path, setPath] = useState('')
  const [withSecrets, setWithSecrets] = useState(false)
  const [passphrase, setPassphrase] = useState('')
  const [again, setAgain] = useState('')
  /** The system's dialog has asked about this file already. */
  const picked = useRef<string>(null)
  const pick = async () => {
    const answer = await request('app.pickSaveFile', {
      suggestedName: `patchbay-${new Date().toISOString().slice(0, 10)}.json`,
    })
    picked.current = answer.path ?? picked.current
    return answer
  }
  const save = async (chosen: string) => {
    if (withSecrets && again !== passphrase) throw new Failure('invalid', '', { fields: { again: 'The two differ.' } })
    const place = { path: chosen, passphrase: withSecrets ? passphrase : undefined }
    try {
      await request('backup.save', { ...place, replace: chosen === picked.current })
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'conflict')) throw error
      if (!(await confirmReplacing(chosen))) return
      await request('backup.save', { ...place, replace: true })
    }
    toast(withSecrets ? 'The backup is saved, with its secrets sealed.' : 'The backup is saved, without secrets.')
    onClose()
  }
  return (
    <FileDialog
      title="Back up"
      description="Browser sign-ins, the files of bundles and the trace are never in a backup."
      action="Save backup"
      path={path}
      onPath={setPath}
      pick={pick}
      onSubmit={save}
      onClose={onClose}
    >
      {(errors) => (
        <>
          <Checkbox checked={withSecrets} onChange={setWithSecrets}>
            Include tokens and other secrets, under a passphrase
          </Checkbox>
          {withSecrets && (
            <>
              <Field
                label="Passphrase"
                hint="Nobody can recover it. Without it, the backup cannot be read."
                error={errors.passphrase}
              >
                <Input type="password" value={passphrase} onChange={setPassphrase} />
              </Field>
              <Field label="Type it again" error={errors.again}>
                <Input type="password" value={again} onChange={setAgain} />
              </Field>
            </>
          )}
        </>
      )}
    </FileDialog>
  )
}
