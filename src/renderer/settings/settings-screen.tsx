// The app's own settings.
import { ClientId } from '#shared/agent.ts'
import type { Preferences } from '#shared/preferences.ts'
import { DiagnosticsButton } from '../activity/diagnostics-button.tsx'
import { BackupSection } from '../backup/backup-section.tsx'
import { ReviewMoveButton, useFound } from '../clients/found-servers.tsx'
import { openMoveOut } from '../move/move-state.ts'
import { send, useRequest } from '../requests.ts'
import { request, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Segments } from '../ui/field.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Page, Section, SettingRow } from '../ui/page.tsx'
import { NumberSetting, SwitchSetting } from '../ui/settings-rows.tsx'
import { KeyStorage } from '../vault/key-storage.tsx'
import { GatewaySettings } from './gateway-settings.tsx'
import { UnreadableRecords } from './unreadable-records.tsx'
import { UpdateSettings } from './update-settings.tsx'

const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const

function Retention({ preferences }: { preferences: Preferences }) {
  const { data: status } = useRequest('trace.status', undefined)
  const save = (setting: 'retentionDays' | 'retentionMegabytes') => async (value: number) => {
    const agreed =
      value > preferences[setting] ||
      (await confirm({
        title: 'Keep less of the trace?',
        description: 'What no longer fits is deleted for good, the oldest first.',
        action: 'Keep less',
        danger: true,
      }))
    if (agreed) await request('preferences.set', { [setting]: value })
  }
  return (
    <Section title="Activity" description="Every call leaves a trace on this computer, with secrets masked.">
      <div className="card divided">
        <NumberSetting
          title="Keep the trace for"
          unit="days"
          range={[1, 3650]}
          value={preferences.retentionDays}
          save={save('retentionDays')}
        />
        <NumberSetting
          title="Size limit"
          description={status && `It takes ${(status.bytes / 1e6).toFixed(1)} MB now.`}
          unit="MB"
          range={[1, 100_000]}
          value={preferences.retentionMegabytes}
          save={save('retentionMegabytes')}
        />
      </div>
    </Section>
  )
}

export function SettingsScreen() {
  const preferences = useAppState((state) => state.preferences)
  const dataFolder = useAppState((state) => state.dataFolder)
  const { data: about } = useRequest('app.about', undefined)
  const found = useFound()
  return (
    <Page title="Settings">
      <UnreadableRecords />
      <Section title="General">
        <div className="card divided">
          <SwitchSetting
            title="Start at login"
            description="Patchbay starts without a window, so it is ready before your agents are."
            checked={preferences.startAtLogin}
            onChange={(startAtLogin) => send('preferences.set', { startAtLogin })}
          />
          <SettingRow title="Theme">
            <Segments
              label="Theme"
              options={THEMES}
              value={preferences.theme}
              onChange={(theme) => send('preferences.set', { theme })}
            />
          </SettingRow>
        </div>
      </Section>
      <UpdateSettings />
      <GatewaySettings />
      <Retention preferences={preferences} />
      <KeyStorage />
      <BackupSection />
      <Section title="This computer">
        <div className="card divided">
          <SettingRow title="Data folder" description={<OutsideText text={dataFolder} />}>
            <Button onClick={() => send('app.showDataFolder')}>Show folder</Button>
          </SettingRow>
          <SettingRow title="Diagnostics" description="A report for a bug, with no secret in it.">
            <DiagnosticsButton />
          </SettingRow>
          {found.length > 0 && (
            <SettingRow title="Move in" description={`Servers to move: ${found.map(({ name }) => name).join(', ')}.`}>
              <ReviewMoveButton agents={found} />
            </SettingRow>
          )}
          <SettingRow
            title="Before you uninstall"
            description="Gives every agent its own servers again, and takes Patchbay out of its files."
          >
            <Button onClick={() => openMoveOut(ClientId.options, { disconnect: true })}>Move all agents out…</Button>
          </SettingRow>
        </div>
      </Section>
      <p className="muted small">Patchbay {about?.version} · No account, no telemetry.</p>
    </Page>
  )
}
