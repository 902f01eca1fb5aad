// Updates in Settings: whether to check, how far an update has come, and the next step.
import type { UpdateState } from '#shared/contract/updates.ts'
import { send, useRequest } from '../requests.ts'
import { useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Notice } from '../ui/notice.tsx'
import { LongText } from '../ui/outside-text.tsx'
import { Section, SettingRow } from '../ui/page.tsx'
import { SwitchSetting } from '../ui/settings-rows.tsx'

export function useUpdateStatus() {
  return useRequest('updates.status', undefined, { stale: 'updates' }).data
}

export function whatCheckingDoes(host: string): string {
  return `With checks on, Patchbay asks ${host} once a day for a newer version, and downloads it. It sends nothing about you, and installs only when you say so.`
}

function describe(state: UpdateState): string {
  switch (state.kind) {
    case 'unchecked':
      return 'Not checked since Patchbay started.'
    case 'checking':
      return 'Checking…'
    case 'newest':
      return 'The last check found no newer version.'
    case 'failed':
      return 'The last try failed.'
    case 'downloading':
      return `Downloading version ${state.version}: ${state.percent}%`
    case 'ready':
      return `Version ${state.version} is ready. Updating first waits for attached agents and open requests.`
    case 'waiting':
      return `Version ${state.version} is waiting for ${state.waitsFor}.`
    case 'installing':
      return `Installing version ${state.version}. The system may ask for your password.`
  }
}

async function installNow(platform: string | undefined) {
  // Windows cannot replace a program that runs, so its installer ends the bridges too.
  const afterwards =
    platform === 'win32'
      ? 'Afterwards, restart your agents or reconnect their servers.'
      : 'Agents that start Patchbay’s bridge come back by themselves. One that uses a URL may need to reconnect.'
  const agreed = await confirm({
    title: 'Update without waiting?',
    description: `Patchbay restarts. Calls under way fail, waiting requests are withdrawn, and approvals for one run end. ${afterwards}`,
    action: 'Update now',
  })
  if (agreed) send('updates.install', { now: true })
}

function NextStep({ state: { kind }, platform }: { state: UpdateState; platform: string | undefined }) {
  if (kind === 'installing') return null
  const check = ['Check now', () => send('updates.check')] as const
  const cancel = ['Cancel', () => send('updates.cancel')] as const
  const update = ['Update and restart', () => send('updates.install', { now: false })] as const
  const steps = { unchecked: check, newest: check, failed: check, checking: cancel, downloading: cancel }
  // One button throughout, so that it keeps the focus.
  const [label, act] = { ...steps, ready: update, waiting: cancel }[kind]
  return (
    <>
      {kind === 'waiting' && <Button onClick={() => void installNow(platform)}>Update now…</Button>}
      <Button variant={kind === 'ready' ? 'primary' : undefined} onClick={act}>
        {label}
      </Button>
    </>
  )
}

export function UpdateSettings() {
  const isChosen = useAppState(({ preferences }) => preferences.checkForUpdates ?? false)
  const { data: about } = useRequest('app.about', undefined)
  const status = useUpdateStatus()
  if (!status) return null
  const title = `Patchbay ${about?.version ?? ''}`
  if ('why' in status) {
    return (
      <Section title="Updates">
        <div className="card">
          <SettingRow title="This copy does not update itself" description={status.why} />
        </div>
      </Section>
    )
  }
  const { host, state } = status
  return (
    <Section title="Updates">
      <div className="card divided">
        <SettingRow title={title} description={<span role="status">{describe(state)}</span>}>
          <NextStep state={state} platform={about?.platform} />
        </SettingRow>
        <SwitchSetting
          title="Check for updates"
          description={whatCheckingDoes(host)}
          checked={isChosen}
          onChange={(checkForUpdates) => send('preferences.set', { checkForUpdates })}
        />
      </div>
      {'problem' in state && state.problem && (
        <Notice tone="danger" title={state.kind === 'ready' && `Version ${state.version} was not installed`}>
          <LongText text={state.problem} />
        </Notice>
      )}
    </Section>
  )
}
