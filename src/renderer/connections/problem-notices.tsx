// What keeps a connection from working, in full, with every button that leads forward.
import type { ConnectionView } from '#shared/state.ts'
import { send } from '../requests.ts'
import { navigate, routeTo } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { LongText } from '../ui/outside-text.tsx'
import { count } from '../wording.ts'
import { RemedyButton, ReviewButton, STATUSES } from './connection-status.tsx'

interface Props {
  connection: ConnectionView
  /** The tab that is open, which no button needs to lead to. */
  tab: string | undefined
}

/** Another try may fail in the same way, and the one line that is quoted may not tell all. */
function OtherWays({ connection: { id, health, transport, sandbox, blocked }, tab }: Props) {
  if (health.remedy !== 'retry' && health.remedy !== 'edit') return null
  const link = (to: string, label: string) =>
    tab !== to && (
      <Button variant="ghost" onClick={() => navigate(routeTo('connections', id, to))}>
        {label}
      </Button>
    )
  return (
    <>
      {sandbox && !blocked?.length && link('sandbox', 'See sandbox')}
      {transport.kind === 'stdio' && health.message?.endsWith(')') && link('output', 'See output')}
      {health.remedy === 'retry' && link('settings', 'Edit')}
    </>
  )
}

export function ProblemNotices({ connection, tab }: Props) {
  const { id, health, heldCount, enabled } = connection
  const { word, tone } = STATUSES[health.status]
  if (!enabled) {
    const switchOn = <Button onClick={() => send('connections.set', { id, enabled: true })}>Switch on</Button>
    return <Notice actions={switchOn}>This connection is switched off, so its tools cannot be called.</Notice>
  }
  const actions = (
    <>
      <OtherWays connection={connection} tab={tab} />
      <RemedyButton connection={connection} editing={tab === 'settings'} />
    </>
  )
  return (
    <>
      {(health.remedy ?? health.message) && (
        <Notice tone={tone === 'ok' ? 'neutral' : tone} actions={health.remedy && actions}>
          <LongText text={health.message ?? word} />
        </Notice>
      )}
      {heldCount > 0 && (
        <Notice tone="warning" actions={<ReviewButton connection={connection} />}>
          The server made {count(heldCount, 'change')} that agents do not get until you agree. The rest still works.
        </Notice>
      )}
    </>
  )
}
