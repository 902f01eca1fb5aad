// Saves a connection, after asking about plain HTTP, a sign-in that would end, and any command that is new.
import type { ConnectionDraftInput } from '#shared/connection-draft.ts'
import { Failure } from '#shared/errors.ts'
import { plainHttpWarning } from '#shared/exceptions.ts'
import { request } from '../state.ts'
import { confirm } from '../ui/confirm.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { SandboxSummary } from './sandbox/sandbox-summary.tsx'

async function agreeTo(confirmation: Parameters<typeof confirm>[0]): Promise<void> {
  if (!(await confirm(confirmation))) throw new Failure('cancelled', 'The connection was not saved.')
}

/** The person is asked about plain HTTP only once nothing else is wrong with the draft. */
async function checked(draft: ConnectionDraftInput) {
  const { transport } = draft
  try {
    return { draft, ...(await request('connections.check', draft)) }
  } catch (error) {
    if (transport.kind !== 'http' || !(error instanceof Failure && error.fields['transport.allowHttp'])) throw error
    const allowed = { ...draft, transport: { ...transport, allowHttp: true } }
    const answer = await request('connections.check', allowed)
    await agreeTo({
      title: 'Connect without encryption?',
      description: `${plainHttpWarning(transport.url)} Go on only if you trust that network.`,
      action: 'Allow plain HTTP',
      danger: true,
    })
    return { draft: allowed, ...answer }
  }
}

/** Answers with the connection's id. Throws a `cancelled` Failure if the person says no. */
export async function saveWithConsent(given: ConnectionDraftInput): Promise<string> {
  const { draft, commands, endsSignIn, sandbox } = await checked(given)
  if (endsSignIn)
    await agreeTo({
      title: 'Save, and end the sign-in?',
      description:
        'A sign-in belongs to the address and the sign-in settings that it was made with. After this edit you are signed out, and agents cannot use this connection until you sign in again.',
      action: 'Save and sign out',
    })
  if (commands.length > 0)
    await agreeTo({
      title: 'Run this command?',
      description: `It runs on this computer ${sandbox ? 'in a sandbox' : 'with your permissions'}. Go on only if you trust where it came from.`,
      body: (
        <>
          {commands.map((command) => (
            <p key={command} className="code-block">
              <OutsideText text={command} />
            </p>
          ))}
          {sandbox && <SandboxSummary id={draft.id} sandbox={sandbox} />}
        </>
      ),
      action: 'Run and save',
    })
  const { id } = await request('connections.save', draft)
  return id
}
