// The servers that a project's own files define, and whether the person trusts each.
import { useState } from 'react'
import type { ProjectView } from '#shared/agent.ts'
import type { ProjectEntry } from '#shared/contract/clients.ts'
import { SandboxChoice } from '../connections/sandbox/sandbox-choice.tsx'
import { send, useAction, useRequest } from '../requests.ts'
import { request, routeTo, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/confirm.tsx'
import { Form } from '../ui/form.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Section } from '../ui/page.tsx'
import { Status } from '../ui/status.tsx'
import { AskFields, DetailList, lacksValue, SkippedList, type Values } from './server-details.tsx'

async function remove(id: string): Promise<void> {
  const description =
    'Its connection is removed, with its switches, secrets and sign-in. The project’s file stays as it is.'
  if (await confirm({ title: 'Stop trusting this server?', description, action: 'Stop trusting', danger: true })) {
    send('connections.remove', { id })
  }
}

function Trusted({ name, connectionId, gone }: { name: string; connectionId: string; gone?: boolean }) {
  return (
    <div className="list-row" role="group" aria-label={name}>
      <a className="row-title" href={`#/${routeTo('connections', connectionId)}`}>
        <OutsideText text={name} />
      </a>
      <span className="grow row">
        <Status tone={gone ? 'neutral' : 'ok'}>{gone ? 'No longer in the project’s files' : 'Trusted'}</Status>
      </span>
      <Button size="small" onClick={() => void remove(connectionId)}>
        Stop trusting…
      </Button>
    </div>
  )
}

function Untrusted({ project, entry }: { project: string; entry: ProjectEntry }) {
  const [values, setValues] = useState<Values>({})
  const [sandbox, setSandbox] = useState(false)
  const isConfined = useAppState(({ connections }) =>
    connections.some((each) => each.id === entry.connectionId && each.sandbox),
  )
  const [tries, setTries] = useState(0)
  const { run, pending, failure } = useAction()

  function trust() {
    if (entry.asks.some((ask) => lacksValue(ask, values))) return setTries(tries + 1)
    run(() => request('projectFiles.trust', { project, hash: entry.hash, values, sandbox }))
  }

  return (
    <Form className="server-row stack-tight" aria-label={entry.name} refusal={tries} onSubmit={trust}>
      <div className="row">
        <span className="row-title">
          <OutsideText text={entry.name} />
        </span>
        <Status tone="warning">{entry.state === 'changed' ? 'Edited since you trusted it' : 'Not trusted'}</Status>
      </div>
      <DetailList details={entry.details} />
      <AskFields asks={entry.asks} values={values} tried={tries > 0} onChange={setValues} />
      {isConfined ? (
        <p className="muted small">It stays in its sandbox, which is given this project.</p>
      ) : (
        entry.canBeConfined && <SandboxChoice checked={sandbox} onChange={setSandbox} />
      )}
      <FailureNotice failure={failure} />
      <div className="row end">
        <Button type="submit" pending={pending}>
          Trust and start
        </Button>
      </div>
    </Form>
  )
}

export function ProjectFiles({ project: { path } }: { project: ProjectView }) {
  const revision = useAppState(({ connections }) => connections.length)
  const { data, failure, reload } = useRequest('projectFiles.list', { project: path }, { revision, stale: 'clients' })
  return (
    <Section
      title="Servers in this project’s files"
      description="Nothing here runs until you trust that exact entry, and an edit asks again. They are offered in this project only."
    >
      <FailureNotice failure={failure} onRetry={reload} />
      {data && (
        <div className="card divided">
          {data.entries.map((entry) =>
            entry.state === 'trusted' && entry.connectionId ? (
              <Trusted key={entry.hash} name={entry.name} connectionId={entry.connectionId} />
            ) : (
              <Untrusted key={entry.hash} project={path} entry={entry} />
            ),
          )}
          {data.gone.map((each) => (
            <Trusted key={each.connectionId} {...each} gone />
          ))}
          {data.entries.length + data.gone.length === 0 && (
            <p className="padded muted">
              None yet. Servers in <code>.patchbay/mcp.json</code>, <code>.mcp.json</code>, or the project’s file for
              Cursor, VS Code or pi appear here.
            </p>
          )}
        </div>
      )}
      <SkippedList skipped={data?.skipped ?? []} open />
    </Section>
  )
}
