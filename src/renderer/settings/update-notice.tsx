// What other screens say of updates: the one question whether to check, and a version that is ready or waiting.
import { send } from '../requests.ts'
import { navigate, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { useUpdateStatus, whatCheckingDoes } from './update-settings.tsx'

const choose = (checkForUpdates: boolean) => () => send('preferences.set', { checkForUpdates })

export function UpdateNotice() {
  const mustAsk = useAppState(
    ({ preferences }) => preferences.firstStartDone && preferences.checkForUpdates === undefined,
  )
  const status = useUpdateStatus()
  if (!status || 'why' in status) return null
  const { host, state } = status
  if (state.kind === 'ready' || state.kind === 'waiting') {
    return (
      <Notice tone="accent" actions={<Button onClick={() => navigate('settings')}>See the update</Button>}>
        Version {state.version} is {state.kind === 'ready' ? 'ready to install' : `waiting for ${state.waitsFor}`}.
      </Notice>
    )
  }
  if (!mustAsk) return null
  const answers = (
    <>
      <Button onClick={choose(true)}>Check daily</Button>
      <Button onClick={choose(false)}>Don’t check</Button>
    </>
  )
  return (
    <Notice title="Check for updates?" actions={answers}>
      An app that holds your keys should not miss security fixes. {whatCheckingDoes(host)}
    </Notice>
  )
}
