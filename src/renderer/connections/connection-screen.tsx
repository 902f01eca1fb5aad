// One connection: its state and account, and tabs for its tools, access, calls, settings and output.
import { Ellipsis, LogIn, LogOut, Square, Trash2 } from 'lucide-react'
import { Activity, useState } from 'react'
import type { ConnectionView } from '#shared/state.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { RecentCalls } from '../activity/recent-calls.tsx'
import { ServiceIcon } from '../add-connection/service-icon.tsx'
import { BundleNotice } from '../bundles/bundle-settings.tsx'
import { send, toastFailure, useAction } from '../requests.ts'
import { navigate, request, routeTo, useAppState } from '../state.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { RemovedPage } from '../ui/removed-page.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Page } from '../ui/page.tsx'
import { Badge } from '../ui/status.tsx'
import { Switch } from '../ui/switch.tsx'
import { Tabs } from '../ui/tabs.tsx'
import { startSignIn } from '../sign-in/sign-in-attempt.ts'
import { shorten } from '../wording.ts'
import { AccessTab } from './access-switches.tsx'
import { ConnectionStatus, targetOf, testConnection } from './connection-status.tsx'
import { ExceptionsNotice } from './exceptions-notice.tsx'
import { OutputTab } from './output-tab.tsx'
import { PRIVATE_MEANS } from './private-choice.tsx'
import { ProblemNotices } from './problem-notices.tsx'
import { BlockedNotice } from './sandbox/blocked.tsx'
import { SANDBOX_MEANS } from './sandbox/sandbox-summary.tsx'
import { SandboxTab } from './sandbox/sandbox-tab.tsx'
import { SettingsTab } from './settings-tab.tsx'
import { ToolsTab } from './tools-tab.tsx'
import { TryIt } from './try-it.tsx'
import { useReach } from './use-reach.ts'

const BACK = { route: 'connections', label: 'Connections' }

async function remove({ id, name, bundle }: ConnectionView): Promise<void> {
  const agreed = await confirm({
    title: `Remove ${spellOut(name)}?`,
    description:
      (bundle ? 'The bundle’s files are deleted, but not the folders that you gave it. ' : '') +
      'Its sign-in, secrets, switches and standing approvals go with it. Its calls stay in Activity. ' +
      'An agent that moved in with it keeps an entry that leads nowhere, until you delete that or move out.',
    action: 'Remove',
    danger: true,
  })
  if (!agreed) return
  await request('connections.remove', { id })
  navigate(BACK.route)
}

function Actions({ connection }: { connection: ConnectionView }) {
  const { id, name, enabled, signIn, health, transport } = connection
  const { run, pending } = useAction()
  const hasAccount = signIn.state !== 'none' && signIn.state !== 'signed_out'
  return (
    <>
      <Switch label={name} checked={enabled} onChange={(on) => send('connections.set', { id, enabled: on })} />
      <Button disabled={!enabled} pending={pending} onClick={() => run(() => testConnection(connection))}>
        Test
      </Button>
      <Menu trigger={<IconButton variant="secondary" icon={Ellipsis} label="More actions" />}>
        {transport.kind === 'http' && transport.auth.kind === 'oauth' && (
          <MenuItem icon={LogIn} onSelect={() => startSignIn(id)}>
            {hasAccount ? 'Sign in again' : 'Sign in'}
          </MenuItem>
        )}
        {hasAccount && (
          <MenuItem icon={LogOut} onSelect={() => send('signIn.end', { id })}>
            Sign out
          </MenuItem>
        )}
        {health.running && transport.kind !== 'http' && (
          <MenuItem icon={Square} onSelect={() => send('connections.stop', { id })}>
            Stop until it is needed
          </MenuItem>
        )}
        <MenuItem danger icon={Trash2} onSelect={() => void remove(connection).catch(toastFailure)}>
          Remove…
        </MenuItem>
      </Menu>
    </>
  )
}

function Summary({ connection }: { connection: ConnectionView }) {
  const { signIn } = connection
  const { onlyIn } = useReach(connection)
  return (
    <div className="connection-summary row">
      <ConnectionStatus brief connection={connection} />
      {onlyIn && <OutsideText text={`In ${onlyIn} only`} />}
      {connection.private && <Badge title={PRIVATE_MEANS}>Private</Badge>}
      {connection.sandbox && <Badge title={SANDBOX_MEANS}>Sandboxed</Badge>}
      {signIn.state === 'signed_in' && signIn.issuer && (
        <span title={signIn.scopes.length > 0 ? `Scopes: ${signIn.scopes.join(', ')}` : undefined}>
          Signed in at <OutsideText text={URL.parse(signIn.issuer)?.host ?? signIn.issuer} />
        </span>
      )}
      <span className="truncate">
        <OutsideText text={shorten(targetOf(connection), 200)} />
      </span>
    </div>
  )
}

function ConnectionPage({ connection, tab }: { connection: ConnectionView; tab: string | undefined }) {
  const { id } = connection
  const sandbox = { value: 'sandbox', label: 'Sandbox', content: <SandboxTab connection={connection} /> }
  const problems = <ProblemNotices connection={connection} tab={tab} />
  const output = { value: 'output', label: 'Server output', content: <OutputTab id={id} /> }
  return (
    <Page
      back={BACK}
      icon={<ServiceIcon connection={connection} />}
      title={<OutsideText text={connection.name} />}
      description={<Summary connection={connection} />}
      actions={<Actions connection={connection} />}
    >
      {connection.bundle ? <BundleNotice connection={connection} otherwise={problems} /> : problems}
      {tab !== 'sandbox' && <BlockedNotice connection={connection} />}
      <ExceptionsNotice transport={connection.transport} />
      <Tabs
        label="Connection"
        value={tab}
        onChange={(chosen) => navigate(routeTo('connections', id, chosen))}
        tabs={[
          { value: 'tools', label: 'Tools', content: <ToolsTab connection={connection} /> },
          { value: 'access', label: 'Access', content: <AccessTab connection={connection} /> },
          ...(connection.transport.kind === 'stdio' ? [sandbox] : []),
          { value: 'calls', label: 'Recent calls', content: <RecentCalls connectionId={id} /> },
          { value: 'settings', label: 'Settings', content: <SettingsTab connection={connection} />, keep: true },
          ...(connection.transport.kind === 'http' ? [] : [output]),
        ]}
      />
    </Page>
  )
}

export function ConnectionScreen({ id, tab, tool }: { id: string; tab?: string; tool?: string }) {
  const connection = useAppState(({ connections }) => connections.find((each) => each.id === id))
  const [mayHaveEdits, setMayHaveEdits] = useState(false)
  if (tab === 'settings' && !mayHaveEdits) setMayHaveEdits(true)
  if (!connection) return <RemovedPage what="connection" back={BACK} />
  const tried = tab === 'try' ? tool : undefined
  return (
    <>
      {tried !== undefined && <TryIt key={tried} connection={connection} tool={tried} />}
      {(tried === undefined || mayHaveEdits) && (
        <Activity mode={tried === undefined ? 'visible' : 'hidden'}>
          <ConnectionPage connection={connection} tab={tab} />
        </Activity>
      )}
    </>
  )
}
