// Opens the next bundle that waits: its progress, then its refusal or its form.
import './bundles.css'
import { useEffect, useState } from 'react'
import type { OpenedBundle } from '#shared/bundle.ts'
import type { FailureReport } from '#shared/errors.ts'
import { sizeOf } from '../activity/row-cells.tsx'
import { send, settle, toastFailure, useRequest } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { count, shorten } from '../wording.ts'
import { leaveQueue, markRefused, openBundleFiles, type QueuedBundle, useBundleQueue } from './bundle-queue.ts'
import { InstallDialog } from './install-dialog.tsx'

const STEPS = { reading: 'Reading', downloading: 'Downloading', unpacking: 'Unpacking' }

function Progress({ ticket }: { ticket: string }) {
  const { data: progress } = useRequest('bundles.progress', { ticket }, { everyMs: 200 })
  const step = STEPS[progress?.step ?? 'reading']
  return (
    <div className="stack-tight">
      <progress
        className="bundle-progress"
        aria-label={step}
        {...(progress?.total && { value: progress.done, max: progress.total })}
      />
      <p className="muted small">
        {step}
        {progress?.done ? ` ${sizeOf(progress.done)}${progress.total ? ` of ${sizeOf(progress.total)}` : ''}` : '…'}
      </p>
    </div>
  )
}

function Attempt({ queued, onRetry }: { queued: QueuedBundle; onRetry: () => void }) {
  const [ticket] = useState(() => crypto.randomUUID())
  const [{ data: opened, failure }, setAnswer] = useState<{ data?: OpenedBundle; failure?: FailureReport }>({})
  const behind = useBundleQueue(({ queue }) => queue.length - 1)
  useEffect(() => {
    const leaving = new AbortController()
    const close = () => send('bundles.close', { ticket })
    void settle(request('bundles.open', { ticket, ...queued.source })).then((answer) => {
      if (leaving.signal.aborted) return
      setAnswer(answer)
      markRefused(answer.failure && queued)
    })
    window.addEventListener('pagehide', close, leaving)
    return () => {
      leaving.abort()
      close()
    }
  }, [queued, ticket])

  const onClose = () => leaveQueue(queued)
  const aside = behind > 0 && <p className="grow muted small">{count(behind, 'more bundle')} after this one</p>
  if (opened) return <InstallDialog {...{ ticket, opened, aside, onClose }} forConnection={queued.forConnection} />
  const name = <OutsideText text={shorten(queued.label, 100)} />
  return (
    <Dialog
      key={String(Boolean(failure))}
      title={failure ? <>{name} cannot be installed</> : <>Opening {name}</>}
      description={failure ? 'Nothing of it ran, and nothing was kept.' : 'Nothing of it runs before you install it.'}
      onClose={onClose}
      footer={
        <>
          {aside}
          {failure && 'url' in queued.source && <Button onClick={onRetry}>Try again</Button>}
          <Button autoFocus onClick={onClose}>
            {failure ? 'OK' : 'Cancel'}
          </Button>
        </>
      }
    >
      {failure ? <FailureNotice failure={failure} /> : <Progress ticket={ticket} />}
    </Dialog>
  )
}

const takeOpenedFiles = () =>
  void request('app.takeOpenedFiles').then(({ paths }) => openBundleFiles(paths), toastFailure)

export function BundleDialogs() {
  const next = useBundleQueue(({ queue }) => queue[0])
  const [attempt, setAttempt] = useState(0)
  useEffect(() => {
    takeOpenedFiles()
    return window.patchbay.on('filesOpened', takeOpenedFiles)
  }, [])
  const retry = () => {
    markRefused(undefined)
    setAttempt(attempt + 1)
  }
  return next && <Attempt key={`${attempt} ${next.id}`} queued={next} onRetry={retry} />
}
