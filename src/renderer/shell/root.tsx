// Chooses between the windows that this page can be, and applies the theme to each.
import { useLayoutEffect, useState } from 'react'
import { PromptBanner } from '../prompts/prompt-banner.tsx'
import { PromptWindow } from '../prompts/prompt-window.tsx'
import { useAppState, useRoute } from '../state.ts'
import { Confirmations } from '../ui/confirm.tsx'
import { Toasts } from '../ui/toast.tsx'
import { MainWindow } from './main-window.tsx'

export function Root() {
  const [screen] = useRoute()
  const [isPromptWindow] = useState(screen === 'prompt')
  const theme = useAppState((state) => state.preferences.theme)
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme === 'system' ? '' : theme
  }, [theme])
  if (screen === 'prompt-banner') return <PromptBanner />
  return (
    <>
      {isPromptWindow ? <PromptWindow /> : <MainWindow />}
      <Confirmations />
      <Toasts />
    </>
  )
}
