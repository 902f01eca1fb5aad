// Checks a folder or a host that a sandbox is to get, and asks first if giving it is risky.
import { Failure } from '#shared/errors.ts'
import { NEW_SANDBOX, type SandboxEdit, withEdit } from '#shared/sandbox.ts'
import { request } from '../../state.ts'
import { confirm } from '../../ui/confirm.tsx'
import { OutsideText } from '../../ui/outside-text.tsx'

/** Answers with the edit as the engine spells it. Throws a `cancelled` Failure if the person says no. */
export async function agreedEdit(edit: SandboxEdit, id?: string): Promise<SandboxEdit> {
  if (edit.kind !== 'read' && edit.kind !== 'write' && edit.kind !== 'host') return edit
  const { sandbox, warnings } = await request('sandbox.check', { id, sandbox: withEdit(NEW_SANDBOX, edit) })
  const [warning] = warnings
  const title = edit.kind === 'read' ? 'Let the server read this?' : 'Let the server change this?'
  if (
    warning &&
    !(await confirm({ title, description: <OutsideText text={warning} />, action: 'Allow', danger: true }))
  )
    throw new Failure('cancelled', 'The sandbox was not changed.')
  const [target] = [...sandbox.read, ...sandbox.write, ...sandbox.hosts]
  return target === undefined ? { kind: 'network', network: sandbox.network } : { kind: edit.kind, target }
}

export async function editSandbox(id: string, edit: SandboxEdit): Promise<void> {
  await request('sandbox.edit', { id, edit: await agreedEdit(edit, id) })
}
