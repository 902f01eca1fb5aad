// Shows an opened bundle, and installs it as a new connection or in place of another version.
import { type ReactNode, useId, useState } from 'react'
import type { BundleValues, OpenedBundle } from '#shared/bundle.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { sizeOf } from '../activity/row-cells.tsx'
import { showConnection } from '../add-connection/add.ts'
import { PrivateChoice } from '../connections/private-choice.tsx'
import { SaveFailure } from '../connections/save-failure.tsx'
import { useAction } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Field, Input, Select } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { Notice } from '../ui/notice.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'
import { toast } from '../ui/toast.tsx'
import { count, shorten } from '../wording.ts'
import { BundleFacts } from './bundle-facts.tsx'
import { KeptSandbox, useBundleSandbox } from './bundle-sandbox.tsx'
import { chosenPaths, isAtFields, SettingFields, valuesToSend } from './setting-fields.tsx'

type Installed = OpenedBundle['installed'][number]

function wordsFor({ about }: OpenedBundle, replaced: Installed | undefined) {
  if (!replaced) return { verb: 'Install', subject: about.title, description: about.description }
  const kept = 'Its settings are kept, and a change to its tools waits for your review.'
  if (replaced.version === about.version)
    return { verb: 'Reinstall', subject: replaced.name, description: `The version is the same. ${kept}` }
  const [from, to] = [replaced, about].map(({ version }) => shorten(version, 40))
  return { verb: 'Update', subject: replaced.name, description: `From version ${from} to ${to}. ${kept}` }
}

function Contents({ opened: { file, unpackedBytes, sha256, runs, tools } }: { opened: OpenedBundle }) {
  return (
    <details className="disclosure">
      <summary>What it runs{tools.length > 0 && `, and the ${count(tools.length, 'tool')} that it announces`}</summary>
      <dl className="bundle-facts small">
        <dt>Command</dt>
        <dd className="mono">
          <LongText text={runs} />
        </dd>
        {tools.length > 0 && (
          <>
            <dt>Tools</dt>
            <dd>
              <LongText text={tools.map(({ name, description }) => `${name}  ${description}`).join('\n')} lines={10} />
            </dd>
          </>
        )}
        <dt>File</dt>
        <dd>
          <OutsideText text={file} />, {sizeOf(unpackedBytes)} unpacked
        </dd>
        <dt>SHA-256</dt>
        <dd className="mono">{sha256}</dd>
      </dl>
    </details>
  )
}

/** The dialog may open by itself, and a key that was meant for something else must then press nothing. */
const takeFocus = (element: HTMLElement | null) => element?.focus({ preventScroll: true })

const bringIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' })

interface InstallDialogProps {
  ticket: string
  opened: OpenedBundle
  forConnection: string | undefined
  /** Shown beside the buttons. */
  aside: ReactNode
  onClose: () => void
}

export function InstallDialog({ ticket, opened, forConnection, aside, onClose }: InstallDialogProps) {
  const { about, installed, missing } = opened
  const form = useId()
  const [target, setTarget] = useState(forConnection ?? installed[0]?.id ?? '')
  const [typed, setTyped] = useState<BundleValues>({})
  const [name, setName] = useState(opened.suggestedName)
  const [ticked, setTicked] = useState<boolean>()
  const { run, pending, failure } = useAction()
  const replaced = installed.find(({ id }) => id === target)
  const { fields } = replaced ?? opened
  const paths = chosenPaths(fields, typed)
  const { choice, sandbox } = useBundleSandbox(paths, failure)
  const isPrivate = ticked ?? (paths.length > 0 || fields.some(({ sensitive }) => sensitive))
  const { verb, subject, description } = wordsFor(opened, replaced)

  async function save(): Promise<string> {
    const values = valuesToSend(fields, typed)
    if (replaced) {
      await request('bundles.update', { ticket, id: replaced.id, values })
      toast(`${replaced.name} is now at version ${about.version}.`)
      return replaced.id
    }
    return (await request('bundles.install', { ticket, name, values, sandbox, private: isPrivate })).id
  }
  const submit = () =>
    pending ||
    run(async () => {
      showConnection(await save())
      onClose()
    })
  // Closing deletes the unpacked files, which are in use until the answer comes.
  const close = () => pending || onClose()

  const targets = installed.map((each) => ({
    value: each.id,
    label: spellOut(`In place of ${each.name}, version ${shorten(each.version, 40)}`),
  }))
  return (
    <Dialog
      wide
      title={
        <>
          {verb} <OutsideText text={shorten(subject, 100)} />
        </>
      }
      description={<LongText text={description} lines={3} />}
      onClose={close}
      footer={
        <>
          {pending && replaced ? (
            <p className="grow muted small" role="status">
              Starting it once. If that fails, nothing changes.
            </p>
          ) : (
            aside
          )}
          <Button aria-disabled={pending} onClick={close}>
            Cancel
          </Button>
          <Button type="submit" form={form} variant="primary" pending={pending}>
            {replaced || sandbox ? verb : 'Install without a sandbox'}
          </Button>
        </>
      }
    >
      <Form id={form} onSubmit={submit} refusal={failure}>
        {forConnection && !installed.some(({ id }) => id === forConnection) && (
          <Notice tone="warning">This file is another bundle, so it would be added as a new connection.</Notice>
        )}
        {replaced?.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            <LongText text={warning} />
          </Notice>
        ))}
        {missing && (
          <Notice tone="warning" title="It cannot start yet">
            <LongText text={missing} />
          </Notice>
        )}
        <div ref={takeFocus} tabIndex={-1} className="card padded stack-tight">
          <BundleFacts about={about} />
          <Contents opened={opened} />
        </div>
        {installed.length > 0 && (
          <Field label="Install it">
            <Select
              options={[...targets, { value: '', label: 'As another connection' }]}
              value={replaced?.id ?? ''}
              onChange={setTarget}
            />
          </Field>
        )}
        {replaced ? <KeptSandbox id={replaced.id} chosen={paths} /> : choice}
        <SettingFields fields={fields} typed={typed} failure={failure} onChange={setTyped} />
        {!replaced && (
          <>
            <Field label="Name" error={failure?.fields.name}>
              <Input value={name} onChange={setName} />
            </Field>
            <PrivateChoice checked={isPrivate} onChange={setTicked} />
          </>
        )}
        {failure && !isAtFields(failure, fields, ...(replaced ? [] : ['name', 'sandbox'])) && (
          <div ref={bringIntoView}>
            <SaveFailure failure={failure} onRetry={submit} />
          </div>
        )}
      </Form>
    </Dialog>
  )
}
