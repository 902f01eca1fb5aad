// The entries that were taken out of agents' files after an import, each with its Undo.
import { useState } from 'react'
import type { NameInUse, Removal } from '#shared/contract/clients.ts'
import { reportOf } from '#shared/errors.ts'
import { send, toastFailure, useAction, useRequest } from '../requests.ts'
import { request, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { TimeAgo } from '../ui/time-ago.tsx'

async function forget({ id }: Removal): Promise<void> {
  const description = 'Its sealed backup is deleted, and the entries can no longer be put back.'
  if (await confirm({ title: 'Give up this Undo?', description, action: 'Delete backup', danger: true })) {
    send('imports.forget', { id })
  }
}

function NameInUseDialog({ id, cause, onClose }: { id: string; cause: string; onClose: () => void }) {
  const { run, pending, failure } = useAction()
  const undo = (inUse: NameInUse) => run(() => request('imports.undo', { id, inUse }).then(onClose))
  return (
    <Dialog
      title="That name is in use again"
      description={<OutsideText text={cause} />}
      onClose={onClose}
      footer={
        <>
          <Button autoFocus onClick={onClose}>
            Cancel
          </Button>
          <Button aria-disabled={pending} onClick={() => undo('replace')}>
            Replace it
          </Button>
          <Button variant="primary" aria-disabled={pending} onClick={() => undo('keep-both')}>
            Keep both
          </Button>
        </>
      }
    >
      <p>
        If you keep both, the old entry comes back with a number after its name. If you replace it, the entry that is
        there now is lost. The backup stays until you choose.
      </p>
      <FailureNotice failure={failure} />
    </Dialog>
  )
}

function UndoButton({ id }: { id: string }) {
  const [conflict, setConflict] = useState<string>()
  const { run, pending } = useAction()
  function refused(error: unknown) {
    const { code, message } = reportOf(error)
    if (code === 'conflict') setConflict(message)
    else toastFailure(error)
  }
  return (
    <>
      <Button size="small" pending={pending} onClick={() => run(() => request('imports.undo', { id }).catch(refused))}>
        Undo
      </Button>
      {conflict && <NameInUseDialog id={id} cause={conflict} onClose={() => setConflict(undefined)} />}
    </>
  )
}

export function UndoIsUnconfined() {
  const isAnyConfined = useAppState(({ connections }) => connections.some(({ sandbox }) => sandbox))
  return isAnyConfined && <p className="muted small">After Undo, the agent starts these by itself, with no sandbox.</p>
}

/** Without `paths`, those of every file. */
export function Removals({ paths }: { paths?: string[] }) {
  const { data = [] } = useRequest('imports.removals', undefined, { stale: 'clients' })
  const removals = data.filter(({ path }) => paths?.includes(path) ?? true)
  if (removals.length === 0) return null
  return (
    <div className="card divided">
      {removals.map((removal) => (
        <div key={removal.id} className="list-row">
          <div className="grow">
            Took out <OutsideText text={removal.entries.join(', ')} />
            <div className="muted small">
              <OutsideText text={removal.path} /> · <TimeAgo time={removal.at} />
            </div>
            <UndoIsUnconfined />
          </div>
          <Button size="small" variant="ghost" onClick={() => void forget(removal)}>
            Delete backup…
          </Button>
          <UndoButton id={removal.id} />
        </div>
      ))}
    </div>
  )
}
