// The banner over a full-screen window that hides the prompt. It answers nothing, and leads to the prompt.
import './prompts.css'
import { X } from 'lucide-react'
import { useEffect } from 'react'
import { noticeOf } from '#shared/prompt-notice.ts'
import { send } from '../requests.ts'
import { useAppState } from '../state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { shorten } from '../wording.ts'

export function PromptBanner() {
  const prompts = useAppState((state) => state.prompts)
  useEffect(() => void (document.title = 'Patchbay is waiting'), [])
  const newest = prompts.at(-1)
  if (!newest) return null
  return (
    <main className="prompt-banner row" role="alert">
      <div className="grow">
        <div className="row-title">
          <OutsideText text={shorten(noticeOf(newest), 80)} />
        </div>
        <div className="muted small">Patchbay · {prompts.length} waiting for you</div>
      </div>
      <Button variant="primary" onClick={() => send('app.showPrompts', { id: newest.id })}>
        Review
      </Button>
      <IconButton size="small" icon={X} label="Decide later" onClick={() => send('app.putOffPrompts')} />
    </main>
  )
}
