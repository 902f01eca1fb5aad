// The window in which the person answers what waits for them, one prompt at a time.
import './prompts.css'
import { ChevronLeft, ChevronRight, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { keyOf, type ListedPrompt } from '#shared/prompt.ts'
import { send } from '../requests.ts'
import { ScreenBoundary } from '../shell/screen-boundary.tsx'
import { navigate, useAppState, useRoute } from '../state.ts'
import { IconButton } from '../ui/button.tsx'
import { CallDialog, LargeCallDialog } from './call-dialog.tsx'
import { dropDraftsExcept } from './drafts.ts'
import { promptToShow } from './paging.ts'
import { QuestionDialog } from './question-dialog.tsx'
import { SettingsDialog } from './settings-dialog.tsx'
import { ToolChangeDialog } from './tool-change-dialog.tsx'

function dialogFor(prompt: ListedPrompt): ReactNode {
  switch (prompt.kind) {
    case 'call':
      return prompt.isPartial ? <LargeCallDialog listed={prompt} /> : <CallDialog prompt={prompt} />
    case 'tool-change':
      return <ToolChangeDialog prompt={prompt} />
    case 'settings':
      return <SettingsDialog prompt={prompt} />
    case 'question':
      return <QuestionDialog prompt={prompt} />
  }
}

function putOffOnEscape(event: KeyboardEvent): void {
  // An open menu has already used this key to close itself, and an input method to drop a half-typed word.
  if (event.key === 'Escape' && !event.defaultPrevented && !event.isComposing) send('app.putOffPrompts')
}

/** A route names a prompt once. From then on the window follows the queue. */
function useShownPrompt(
  prompts: ListedPrompt[],
): [ListedPrompt | undefined, (prompt: ListedPrompt | undefined) => void] {
  const [, wanted] = useRoute()
  const [last, setLast] = useState<{ prompts: ListedPrompt[]; shown: ListedPrompt | undefined }>({
    prompts,
    shown: undefined,
  })
  const named = prompts.find(({ id }) => id === wanted)
  const shown = named ?? promptToShow(prompts, last)
  if (last.prompts !== prompts || last.shown !== shown) setLast({ prompts, shown })
  useEffect(() => {
    if (named) navigate('prompt')
  }, [named])
  return [shown, (prompt) => setLast({ prompts, shown: prompt })]
}

export function PromptWindow() {
  const prompts = useAppState((state) => state.prompts)
  const [prompt, show] = useShownPrompt(prompts)
  const position = prompt ? prompts.indexOf(prompt) : 0
  const step = (by: number) => show(prompts.at((position + by) % prompts.length))
  const [ignoresKeys, setIgnoresKeys] = useState(false)

  useEffect(() => window.patchbay.on('keysIgnored', setIgnoresKeys), [])
  useEffect(() => dropDraftsExcept(prompts.map(keyOf)), [prompts])

  useEffect(() => {
    document.title = 'Patchbay is asking'
    window.addEventListener('keydown', putOffOnEscape)
    return () => window.removeEventListener('keydown', putOffOnEscape)
  }, [])

  if (!prompt) return null
  return (
    <main className="prompt-window" data-kind={prompt.kind} data-several={prompts.length > 1 || undefined}>
      <ScreenBoundary key={keyOf(prompt)}>{dialogFor(prompt)}</ScreenBoundary>
      {ignoresKeys && (
        <p className="prompt-keys small" role="alert">
          Keys are ignored until you click here or press Ctrl+Shift+A.
        </p>
      )}
      <div className="prompt-pager row muted small">
        {prompts.length > 1 && (
          <>
            <IconButton size="small" icon={ChevronLeft} label="Previous request" onClick={() => step(-1)} />
            <span role="status">
              {position + 1} of {prompts.length}
            </span>
            <IconButton size="small" icon={ChevronRight} label="Next request" onClick={() => step(1)} />
          </>
        )}
        <IconButton size="small" icon={X} label="Decide later (Esc)" onClick={() => send('app.putOffPrompts')} />
      </div>
    </main>
  )
}
