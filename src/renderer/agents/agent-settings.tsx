// One agent's own settings, its token, and the way to remove it.
import { useState } from 'react'
import { type AgentView, ClientId } from '#shared/agent.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { send, toastFailure } from '../requests.ts'
import { navigate, request, routeTo } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { CopyField } from '../ui/copy-field.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Section, SettingRow } from '../ui/page.tsx'
import { NumberSetting, SwitchSetting, TextSetting } from '../ui/settings-rows.tsx'
import { RemoteWays } from './remote-ways.tsx'
import { ToolOffer } from './tool-offer.tsx'

function NewToken({ agent: { id, remote } }: { agent: AgentView }) {
  const [token, setToken] = useState<string>()
  const replace = async () => {
    const agreed = await confirm({
      title: 'Make a new token?',
      description: 'The old one stops working at once, and the runs that use it end.',
      action: 'Make a new token',
    })
    if (agreed) setToken((await request('agents.newToken', { id })).token)
  }
  return (
    <SettingRow
      title="Token"
      description={`${remote ? 'It cannot attach without it' : 'For attaching over HTTP'}. Patchbay keeps only its hash.`}
    >
      <Button onClick={() => void replace().catch(toastFailure)}>New token…</Button>
      {token !== undefined && (
        <Dialog
          wide={remote !== undefined}
          title="The new token"
          description="Copy it now. It is not shown again."
          onClose={() => setToken(undefined)}
          footer={
            <Button variant="primary" onClick={() => setToken(undefined)}>
              Done
            </Button>
          }
        >
          <CopyField label="token" value={token} />
          {remote && <RemoteWays agent={id} token={token} />}
        </Dialog>
      )}
    </SettingRow>
  )
}

async function remove({ id, name }: AgentView): Promise<void> {
  const client = ClientId.safeParse(id).data
  const entry = client ? ' Patchbay’s entry is taken out of its config file.' : ''
  const agreed = await confirm({
    title: `Remove ${spellOut(name)}?`,
    description: `Its runs end, and its token, switches and standing approvals go.${entry}`,
    action: 'Remove',
    danger: true,
  })
  if (!agreed) return
  // The agent is removed even if its config file cannot be edited.
  if (client) await request('clients.disconnect', { client }).catch(toastFailure)
  await request('agents.remove', { id })
  navigate('agents')
}

export function AgentSettings({ agent }: { agent: AgentView }) {
  const { id } = agent
  return (
    <div className="sections">
      <div className="card divided">
        <TextSetting
          title="Name"
          description={`Its ID is ${id}, whatever its name.`}
          value={agent.name}
          save={(name) => request('agents.set', { id, name })}
        />
        <SwitchSetting
          title="Read-only"
          description="It sees and runs only the tools that are set to Read."
          checked={agent.readOnly}
          onChange={(readOnly) => send('agents.set', { id, readOnly })}
        />
        <NumberSetting
          title="Patience"
          description="How long a call waits for you before the agent is told to repeat it. Many give up at 60."
          unit="seconds"
          range={[1, 86_400]}
          value={agent.patienceSeconds}
          save={(patienceSeconds) => request('agents.set', { id, patienceSeconds })}
        />
      </div>
      <ToolOffer agent={agent} />
      <Section title="Token and removal">
        <div className="card divided">
          <NewToken agent={agent} />
          {agent.moved ? (
            <SettingRow
              title="Remove this agent"
              description="Move it out first. It gets its servers from Patchbay, and would be left with none."
            >
              <Button onClick={() => navigate(routeTo('agents', id, 'overview'))}>Go to Move out</Button>
            </SettingRow>
          ) : (
            <SettingRow title="Remove this agent" description="Its calls stay in Activity.">
              <Button onClick={() => void remove(agent).catch(toastFailure)}>Remove…</Button>
            </SettingRow>
          )}
        </div>
      </Section>
    </div>
  )
}
