// Shows every server of an import with its whole command. Confirming the import is the consent to run them.
import { useId, useRef, useState } from 'react'
import type { Imported, ImportPlan, ImportServer, SecretMarks } from '#shared/contract/clients.ts'
import { PrivateChoice } from '../connections/private-choice.tsx'
import { SandboxChoice } from '../connections/sandbox/sandbox-choice.tsx'
import { SaveFailure } from '../connections/save-failure.tsx'
import { useAction } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Checkbox } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { Notice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Badge } from '../ui/status.tsx'
import { ValueMarks } from '../ui/value-marks.tsx'
import { count } from '../wording.ts'
import { useClients } from './client-status.tsx'
import { PlainHttpChoice } from './plain-http-choice.tsx'
import { AskFields, DetailList, lacksValue, SkippedList, type Values } from './server-details.tsx'

interface Choice {
  wanted: boolean
  values: Values
  /** Left out, as suggested. */
  private?: boolean
  confined?: boolean
  allowHttp?: boolean
}

const UNTOUCHED: Choice = { wanted: true, values: {} }

function isUnfinished({ asks, plainHttp }: ImportServer, { values, allowHttp }: Choice): boolean {
  return asks.some((ask) => lacksValue(ask, values)) || (plainHttp !== null && !allowHttp)
}

interface RowProps {
  server: ImportServer
  whose: string
  choice: Choice
  tried: boolean
  secret: Record<string, boolean>
  onChange: (choice: Choice) => void
  onMark: (id: string, secret: boolean) => void
}

function ServerRow({ server, whose, choice, tried, secret, onChange, onMark }: RowProps) {
  return (
    <div className="server-row stack-tight" role="group" aria-label={server.name}>
      <div className="row wrap">
        <Checkbox checked={choice.wanted} onChange={(wanted) => onChange({ ...choice, wanted })}>
          <span className="row-title">
            <OutsideText text={server.name} />
          </span>
        </Checkbox>
        <span className="grow muted small">{whose}</span>
        {!server.enabled && <Badge>Stays switched off</Badge>}
        {server.existing ? (
          <Badge tone="ok">{server.switchesOn ? 'In Patchbay, and will be switched on' : 'Already in Patchbay'}</Badge>
        ) : (
          server.secrets > 0 && <Badge tone="accent">{count(server.secrets, 'secret')} to the vault</Badge>
        )}
      </div>
      {choice.wanted && (!server.existing || server.switchesOn) && (
        <div className="server-row-body stack-tight">
          <p className="code-block">
            <OutsideText text={server.target} />
          </p>
          {server.plainHttp && (
            <PlainHttpChoice
              name={server.name}
              warning={server.plainHttp}
              checked={choice.allowHttp ?? false}
              error={tried ? 'Allow it, or untick this server.' : undefined}
              onChange={(allowHttp) => onChange({ ...choice, allowHttp })}
            />
          )}
          <DetailList details={server.details} />
          {server.notes.map((note) => (
            <p key={note} className="muted small">
              <OutsideText text={note} />
            </p>
          ))}
          {server.values.length > 0 && (
            <details className="disclosure">
              <summary>Which values are secret</summary>
              <ValueMarks
                marks={server.values.map((mark) => ({ ...mark, secret: secret[mark.id] ?? mark.secret }))}
                onChange={onMark}
              />
            </details>
          )}
          {server.sandboxOffer && (
            <SandboxChoice
              checked={choice.confined ?? false}
              sandbox={server.sandboxOffer}
              onChange={(confined) => onChange({ ...choice, confined })}
            />
          )}
          {!server.existing && (
            <PrivateChoice
              checked={choice.private ?? server.suggestsPrivate}
              onChange={(on) => onChange({ ...choice, private: on })}
            />
          )}
          <AskFields
            asks={server.asks}
            values={choice.values}
            tried={tried}
            onChange={(values) => onChange({ ...choice, values })}
          />
        </div>
      )}
    </div>
  )
}

