// Three steps from an empty app to a first call. Each ticks itself off when it has really happened.
import './first-start.css'
import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { pickBundle } from '../bundles/bundle-queue.ts'
import { useClients } from '../clients/client-status.tsx'
import { ConnectAgentDialog } from '../clients/connect-agent-dialog.tsx'
import { FoundServers, useOffered } from '../clients/found-servers.tsx'
import { toastFailure, useRequest } from '../requests.ts'
import { navigate, request, routeTo, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Page } from '../ui/page.tsx'
import { count } from '../wording.ts'

interface StepProps {
  number: number
  title: string
  done: boolean
  action: ReactNode
  children: ReactNode
}

function Step({ number, title, done, action, children }: StepProps) {
  return (
    <li className="step list-row" data-done={done || undefined}>
      <span className="step-mark" role="img" aria-label={done ? 'Done' : `Step ${number}`}>
        {done ? <Check aria-hidden /> : number}
      </span>
      <div className="grow">
        <h2>{title}</h2>
        <p className="muted">{children}</p>
      </div>
      {action}
    </li>
  )
}

function Names({ of: named, noun }: { of: { name: string }[]; noun: string }) {
  const names = named.length > 3 ? count(named.length, noun) : named.map(({ name }) => name).join(', ')
  return <OutsideText text={`Added: ${names}.`} />
}

function finish(): void {
  request('preferences.set', { firstStartDone: true }).then(() => navigate('connections'), toastFailure)
}

export function FirstStartScreen() {
  const connections = useAppState((state) => state.connections)
  const { data: clients } = useClients()
  // An import adds agents whose own files do not lead to Patchbay yet.
  const agents = useAppState((state) => state.agents).filter(
    ({ id, attachedAt }) =>
      attachedAt !== undefined || clients?.every((client) => client.id !== id || client.state !== 'not_connected'),
  )
  const [connecting, setConnecting] = useState(false)
  const calls = useRequest('trace.page', { filter: { kinds: ['call'], outcome: 'ok' }, limit: 1 }, { stale: 'trace' })
  const done = [connections.length > 0, agents.length > 0, Boolean(calls.data?.rows.length)] as const
  const next = done.indexOf(false)
  // Moving in does the first two steps at once, so it is the one thing to suggest.
  const hasOffer = useOffered().length > 0
  const variantOf = (step: number) => (step === next && !hasOffer ? 'primary' : 'secondary')
  const toTry = connections.find(({ toolCount }) => toolCount > 0) ?? connections[0]
  return (
    <div className="first-start">
      <Page
        title="Welcome to Patchbay"
        description="Sign in to your apps once, and decide what your AI agents may do with them. They never hold your passwords or keys, and a change waits for your click."
      >
        <FoundServers />
        <ol className="card divided">
          <Step
            number={1}
            title="Add a connection"
            done={done[0]}
            action={
              <Button variant={variantOf(0)} onClick={() => navigate('add-connection')}>
                {done[0] ? 'Add another' : 'Add connection'}
              </Button>
            }
          >
            {done[0] ? <Names of={connections} noun="connection" /> : 'An app, or a folder, which needs no account.'}{' '}
            <button type="button" className="link" onClick={() => pickBundle()}>
              Or install a bundle…
            </button>
          </Step>
          <Step
            number={2}
            title="Connect an agent"
            done={done[1]}
            action={
              <Button variant={variantOf(1)} onClick={() => setConnecting(true)}>
                {done[1] ? 'Connect another' : 'Connect an agent'}
              </Button>
            }
          >
            {done[1] ? <Names of={agents} noun="agent" /> : 'Claude Code, Cursor, Codex or any other.'}
          </Step>
          <Step
            number={3}
            title="Try a call"
            done={done[2]}
            action={
              done[2] ? (
                <Button onClick={() => navigate('activity')}>See it in Activity</Button>
              ) : (
                <Button
                  variant={variantOf(2)}
                  disabled={!toTry}
                  onClick={() => toTry && navigate(routeTo('connections', toTry.id))}
                >
                  Choose a tool
                </Button>
              )
            }
          >
            {done[2] ? 'It worked, and left a trace.' : 'Ask your agent for something, or use Try it on any tool.'}
          </Step>
        </ol>
        <div className="row end">
          <Button variant={next === -1 ? 'primary' : 'ghost'} onClick={finish}>
            {next === -1 ? 'Finish' : 'Skip these steps'}
          </Button>
        </div>
        <ConnectAgentDialog open={connecting} onClose={() => setConnecting(false)} />
      </Page>
    </div>
  )
}
