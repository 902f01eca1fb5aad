// What a bundle will reach: the sandbox that the person chose, with the folders and files of its settings.
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { Failure, type FailureReport } from '#shared/errors.ts'
import { NEW_SANDBOX, type Sandbox, type SandboxEdit, withEdit } from '#shared/sandbox.ts'
import { agreedEdit } from '../connections/sandbox/agreed-edit.tsx'
import { SandboxChoice } from '../connections/sandbox/sandbox-choice.tsx'
import { SandboxProblem, SandboxSummary } from '../connections/sandbox/sandbox-summary.tsx'
import { settle } from '../requests.ts'
import { request, useAppState } from '../state.ts'
import { Notice } from '../ui/notice.tsx'

/**
 * The paths as the engine spells them, without those that it would not give. Each is checked by itself, or a default
 * that does not exist would hide the warning about another, such as the home folder.
 */
function useGivenPaths(paths: string[]): string[] {
  const check = (path: string) => settle(request('sandbox.check', { sandbox: { write: [path] } }))
  const { data } = useQuery({
    queryKey: ['given paths', paths],
    queryFn: async () => (await Promise.all(paths.map(check))).flatMap((answer) => answer.data?.sandbox.write ?? []),
    placeholderData: keepPreviousData,
  })
  return data ?? paths
}

function withPaths(sandbox: Sandbox, paths: string[]): Sandbox {
  return {
    ...sandbox,
    write: [...new Set([...sandbox.write, ...paths.filter((path) => !sandbox.read.includes(path))])],
  }
}

function Unconfined() {
  return (
    <Notice tone="warning" title="It has no sandbox">
      It reaches all that you can: your files, your keys, your browser’s cookies and the network.
    </Notice>
  )
}

function errorOf(failure: FailureReport | undefined): string | undefined {
  // Why no sandbox can be had is on the screen already.
  if (failure?.code === 'failed' && failure.fields.sandbox) return 'Nothing was installed: no sandbox can be had here.'
  return failure?.fields.sandbox
}

/** For a new connection. The engine adds the chosen paths to the sandbox by itself. */
export function useBundleSandbox(chosen: string[], failure: FailureReport | undefined) {
  const paths = useGivenPaths(chosen)
  const [isOn, setOn] = useState(true)
  const [own, setOwn] = useState(NEW_SANDBOX)
  async function onEdit(given: SandboxEdit) {
    if (given.kind === 'remove-path' && paths.includes(given.target))
      throw new Failure('invalid', 'One of the bundle’s settings names this. Take it out there.')
    const edit = await agreedEdit(given)
    setOwn((old) => withEdit(old, edit))
  }
  const choice = (
    <div className="stack-tight">
      <SandboxChoice
        checked={isOn}
        sandbox={withPaths(own, paths)}
        error={isOn ? errorOf(failure) : undefined}
        onChange={setOn}
        onEdit={onEdit}
      />
      {!isOn && <Unconfined />}
    </div>
  )
  return { choice, sandbox: isOn ? own : null }
}

/** For an update, which keeps the connection's sandbox. A new setting may add a path to it. */
export function KeptSandbox({ id, chosen }: { id: string; chosen: string[] }) {
  const paths = useGivenPaths(chosen)
  const sandbox = useAppState(({ connections }) => connections.find((each) => each.id === id)?.sandbox)
  if (!sandbox) return <Unconfined />
  return (
    <div className="stack-tight">
      <p className="row-title">It stays in its sandbox</p>
      <SandboxProblem />
      <SandboxSummary id={id} sandbox={withPaths(sandbox, paths)} />
    </div>
  )
}
