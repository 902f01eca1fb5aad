// The notices that concern the whole app, such as a locked vault, shown above whichever screen is open.
import { send } from '../requests.ts'
import { UpdateNotice } from '../settings/update-notice.tsx'
import { navigate, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { VaultNotice } from '../vault/vault-notice.tsx'
import { count } from '../wording.ts'
import { LossNotices } from './loss-notices.tsx'

export function ShellNotices({ screen }: { screen: string }) {
  const paused = useAppState((state) => state.preferences.paused)
  const unreadable = useAppState((state) => state.unreadable.length)
  // Settings shows the last three itself. A notice that appeared there would move the Pause switch from under the pointer.
  const elsewhere = screen !== 'settings'
  return (
    <div className="shell-notices stack-tight">
      <VaultNotice />
      <LossNotices screen={screen} />
      {paused && elsewhere && (
        <Notice
          tone="warning"
          actions={<Button onClick={() => send('preferences.set', { paused: false })}>Resume</Button>}
        >
          All agents are paused. Their calls are refused.
        </Notice>
      )}
      {unreadable > 0 && elsewhere && (
        <Notice tone="warning" actions={<Button onClick={() => navigate('settings')}>See which</Button>}>
          {count(unreadable, 'saved record')} cannot be read. Nothing was deleted.
        </Notice>
      )}
      {elsewhere && <UpdateNotice />}
    </div>
  )
}