interface ReviewProps {
  plan: ImportPlan
  /** Plans the same import again, with the person's word on what is secret. */
  replan: (secret: SecretMarks) => Promise<ImportPlan>
  onImported: (plan: string, imported: Imported) => void
  onBack: () => void
  onClose: () => void
}

export function ImportReview({ plan: firstPlan, replan, onImported, onBack, onClose }: ReviewProps) {
  const [{ plan, secret: planned }, setShown] = useState<{ plan: ImportPlan; secret: SecretMarks }>({
    plan: firstPlan,
    secret: {},
  })
  const [secret, setSecret] = useState(planned)
  const latest = useRef(secret)
  const form = useId()
  const { data: clients = [] } = useClients()
  const [choices, setChoices] = useState<Record<string, Choice>>({})
  const [everyone, setEveryone] = useState(false)
  const [tries, setTries] = useState(0)
  const { run, pending, failure } = useAction()
  const choiceOf = ({ key }: ImportServer) => choices[key] ?? UNTOUCHED
  const wanted = plan.servers.filter((server) => choiceOf(server).wanted)
  const fresh = wanted.filter(({ existing }) => !existing)
  const commands = wanted.filter(({ local, existing, switchesOn }) => local && (!existing || switchesOn)).length

  function mark(key: string, id: string, isSecret: boolean) {
    const next = { ...secret, [key]: { ...secret[key], [id]: isSecret } }
    latest.current = next
    setSecret(next)
    run(async () => {
      try {
        const replanned = await replan(next)
        if (latest.current === next) setShown({ plan: replanned, secret: next })
      } catch (error) {
        setSecret(planned)
        throw error
      }
    })
  }

  function submit() {
    if (pending) return
    if (wanted.some((server) => isUnfinished(server, choiceOf(server)))) return setTries(tries + 1)
    const servers = wanted.map((server) => ({
      key: server.key,
      values: choiceOf(server).values,
      private: choiceOf(server).private ?? server.suggestsPrivate,
      sandbox: (choiceOf(server).confined && server.sandboxOffer) || undefined,
      allowHttp: choiceOf(server).allowHttp,
    }))
    run(async () => onImported(plan.id, await request('imports.apply', { plan: plan.id, servers, everyone })))
  }

  return (
    <Dialog
      wide
      title="Import servers"
      description={
        commands > 0 &&
        `${commands === 1 ? 'The command below runs' : 'The commands below run'} on this computer with your permissions, unless you choose a sandbox. Import only what you trust.`
      }
      onClose={onClose}
      footer={
        <>
          <Button onClick={onBack}>Back</Button>
          <Button variant="primary" type="submit" form={form} pending={pending} aria-disabled={wanted.length === 0}>
            {fresh.length > 0 ? `Import ${count(fresh.length, 'server')}` : 'Continue'}
          </Button>
        </>
      }
    >
      <Form id={form} refusal={tries} onSubmit={submit}>
        {plan.servers.length === 0 ? (
          <Notice>No servers were found to import.</Notice>
        ) : (
          <div className="card divided">
            {plan.servers.map((server) => (
              <ServerRow
                key={server.key}
                server={server}
                whose={clients.flatMap(({ id, name }) => (server.clients.includes(id) ? [name] : [])).join(', ')}
                choice={choiceOf(server)}
                tried={tries > 0}
                secret={secret[server.key] ?? {}}
                onMark={(id, isSecret) => mark(server.key, id, isSecret)}
                onChange={(choice) => setChoices({ ...choices, [server.key]: choice })}
              />
            ))}
          </div>
        )}
        {fresh.some((server) => server.clients.length > 0) && (
          <Checkbox checked={everyone} onChange={setEveryone}>
            Switch them on for every agent, not only those that had them
          </Checkbox>
        )}
        <SkippedList skipped={plan.skipped} open={plan.servers.length < 3} />
        <SaveFailure failure={failure} onRetry={submit} />
      </Form>
    </Dialog>
  )
}
