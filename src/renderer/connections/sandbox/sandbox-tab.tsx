// A local server's sandbox: whether it has one, what that blocked, and what it is given.
import { isContainerEngine, NO_CONTAINERS, withWorkingFolder } from '#shared/sandbox.ts'
import type { ConnectionView } from '#shared/state.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { send, toastFailure, useRequest } from '../../requests.ts'
import { request } from '../../state.ts'
import { confirm } from '../../ui/confirm.tsx'
import { Notice } from '../../ui/notice.tsx'
import { Section } from '../../ui/page.tsx'
import { SwitchSetting } from '../../ui/settings-rows.tsx'
import { editSandbox } from './agreed-edit.tsx'
import { BlockedList } from './blocked.tsx'
import { SandboxEditor } from './sandbox-editor.tsx'
import { SANDBOX_MEANS, SandboxProblem, SandboxSummary, SandboxWarnings } from './sandbox-summary.tsx'

async function switchOff({ id, name }: ConnectionView): Promise<void> {
  const agreed = await confirm({
    title: `Run ${spellOut(name)} without a sandbox?`,
    description:
      'It can then reach all that you can: your files, your keys and any host. The lists of its folders and hosts are not kept.',
    action: 'Switch off',
    danger: true,
  })
  if (agreed) await request('sandbox.set', { id, sandbox: null })
}

export function SandboxTab({ connection }: { connection: ConnectionView }) {
  const { id, sandbox, transport, sharing, workingFolder } = connection
  const { data: offer } = useRequest('sandbox.offer', sandbox ? null : { id }, { revision: JSON.stringify(transport) })
  const isContainer = transport.kind === 'stdio' && isContainerEngine(transport.command)
  if (isContainer && !sandbox) return <Notice>{NO_CONTAINERS}</Notice>
  const change = (on: boolean) => {
    if (!on) switchOff(connection).catch(toastFailure)
    else if (offer) send('sandbox.set', { id, sandbox: offer })
  }
  return (
    <>
      <SandboxProblem onCheck={() => sandbox && send('connections.test', { id })} />
      {isContainer && <Notice tone="warning">{NO_CONTAINERS}</Notice>}
      <div className="card divided">
        <SwitchSetting
          title="Run in a sandbox"
          description={
            sandbox ? SANDBOX_MEANS : 'Without one, it can reach all that you can: your files, your keys and any host.'
          }
          checked={sandbox !== undefined}
          onChange={change}
        />
      </div>
      {sandbox ? (
        <>
          <BlockedList connection={connection} />
          <SandboxWarnings id={id} sandbox={sandbox} />
          <SandboxEditor
            sandbox={sandbox}
            workingFolder={workingFolder}
            hasProject={sharing !== 'shared'}
            onEdit={(edit) => editSandbox(id, edit)}
          />
        </>
      ) : (
        offer && (
          <Section title="What it would start with" description="You can change this once the sandbox is on.">
            <div className="card padded">
              <SandboxSummary sandbox={withWorkingFolder(offer, workingFolder)} />
            </div>
          </Section>
        )
      )}
    </>
  )
}
