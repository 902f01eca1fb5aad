// What a sandbox kept its server from, each with the button that allows it.
import { useEffect, useState } from 'react'
import { BLOCKED_WORDS, type BlockedAccess } from '#shared/sandbox.ts'
import type { ConnectionView } from '#shared/state.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { toastFailure, useAction } from '../../requests.ts'
import { navigate, routeTo } from '../../state.ts'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { OutsideText } from '../../ui/outside-text.tsx'
import { Section } from '../../ui/page.tsx'
import { TimeAgo } from '../../ui/time-ago.tsx'
import { toast } from '../../ui/toast.tsx'
import { count } from '../../wording.ts'
import { editSandbox } from './agreed-edit.tsx'

/** The server decides what is listed, and must not be able to put something else under a click. */
const INERT_MS = 600

function AllowButton({ id, blocked: { kind, target } }: { id: string; blocked: BlockedAccess }) {
  const { run, pending } = useAction()
  const [isInert, setInert] = useState(true)
  useEffect(() => {
    const timer = setTimeout(() => setInert(false), INERT_MS)
    return () => clearTimeout(timer)
  }, [])
  const what = `${BLOCKED_WORDS[kind]} ${spellOut(target)}`
  const allow = async () => {
    await editSandbox(id, { kind, target })
    toast(`Allowed ${what}.`)
    // This button is about to go, and would take the focus with it.
    document.querySelector<HTMLElement>('[role="tab"][aria-selected="true"]')?.focus()
  }
  return (
    <Button
      aria-label={`Allow ${what}`}
      aria-disabled={isInert}
      pending={pending}
      onClick={() => run(() => allow().catch(toastFailure))}
    >
      Allow
    </Button>
  )
}

function What({ blocked: { kind, target } }: { blocked: BlockedAccess }) {
  return (
    <>
      {BLOCKED_WORDS[kind]}{' '}
      <code>
        <OutsideText text={target} />
      </code>
    </>
  )
}

export function BlockedList({ connection: { id, blocked = [], sandbox } }: { connection: ConnectionView }) {
  if (blocked.length === 0) return null
  const description = [
    'Allow only what this server needs for its job.',
    blocked.some(({ kind }) => kind !== 'host') && 'Files are those that its own errors name.',
    sandbox?.network === 'none' &&
      blocked.some(({ kind }) => kind === 'host') &&
      'Allowing a host sets its network to accepted hosts.',
  ]
  // A repeated attempt must not move the rows.
  const rows = blocked.toSorted((a, b) => `${a.kind} ${a.target}`.localeCompare(`${b.kind} ${b.target}`))
  return (
    <Section title="Blocked" description={description.filter(Boolean).join(' ')}>
      <div className="card divided">
        {rows.map((each, at) => (
          <div key={`${at} ${each.kind} ${each.target}`} className="list-row sandbox-entry">
            <div className="grow">
              Kept from <What blocked={each} />
              <div className="muted small">
                {each.count > 1 && `${each.count} times, last `}
                <TimeAgo time={each.at} />
              </div>
            </div>
            {each.canAllow ? (
              <AllowButton id={id} blocked={each} />
            ) : (
              <span className="muted small">No sandbox gets this</span>
            )}
          </div>
        ))}
      </div>
    </Section>
  )
}

/** For the page's other tabs: the latest that could be allowed. */
export function BlockedNotice({ connection: { id, blocked = [], health } }: { connection: ConnectionView }) {
  const latest = blocked.find(({ canAllow }) => canAllow) ?? blocked[0]
  if (!latest) return null
  const actions = (
    <>
      <Button variant="ghost" onClick={() => navigate(routeTo('connections', id, 'sandbox'))}>
        See sandbox
      </Button>
      {latest.canAllow && <AllowButton key={`${latest.kind} ${latest.target}`} id={id} blocked={latest} />}
    </>
  )
  return (
    <Notice className="sandbox-blocked" tone={health.status === 'ready' ? 'neutral' : 'warning'} actions={actions}>
      The sandbox kept it from <What blocked={latest} />
      {blocked.length > 1 && `, and from ${count(blocked.length - 1, 'other thing')}`}.
    </Notice>
  )
}
