// The first page of Add connection: the paste box, the other ways in, and a tile for each known service.
import './add-connection.css'
import { Folder, Library, Package, SearchX, SlidersHorizontal } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Service, SERVICES } from '#shared/services.ts'
import { pickBundle } from '../bundles/bundle-queue.ts'
import { navigate, routeTo, useAppState } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { SearchInput } from '../ui/field.tsx'
import { Page, Section } from '../ui/page.tsx'
import { FolderDialog } from './folder-dialog.tsx'
import { PasteBox } from './paste-box.tsx'
import { addedServices, ServiceDialog } from './service-dialog.tsx'
import { ServiceMark } from './service-icon.tsx'

const ACTIONS = { browser: 'Sign in', none: 'Add', token: 'Set up', 'own-client': 'Set up' }

interface TileProps {
  icon: ReactNode
  title: string
  about: string
  restriction?: string
  action?: string
  onClick: () => void
}

function Tile({ icon, title, about, restriction, action, onClick }: TileProps) {
  return (
    <button type="button" className="card gallery-tile" onClick={onClick}>
      {icon}
      <span className="grow">
        <span className="row-title truncate">{title}</span>
        <span className="muted small truncate">{about}</span>
        {restriction && <span className="gallery-restriction small">{restriction}</span>}
      </span>
      {action && <span className="gallery-action small">{action}</span>}
    </button>
  )
}

function Services({ onChoose }: { onChoose: (service: Service) => void }) {
  const added = useAppState(addedServices)
  const [filter, setFilter] = useState('')
  const wanted = filter.trim().toLowerCase()
  const shown = SERVICES.filter(({ name, about }) => `${name} ${about}`.toLowerCase().includes(wanted))
  const toRegistry = () => navigate(routeTo('add-connection', 'registry', filter.trim()))
  return (
    <Section title="Services" actions={<SearchInput label="Search services" value={filter} onChange={setFilter} />}>
      <div className="gallery">
        {shown.map((service) => (
          <Tile
            key={service.id}
            icon={<ServiceMark service={service} />}
            title={service.name}
            about={added.includes(service.id) ? 'Already added' : service.about}
            restriction={service.restriction}
            action={added.includes(service.id) ? 'Add another' : ACTIONS[service.auth.kind]}
            onClick={() => onChoose(service)}
          />
        ))}
      </div>
      {shown.length === 0 && (
        <EmptyState
          icon={SearchX}
          title="No service here matches"
          actions={<Button onClick={toRegistry}>Search the MCP Registry</Button>}
        >
          The public registry lists many more.
        </EmptyState>
      )}
    </Section>
  )
}

export function Gallery({ withFolder }: { withFolder: boolean }) {
  const [chosen, setChosen] = useState<Service | 'folder' | undefined>(withFolder ? 'folder' : undefined)
  const close = () => setChosen(undefined)
  const others = [
    { Icon: Folder, title: 'Folder', about: 'Your files. No account needed', onClick: () => setChosen('folder') },
    { Icon: Package, title: 'Bundle', about: 'Pick or drop an .mcpb or .dxt file', onClick: () => pickBundle() },
    {
      Icon: Library,
      title: 'MCP Registry',
      about: 'Search the public list',
      onClick: () => navigate('add-connection/registry'),
    },
    {
      Icon: SlidersHorizontal,
      title: 'Set up by hand',
      about: 'An address or a command',
      onClick: () => navigate('add-connection/manual'),
    },
  ]
  return (
    <Page title="Add connection" back={{ route: 'connections', label: 'Connections' }}>
      <div className="stack-tight">
        <PasteBox onGuide={setChosen} />
        <div className="gallery gallery-ways">
          {others.map(({ Icon, ...tile }) => (
            <Tile
              key={tile.title}
              {...tile}
              icon={
                <span className="tile">
                  <Icon aria-hidden />
                </span>
              }
            />
          ))}
        </div>
      </div>
      <Services onChoose={setChosen} />
      {chosen === 'folder' && <FolderDialog onClose={close} />}
      {typeof chosen === 'object' && <ServiceDialog service={chosen} onClose={close} />}
    </Page>
  )
}
