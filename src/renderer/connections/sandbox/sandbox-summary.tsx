// What a sandbox reaches, what is risky about that, and why none can be had on this computer.
import './sandbox.css'
import type { ReactNode } from 'react'
import { type Sandbox, sandboxLines } from '#shared/sandbox.ts'
import { DetailList } from '../../clients/server-details.tsx'
import { useRequest } from '../../requests.ts'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { OutsideText } from '../../ui/outside-text.tsx'

export const SANDBOX_MEANS = 'It reaches only the folder that it works in, and the folders and hosts that you give it.'

/** `id` is that of the connection which has this sandbox already. */
export function SandboxWarnings({ sandbox, id }: { sandbox: Sandbox; id?: string }) {
  const { data } = useRequest('sandbox.check', { id, sandbox })
  return data?.warnings.map((warning) => (
    <Notice key={warning} tone="warning">
      <OutsideText text={warning} />
    </Notice>
  ))
}

export function SandboxSummary({ sandbox, id }: { sandbox: Sandbox; id?: string }) {
  const hasFolders = sandbox.read.length + sandbox.write.length > 0
  return (
    <div className="sandbox-summary stack-tight">
      <DetailList details={[...(hasFolders ? [] : [{ label: 'Folders', value: 'None' }]), ...sandboxLines(sandbox)]} />
      <SandboxWarnings sandbox={sandbox} id={id} />
    </div>
  )
}

/** Shows nothing where a sandbox can be had. `otherwise` is a button that goes on without one. */
export function SandboxProblem({ otherwise, onCheck }: { otherwise?: ReactNode; onCheck?: () => void }) {
  const { data: problem, reload } = useRequest('sandbox.problem', undefined)
  if (!problem) return null
  const again = () => {
    reload()
    onCheck?.()
  }
  return (
    <Notice
      tone="warning"
      title={<strong>The sandbox is not available on this computer</strong>}
      actions={
        <>
          <Button onClick={again}>Check again</Button>
          {otherwise}
        </>
      }
    >
      <OutsideText text={`${problem.reason} ${problem.advice}`} />
      <p>A server that is set to be confined does not start without it.</p>
    </Notice>
  )
}
