// One agent: whether it is wired up, its live runs, its connections and its settings.
import { Bot, Pause, Play } from 'lucide-react'
import { useState } from 'react'
import type { AgentView } from '#shared/agent.ts'
import { placeOf } from '#shared/remote.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { ClientWiring } from '../clients/client-wiring.tsx'
import { send } from '../requests.ts'
import { navigate, routeTo, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Select } from '../ui/field.tsx'
import { RemovedPage } from '../ui/removed-page.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Page } from '../ui/page.tsx'
import { Badge } from '../ui/status.tsx'
import { Tabs } from '../ui/tabs.tsx'
import { TimeAgo } from '../ui/time-ago.tsx'
import { folderName } from '../wording.ts'
import { AgentSettings } from './agent-settings.tsx'
import { AgentStatus } from './agent-status.tsx'
import { BlockedRuns } from './blocked-runs.tsx'
import { ChooseConnectionsDialog } from './choose-connections-dialog.tsx'
import { HolderConnections } from './holder-connections.tsx'
import { OwnEntries } from './own-entries.tsx'
import { RemoteWays } from './remote-ways.tsx'
import { useHolders } from './switch-holder.ts'
import { ToolsOff } from './tools-off.tsx'
import { useProjects } from './use-projects.ts'
import { LiveRuns } from './live-runs.tsx'

const BACK = { route: 'agents', label: 'Agents' }

function Overview({ agent }: { agent: AgentView }) {
  const runs = useAppState((state) => state.runs.filter((run) => run.agent === agent.id))
  const blocked = useAppState((state) => state.blockedRuns.filter((run) => run.agent === agent.id))
  const [choosing, setChoosing] = useState(false)
  const [where, setWhere] = useState('')
  const holders = useHolders()
  const projects = useProjects()
  const project = projects.find(({ path }) => path === where)
  const places = [
    { value: '', label: 'Everywhere' },
    ...projects.map(({ path }) => ({ value: path, label: spellOut(`In ${folderName(path)} (${path})`) })),
  ]
  return (
    <div className="sections">
      {agent.remote ? (
        <details className="disclosure" open={agent.attachedAt === undefined}>
          <summary>How to connect it</summary>
          <RemoteWays agent={agent.id} />
        </details>
      ) : (
        <ClientWiring agent={agent} />
      )}
      <LiveRuns runs={runs} named="project" />
      <BlockedRuns blocked={blocked} />
      <HolderConnections
        holder={project ? holders.ofAgentIn(agent, project) : holders.ofAgent(agent)}
        actions={
          <>
            {!project && <Button onClick={() => setChoosing(true)}>Give exactly these…</Button>}
            {projects.length > 0 && (
              <Select
                className="switch-scope"
                aria-label="Where the switches hold"
                options={places}
                value={project?.path ?? ''}
                onChange={setWhere}
              />
            )}
          </>
        }
      />
      <ToolsOff agent={agent} />
      <OwnEntries agent={agent} />
      {choosing && <ChooseConnectionsDialog agent={agent} onClose={() => setChoosing(false)} />}
    </div>
  )
}

export function AgentScreen({ id, tab }: { id: string; tab?: string }) {
  const agent = useAppState(({ agents }) => agents.find((each) => each.id === id))
  if (!agent) return <RemovedPage what="agent" back={BACK} />
  const { paused, attachedAt } = agent
  return (
    <Page
      back={BACK}
      icon={
        <span className="tile">
          <Bot aria-hidden />
        </span>
      }
      title={<OutsideText text={agent.name} />}
      description={
        <div className="agent-summary row wrap">
          <AgentStatus agent={agent} />
          {attachedAt !== undefined && (
            <span>
              Last attached <TimeAgo time={attachedAt} />
            </span>
          )}
          {agent.remote && <Badge>{placeOf(agent.remote)}</Badge>}
          {agent.remote?.project && (
            <span>
              Works in <OutsideText text={folderName(agent.remote.project)} />
            </span>
          )}
          {agent.readOnly && <Badge>Read-only</Badge>}
        </div>
      }
      actions={
        <Button icon={paused ? Play : Pause} onClick={() => send('agents.set', { id, paused: !paused })}>
          {paused ? 'Resume' : 'Pause'}
        </Button>
      }
    >
      <Tabs
        label="Agent"
        value={tab}
        onChange={(chosen) => navigate(routeTo('agents', id, chosen))}
        tabs={[
          { value: 'overview', label: 'Overview', content: <Overview agent={agent} /> },
          { value: 'settings', label: 'Settings', content: <AgentSettings agent={agent} /> },
        ]}
      />
    </Page>
  )
}
