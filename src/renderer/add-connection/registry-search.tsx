// Searches the MCP Registry, only when the person asks, and lists what it finds.
import { Library, Package, SearchX, WifiOff } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { OutputOf } from '#shared/contract/index.ts'
import type { RegistryEntry } from '#shared/registry.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { openBundles } from '../bundles/bundle-queue.ts'
import { useAction } from '../requests.ts'
import { request } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { Field, Input } from '../ui/field.tsx'
import { Form } from '../ui/form.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { FailureNotice } from '../ui/notice.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'
import { Badge } from '../ui/status.tsx'
import { count } from '../wording.ts'
import { RegistryDialog } from './registry-dialog.tsx'

type Found = OutputOf<'registry.search'> & { query: string }

function InstallBundle({ entry: { title, bundles } }: { entry: RegistryEntry }) {
  const label = `Install ${spellOut(title)} as a bundle`
  const open = ({ url, sha256 }: RegistryEntry['bundles'][number]) =>
    openBundles([{ source: { url, sha256 }, label: title }])
  const [first, second] = bundles
  if (!first) return null
  if (!second) {
    return (
      <Button aria-label={label} title={spellOut(first.url)} onClick={() => open(first)}>
        Install
      </Button>
    )
  }
  return (
    <Menu trigger={<Button aria-label={label}>Install…</Button>}>
      {bundles.map((bundle, index) => (
        <MenuItem key={index} icon={Package} onSelect={() => open(bundle)}>
          <OutsideText text={bundle.label} />
        </MenuItem>
      ))}
    </Menu>
  )
}

function EntryRow({ entry, onAdd }: { entry: RegistryEntry; onAdd: () => void }) {
  const usable = entry.options.length > 0
  return (
    <li className="list-row">
      <div className="grow">
        <div className="row wrap">
          <span className="row-title">
            <OutsideText text={entry.title} />
          </span>
          {entry.bundles.length > 0 && <Badge>Bundle</Badge>}
          {entry.deprecated && <Badge tone="warning">Deprecated</Badge>}
        </div>
        <div>
          <LongText text={entry.description} lines={3} />
        </div>
        <div className="muted small">
          <OutsideText text={`${entry.name} · ${entry.version}`} />
        </div>
        {!usable && entry.bundles.length === 0 && (
          <div className="muted small">
            <OutsideText text={entry.unusable.join(' ') || 'It names no address and no package.'} />
          </div>
        )}
      </div>
      <InstallBundle entry={entry} />
      {usable && (
        <Button aria-label={`Add ${spellOut(entry.title)}`} onClick={onAdd}>
          Add
        </Button>
      )}
    </li>
  )
}

/** `asked` is searched at once: the person submitted it on the page before. */
export function RegistrySearch({ asked }: { asked: string }) {
  const [query, setQuery] = useState(asked)
  const [found, setFound] = useState<Found>()
  const [chosen, setChosen] = useState<RegistryEntry>()
  const { run, pending, failure } = useAction()
  const latest = useRef(0)

  /** Given the results so far, loads their next page. Only the latest search may show its answer. */
  const search = (before?: Found) =>
    run(async () => {
      const round = ++latest.current
      const input = { query: before?.query ?? query, cursor: before?.nextCursor ?? undefined }
      setFound(before)
      const page = await request('registry.search', input)
      if (round !== latest.current) return
      const entries = [...(before?.entries ?? []), ...page.entries]
      setFound({ ...page, query: input.query, entries, unreadable: page.unreadable + (before?.unreadable ?? 0) })
    })
  const searchAsked = useEffectEvent(() => asked && search())
  useEffect(() => void searchAsked(), [])

  const retry = () => search(found)
  return (
    <div className="stack">
      <Form className="paste-row" role="search" onSubmit={() => search()} refusal={failure}>
        <Field label="Server name" error={failure?.fields.query}>
          <Input autoFocus type="search" placeholder="postgres" value={query} onChange={setQuery} />
        </Field>
        <Button type="submit" variant="primary" pending={pending}>
          Search
        </Button>
      </Form>
      {pending && (
        <p className="muted small" role="status">
          Searching. The registry can take half a minute.
        </p>
      )}
      {!found && !failure && !pending && (
        <EmptyState icon={Library} title="Search by name">
          Nothing is sent to the registry until you search.
        </EmptyState>
      )}
      {found?.entries.length === 0 && !found.nextCursor && (
        <EmptyState icon={SearchX} title="No server has that in its name">
          The registry searches names only. Try one short word, such as the product’s.
        </EmptyState>
      )}
      {found && found.entries.length > 0 && (
        <ul className="card divided" aria-label="Servers found">
          {found.entries.map((entry, index) => (
            <EntryRow key={index} entry={entry} onAdd={() => setChosen(entry)} />
          ))}
        </ul>
      )}
      {found && found.unreadable > 0 && (
        <p className="muted small">Left out: {count(found.unreadable, 'server')} that could not be read.</p>
      )}
      {failure?.code === 'offline' ? (
        <div role="alert">
          <EmptyState
            icon={WifiOff}
            title="The registry cannot be reached"
            actions={<Button onClick={retry}>Try again</Button>}
          >
            {failure.message} Your connections do not depend on it.
          </EmptyState>
        </div>
      ) : (
        !failure?.fields.query && <FailureNotice failure={failure} onRetry={retry} />
      )}
      {found?.nextCursor && !failure && (
        <div>
          <Button pending={pending} onClick={retry}>
            Show more
          </Button>
        </div>
      )}
      {chosen && <RegistryDialog entry={chosen} onClose={() => setChosen(undefined)} />}
    </div>
  )
}
