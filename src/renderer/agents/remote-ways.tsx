// What to run and paste for an agent that runs over SSH, in a container or in WSL.
import { useState } from 'react'
import { type RemoteWay, TOKEN_PLACE } from '#shared/remote.ts'
import { useRequest } from '../requests.ts'
import { useAppState } from '../state.ts'
import { CopyField } from '../ui/copy-field.tsx'
import { FailureNotice, Notice } from '../ui/notice.tsx'
import { Tabs } from '../ui/tabs.tsx'

const LABELS = { command: 'Command', devcontainer: 'Dev container settings', config: 'Agent config' }

function Way({ way: { about, steps }, token }: { way: RemoteWay; token: string | undefined }) {
  if (steps.length === 0) return <Notice tone="warning">{about}</Notice>
  return (
    <>
      <p className="muted">{about}</p>
      {steps.map(({ kind, says, text }) => (
        <div key={kind} className="stack-tight">
          <p>{says}</p>
          <CopyField label={LABELS[kind]} value={text.replace(TOKEN_PLACE, token ?? TOKEN_PLACE)} />
        </div>
      ))}
      <p className="muted">
        {token
          ? 'The token is shown only now. Keep it out of shared files.'
          : `Put its token in place of ${TOKEN_PLACE}. You can make a new one under Settings, on this page.`}{' '}
        Local servers still run on this computer, and see its files, not the agent’s.
      </p>
    </>
  )
}

export function RemoteWays({ agent, token }: { agent: string; token?: string }) {
  const url = useAppState((state) => state.gateway.url)
  const { data: ways, failure, reload } = useRequest('agents.remoteWays', { id: agent, url })
  const [chosen, setChosen] = useState<string>()
  if (!ways) return <FailureNotice failure={failure} onRetry={reload} />
  const tabs = ways.map((way) => ({ value: way.id, label: way.title, content: <Way way={way} token={token} /> }))
  return <Tabs label="How it attaches" tabs={tabs} value={chosen} onChange={setChosen} />
}
