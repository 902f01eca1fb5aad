// One box for whatever a service's instructions give: an address is added at once, and all else goes to the import.
import { useState } from 'react'
import { Failure } from '#shared/errors.ts'
import { freeName, takenNames } from '#shared/free-name.ts'
import { type Service, serviceAt } from '#shared/services.ts'
import { isBundleName, openBundleFiles } from '../bundles/bundle-queue.ts'
import { ImportDialog } from '../clients/import-dialog.tsx'
import { PrivateChoice } from '../connections/private-choice.tsx'
import { useAction } from '../requests.ts'
import { useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Field, Input, TextArea } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { VaultFirst } from '../vault/vault-first.tsx'
import { addConnection } from './add.ts'
import { nameForAddress } from './names.ts'

export function PasteBox({ onGuide }: { onGuide: (service: Service) => void }) {
  const taken = useAppState(({ connections }) => takenNames(connections))
  const [text, setText] = useState('')
  const [typedName, setTypedName] = useState<string>()
  const [ticked, setTicked] = useState<boolean>()
  const [importing, setImporting] = useState<string>()
  const { run, pending, failure, clear } = useAction()
  const url = /^\s*([a-z][a-z0-9+.-]*:\/\/\S*)\s*$/i.exec(text)?.[1]
  const name = typedName ?? freeName(nameForAddress(url ?? ''), taken)
  const service = url ? serviceAt(url) : undefined
  // Whether an unknown address needs a sign-in shows only once it is added.
  const isPrivate = ticked ?? service?.auth.kind !== 'none'

  const needsVault = failure?.code === 'vault_unavailable'

  const goOn = async () => {
    if (!text.trim()) throw new Failure('invalid', 'Paste an address, a command line or a snippet of JSON first.')
    if (url && isBundleName(URL.parse(url)?.pathname ?? ''))
      throw new Failure('invalid', 'This is the address of a bundle. Download it, then drop the file on this window.')
    if (/^(?:\/|[a-z]:\\).*$/i.test(text.trim()) && isBundleName(text.trim())) return openBundleFiles([text.trim()])
    if (!url) {
      // The text may hold a key, which must not stay on the screen behind the review, or after it.
      setText('')
      return setImporting(text)
    }
    if (service && ('guide' in service.auth || service.oauth || service.restriction))
      return onGuide({ ...service, url })
    await addConnection({ name, private: isPrivate, service: service?.id, transport: { kind: 'http', url } })
  }

  return (
    <>
      <div className="card padded stack-tight">
        <Form className="paste-row" onSubmit={() => run(goOn)} refusal={failure}>
          <Field
            label="Paste a URL, a command or a JSON snippet"
            error={failure?.fields.name || needsVault ? undefined : failure?.message}
          >
            <TextArea
              mono
              rows={1}
              placeholder="https://mcp.example.com/mcp"
              value={text}
              onChange={(typed) => {
                clear()
                setText(typed)
              }}
              onKeyDown={(event) => {
                if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
                event.preventDefault()
                if (!pending) run(goOn)
              }}
            />
          </Field>
          {url && (
            <Field label="Name" error={failure?.fields.name}>
              <Input value={name} onChange={setTypedName} />
            </Field>
          )}
          <Button type="submit" variant="primary" pending={pending}>
            Add
          </Button>
        </Form>
        {url && <PrivateChoice checked={isPrivate} onChange={setTicked} />}
        {needsVault && <VaultFirst failure={failure} onRetry={() => run(goOn)} />}
      </div>
      {importing && <ImportDialog open text={importing} onClose={() => setImporting(undefined)} />}
    </>
  )
}
