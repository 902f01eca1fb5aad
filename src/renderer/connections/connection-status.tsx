// A connection's state in a few words, and the one button that would mend it.
import type { Status as StatusCode } from '#shared/connection.ts'
import type { ConnectionView } from '#shared/state.ts'
import { send, toastFailure, useAction } from '../requests.ts'
import { navigate, request, routeTo, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Status, type Tone } from '../ui/status.tsx'
import { SignInButton } from '../sign-in/sign-in-button.tsx'
import { toast } from '../ui/toast.tsx'
import { UnlockButton } from '../vault/unlock.tsx'
import { count, shorten } from '../wording.ts'

export const STATUSES: Record<StatusCode, { word: string; tone: Tone }> = {
  ready: { word: 'Ready', tone: 'ok' },
  starting: { word: 'Starting…', tone: 'neutral' },
  signed_out: { word: 'Signed out', tone: 'neutral' },
  expired: { word: 'Sign-in expired', tone: 'warning' },
  needs_scope: { word: 'Needs more access', tone: 'warning' },
  offline: { word: 'Offline', tone: 'warning' },
  error: { word: 'Error', tone: 'danger' },
  disabled: { word: 'Off', tone: 'neutral' },
}

/** A connection's address, command, folder or bundle, for a subtitle. */
export function targetOf({ transport, bundle }: ConnectionView): string {
  if (bundle) return `Bundle, version ${bundle.about.version}`
  if (transport.kind === 'folder') return transport.path
  if (transport.kind === 'http') return URL.parse(transport.url)?.host ?? transport.url
  return [transport.command, ...transport.args].join(' ')
}

/** A test that finds the same fault again changes nothing on screen, so its result is said too. */
export async function testConnection({ id, name, health: before }: ConnectionView): Promise<void> {
  try {
    const { status, message } = await request('connections.test', { id })
    if (status === 'ready') toast(`${name} works.`)
    else if (status === before.status && message === before.message) toast(`${name} is still not ready.`, 'warning')
  } catch (error) {
    toastFailure(error)
  }
}

export function ConnectionStatus({ connection, brief }: { connection: ConnectionView; brief?: boolean }) {
  const { status, message } = connection.health
  if (status === 'ready' && connection.heldCount > 0) {
    return <Status tone="warning">{count(connection.heldCount, 'change')} to review</Status>
  }
  const { word, tone } = STATUSES[status]
  return (
    <Status tone={tone} busy={status === 'starting'}>
      {status === 'error' && message && !brief ? (
        <OutsideText text={shorten(message.split('. ')[0] ?? message, 200)} />
      ) : (
        word
      )}
      {status === 'ready' && ` · ${count(connection.toolCount, 'tool')}`}
    </Status>
  )
}

export function ReviewButton({ connection: { slug } }: { connection: ConnectionView }) {
  const id = useAppState(
    ({ prompts }) => prompts.find((prompt) => prompt.kind === 'tool-change' && prompt.connection === slug)?.id,
  )
  return <Button onClick={() => send('app.showPrompts', { id })}>Review</Button>
}

/** `editing`: the settings are already open, so the button offers another try instead of opening them. */
export function RemedyButton({ connection, editing }: { connection: ConnectionView; editing?: boolean }) {
  const { id, origin } = connection
  const { run, pending } = useAction()
  const { remedy } = connection.health
  if (editing && connection.secretsLost) return null
  switch (remedy === 'edit' && editing ? 'retry' : remedy) {
    case 'sign_in':
      return <SignInButton connection={connection} />
    case 'edit':
      return <Button onClick={() => navigate(routeTo('connections', id, 'settings'))}>Fix</Button>
    case 'retry':
      return (
        <Button pending={pending} onClick={() => run(() => testConnection(connection))}>
          Retry
        </Button>
      )
    case 'unlock':
      return <UnlockButton />
    case 'open_project':
      return <Button onClick={() => navigate(routeTo('projects', origin?.project ?? ''))}>Review</Button>
    case 'cancel':
      return <Button onClick={() => send('connections.stop', { id })}>Cancel</Button>
    case null:
      return null
  }
}
