// What a bundle will reach: the sandbox that the person chose, with the folders and files of its settings.
import { useState } from 'react'
import { Failure } from '#shared/errors.ts'
import { NEW_SANDBOX, type Sandbox, type SandboxEdit, withEdit } from '#shared/sandbox.ts'
import { agreedEdit } from '../connections/sandbox/agreed-edit.tsx'
import { SandboxChoice } from '../connections/sandbox/sandbox-choice.tsx'
import { SandboxProblem, SandboxSummary } from '../connections/sandbox/sandbox-summary.tsx'
import { useAppState } from '../state.ts'
import { Notice } from '../ui/notice.tsx'

function withPaths(sandbox: Sandbox, paths: string[]): Sandbox {
  return { ...sandbox, write: [...new Set([...sandbox.write, ...paths.filter((path) => !sandbox.read.includes(path))])] }
}

function Unconfined() {
  return (
    <Notice tone="warning" title="It has no sandbox">
      It reaches all that you can: your files, your keys, your browser’s cookies and the network.
    </Notice>
  )
}

/** For a new connection. The engine adds `paths` to the sandbox by itself. */
export function useBundleSandbox(paths: string[], error: string | undefined) {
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
        error={isOn ? error : undefined}
        onChange={setOn}
        onEdit={onEdit}
      />
      {!isOn && <Unconfined />}
    </div>
  )
  return { choice, sandbox: isOn ? own : null }
}

/** For an update, which keeps the connection's sandbox. A new setting may add a path to it. */
export function KeptSandbox({ id, paths }: { id: string; paths: string[] }) {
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
