// A connection's own settings: its address or command, and its safety options.
import { useState } from 'react'
import type { ConnectionView } from '#shared/state.ts'
import { BundleSettings } from '../bundles/bundle-settings.tsx'
import { send } from '../requests.ts'
import { Notice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Section } from '../ui/page.tsx'
import { SwitchSetting } from '../ui/settings-rows.tsx'
import { toast } from '../ui/toast.tsx'
import { ConnectionForm } from './connection-form.tsx'
import { editOf } from './form-values.ts'
import { PRIVATE_MEANS } from './private-choice.tsx'

const SWITCHES = [
  { setting: 'private', title: 'Private', description: PRIVATE_MEANS },
  {
    setting: 'alwaysAsk',
    title: 'Always ask',
    description: 'Every call waits for you, reads too, and no answer is remembered.',
  },
  {
    setting: 'acceptChanges',
    title: 'Accept tool changes without asking',
    description: 'Each is still recorded, and ends that tool’s standing approvals. Only for a server that you trust.',
  },
  {
    setting: 'keepBodies',
    title: 'Keep arguments and results in Activity',
    description: 'Secrets are masked either way. Applies to calls from now on.',
  },
] as const

function WhereItStarts({ connection: { transport, sharing, followsAgent } }: { connection: ConnectionView }) {
  if (transport.kind !== 'stdio' || sharing !== 'run' || !followsAgent) return null
  return (
    <Notice>
      Each run of an agent gets a server of its own. It starts in{' '}
      {transport.cwd ? <OutsideText text={transport.cwd} /> : 'the folder where that agent would have started it'}, and
      is told which folders the agent has open.
    </Notice>
  )
}

export function SettingsTab({ connection }: { connection: ConnectionView }) {
  const { id, origin } = connection
  const initial = editOf(connection)
  // A saved form starts afresh, so that a secret which was typed into it leaves the page.
  const [saves, setSaves] = useState(0)
  const saved = () => {
    setSaves(saves + 1)
    toast('Saved.')
  }
  return (
    <>
      {origin && (
        <Notice>
          It comes from <OutsideText text={origin.file} />, and only agents that work in that project get it.
        </Notice>
      )}
      <WhereItStarts connection={connection} />
      {connection.bundle ? (
        <BundleSettings connection={connection} />
      ) : (
        <div className="card padded">
          <ConnectionForm key={`${saves} ${JSON.stringify(initial)}`} initial={initial} onSaved={saved} />
        </div>
      )}
      <Section title="Safety">
        <div className="card divided">
          {SWITCHES.map(({ setting, ...words }) => (
            <SwitchSetting
              key={setting}
              {...words}
              checked={connection[setting]}
              onChange={(on) => send('connections.set', { id, [setting]: on })}
            />
          ))}
        </div>
      </Section>
    </>
  )
}
