// The review's servers: whether each moves, which of its values are secret, and which of its tools only read.
import type { MoveServer, ServerTools } from '#shared/contract/move.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { DetailList } from '../clients/server-details.tsx'
import { PRIVATE_MEANS } from '../connections/private-choice.tsx'
import { SANDBOX_MEANS, SandboxSummary } from '../connections/sandbox/sandbox-summary.tsx'
import { Checkbox } from '../ui/field.tsx'
import { OutsideText } from '../ui/outside-text.tsx'
import { Section } from '../ui/page.tsx'
import { Badge, Status } from '../ui/status.tsx'
import { ValueMarks } from '../ui/value-marks.tsx'
import { count, shorten } from '../wording.ts'
import { FoldedRow } from './folded-row.tsx'
import { type OfferedAgent, toggled, useDraft } from './move-state.ts'
import type { Review } from './use-review.ts'

const SHOWN_AS_MARKS = ['Environment', 'Headers']

interface ServerProps {
  server: MoveServer
  tools: ServerTools | undefined
}

function Reads({ server: { key }, tools }: ServerProps) {
  const { notReads } = useDraft()
  const unticked = notReads[key] ?? []
  if (!tools?.reads.length) return null
  return (
    <fieldset>
      <legend className="field-label">These seem only to read. Ticked, they run without asking.</legend>
      <div className="choices move-reads">
        {tools.reads.map(({ name, description }) => (
          <span key={name} title={spellOut(shorten(description, 400))}>
            <Checkbox
              checked={!unticked.includes(name)}
              onChange={(on) => useDraft.setState({ notReads: { ...notReads, [key]: toggled(unticked, name, !on) } })}
            >
              <code>
                <OutsideText text={name} />
              </code>
            </Checkbox>
          </span>
        ))}
      </div>
    </fieldset>
  )
}

function Details({ server, tools }: ServerProps) {
  const { secret, sandbox } = useDraft()
  const { key, target, details, values, stays, sandboxOffer } = server
  const marks = values.map((mark) => ({ ...mark, secret: secret[key]?.[mark.id] ?? mark.secret }))
  return (
    <>
      <p className="code-block">
        <OutsideText text={target} />
      </p>
      <DetailList details={details.filter(({ label }) => marks.length === 0 || !SHOWN_AS_MARKS.includes(label))} />
      {sandboxOffer && sandbox?.includes(key) && <SandboxSummary sandbox={sandboxOffer} />}
      <ValueMarks
        marks={marks}
        onChange={(id, isSecret) =>
          useDraft.setState({ secret: { ...secret, [key]: { ...secret[key], [id]: isSecret } } })
        }
      />
      {!stays && <Reads server={server} tools={tools} />}
    </>
  )
}

function Outlook({ server, tools }: ServerProps) {
  const { leaveOut, notReads, typingFor } = useDraft()
  if (leaveOut.includes(server.key)) return 'Left out'
  if (tools?.problem) return <Status tone="warning">Did not start</Status>
  if (server.stays) return <Status tone="warning">Stays in its file</Status>
  if (!tools && typingFor === server.key) return 'Starts when you have typed'
  if (!tools) {
    return (
      <Status tone="neutral" busy>
        Starting…
      </Status>
    )
  }
  if (tools.needsSignIn) return 'Sign in after the move'
  const reads = tools.reads.filter(({ name }) => !notReads[server.key]?.includes(name)).length
  return `${count(tools.toolCount, 'tool')}${reads > 0 ? `, ${count(reads, 'read')}` : ''}`
}

function ServerRow({ server, tools, whose }: ServerProps & { whose: string }) {
  const { leaveOut, private: ticked, sandbox = [] } = useDraft()
  const { key, name, existing, values } = server
  const secrets = values.filter(({ secret }) => secret).length
  return (
    <FoldedRow name={name} details={<Details server={server} tools={tools} />}>
      <div className="move-server">
        <Checkbox
          checked={!leaveOut.includes(key)}
          onChange={(on) => useDraft.setState({ leaveOut: toggled(leaveOut, key, !on) })}
        >
          <span className="row-title">
            <OutsideText text={name} />
          </span>
        </Checkbox>
      </div>
      <span className="grow muted small">{whose}</span>
      {existing && <Badge>Already in Patchbay</Badge>}
      {secrets > 0 && <Badge tone="accent">{count(secrets, 'secret')}</Badge>}
      {server.sandboxOffer && (
        <span title={SANDBOX_MEANS}>
          <Checkbox
            checked={sandbox.includes(key)}
            disabled={leaveOut.includes(key)}
            onChange={(on) => useDraft.setState({ sandbox: toggled(sandbox, key, on) })}
          >
            <span className="small">Sandbox</span>
          </Checkbox>
        </span>
      )}
      <span title={PRIVATE_MEANS}>
        <Checkbox
          checked={ticked?.[key] ?? server.private}
          disabled={leaveOut.includes(key)}
          onChange={(on) => useDraft.setState({ private: { ...ticked, [key]: on } })}
        >
          <span className="small">Private</span>
        </Checkbox>
      </span>
      <span className="move-outlook row end muted small">
        <Outlook server={server} tools={tools} />
      </span>
    </FoldedRow>
  )
}

export function ServerRows({ review, offered }: { review: Review; offered: OfferedAgent[] }) {
  const servers = review.plan?.servers ?? []
  if (servers.length === 0) return null
  const whose = ({ clients }: MoveServer) =>
    offered.flatMap(({ client, name }) => (clients.includes(client) ? name : [])).join(', ')
  return (
    <Section
      title="Servers"
      description="Each is started for a moment, to list its tools. Open a row to say which only read, and which values are secret. Patchbay asks before an agent copies text from a private one to another. One in a sandbox reaches only the folders and hosts that you give it."
    >
      <div className="card divided">
        {servers.map((server) => (
          <ServerRow key={server.key} server={server} tools={review.toolsOf(server)} whose={whose(server)} />
        ))}
      </div>
    </Section>
  )
}
