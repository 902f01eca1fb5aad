// What a connection's page has for a bundle: who made it, its settings, and a way to give it other files.
import { type ReactNode, useState } from 'react'
import type { BundleValues } from '#shared/bundle.ts'
import type { ConnectionView } from '#shared/state.ts'
import { SaveFailure } from '../connections/save-failure.tsx'
import { useAction, useRequest } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/form.tsx'
import { FailureNotice, Notice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Section } from '../ui/page.tsx'
import { toast } from '../ui/toast.tsx'
import { shorten } from '../wording.ts'
import { BundleFacts } from './bundle-facts.tsx'
import { pickBundle } from './bundle-queue.ts'
import { isAtFields, SettingFields, valuesToSend } from './setting-fields.tsx'

function useBundleSettings({ id, bundle, transport, health, secretsLost }: ConnectionView) {
  return useRequest(
    'bundles.settings',
    { id },
    { revision: JSON.stringify([bundle, transport, health.status, secretsLost]) },
  )
}

export function BundleSettings({ connection }: { connection: ConnectionView }) {
  const { id, bundle } = connection
  const settings = useBundleSettings(connection)
  const [typed, setTyped] = useState<BundleValues>({})
  const { run, pending, failure } = useAction()
  if (!bundle) return null
  const fields = settings.data?.fields ?? []
  const save = () =>
    run(async () => {
      await request('bundles.configure', { id, values: valuesToSend(fields, typed) })
      settings.reload()
      setTyped({})
      toast('Saved.')
    })
  return (
    <>
      <Section title="Bundle" actions={<Button onClick={() => pickBundle(id)}>Update from a file…</Button>}>
        <div className="card padded">
          <BundleFacts about={bundle.about} />
        </div>
      </Section>
      <FailureNotice failure={settings.failure} onRetry={settings.reload} />
      {fields.length > 0 && (
        <Form className="card padded stack" aria-label="Bundle settings" onSubmit={save} refusal={failure}>
          <SettingFields fields={fields} typed={typed} failure={failure} onChange={setTyped} />
          {!isAtFields(failure, fields) && <SaveFailure failure={failure} onRetry={save} />}
          <div className="row end">
            <Button type="submit" variant="primary" pending={pending}>
              Save
            </Button>
          </div>
        </Form>
      )}
    </>
  )
}

/** While its files are missing, that is the one problem to show. */
export function BundleNotice({ connection, otherwise }: { connection: ConnectionView; otherwise: ReactNode }) {
  const { id, bundle } = connection
  const { data } = useBundleSettings(connection)
  if (!bundle || !data?.filesMissing) return otherwise
  const { title, version } = bundle.about
  return (
    <Notice
      tone="warning"
      title="The bundle’s files are not on this computer"
      actions={<Button onClick={() => pickBundle(id)}>Choose the file…</Button>}
    >
      A backup leaves them out. Choose or drop the file of <OutsideText text={shorten(`${title} ${version}`, 120)} />,
      or a newer one. Your settings are kept.
    </Notice>
  )
}
