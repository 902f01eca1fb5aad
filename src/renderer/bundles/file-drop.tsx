// Takes files that are dropped anywhere on the window: a bundle is installed, and a config file is imported.
import './bundles.css'
import { PackagePlus } from 'lucide-react'
import { useEffect, useState } from 'react'
import { ImportDialog } from '../clients/import-dialog.tsx'
import { EmptyState } from '../ui/empty-state.tsx'
import { toast } from '../ui/toast.tsx'
import { count } from '../wording.ts'
import { isBundleName, openBundleFiles } from './bundle-queue.ts'

/** A config file may have any name, so only what is plainly something else is turned away. */
const NOT_TEXT = /^(image|audio|video|font)\/|zip|tar|compressed|pdf/

interface Dropped {
  kind: 'bundle' | 'config' | 'refused'
  path: string
  /** What is said if it is left out. */
  why: string
}

function describe(item: DataTransferItem): Dropped[] {
  const file = item.getAsFile()
  if (!file) return []
  const { name, type } = file
  const path = window.patchbay.pathOf(file)
  const refused = (why: string) => [{ kind: 'refused' as const, path, why }]
  // Such as an attachment that is dragged straight out of a mail program.
  if (!path) return refused(`${name} is not a file on this computer. Save it first, then drop it here.`)
  if (item.webkitGetAsEntry()?.isDirectory)
    return refused(`${name} is a folder, not a bundle. To give agents its files, choose Add connection, then Folder.`)
  if (isBundleName(name)) return [{ kind: 'bundle', path, why: '' }]
  if (NOT_TEXT.test(type)) return refused(`${name} is neither a bundle (.mcpb or .dxt) nor a config file.`)
  return [{ kind: 'config', path, why: `${name} was left out. Drop a config file by itself.` }]
}

const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') === true

export function FileDrop() {
  /** How many nested elements the drag is inside. It enters the next before it leaves the last. */
  const [depth, setDepth] = useState(0)
  const [config, setConfig] = useState<string>()
  useEffect(() => {
    const listening = new AbortController()
    const { signal } = listening
    const on = (type: `drag${'enter' | 'over' | 'leave'}` | 'drop', listener: (event: DragEvent) => void) =>
      window.addEventListener(type, (event) => holdsFiles(event) && listener(event), { signal, capture: true })
    on('dragenter', () => setDepth((old) => old + 1))
    on('dragleave', () => setDepth((old) => Math.max(0, old - 1)))
    on('dragover', (event) => event.preventDefault())
    on('drop', (event) => {
      setDepth(0)
      event.preventDefault()
      const dropped = [...(event.dataTransfer?.items ?? [])].flatMap(describe)
      const [first] = dropped
      // An open import dialog may want it. If none stops it, it comes back up to the window.
      if (dropped.length === 1 && first?.kind === 'config') return
      event.stopPropagation()
      openBundleFiles(dropped.filter(({ kind }) => kind === 'bundle').map(({ path }) => path))
      const [left, ...more] = dropped.filter(({ kind }) => kind !== 'bundle')
      if (left)
        toast(more.length > 0 ? `${left.why} Also left out: ${count(more.length, 'other')}.` : left.why, 'danger')
    })
    const takeConfig = ({ dataTransfer }: DragEvent) => {
      const file = dataTransfer?.files[0]
      if (file) setConfig(window.patchbay.pathOf(file))
    }
    window.addEventListener('drop', takeConfig, { signal })
    // No pointer event comes during a drag. One whose element was removed under it never says that it has left.
    window.addEventListener('pointermove', () => setDepth(0), { signal })
    return () => listening.abort()
  }, [])
  return (
    <>
      {depth > 0 && (
        <div className="drop-target">
          <EmptyState icon={PackagePlus} title="Drop it here">
            A bundle (.mcpb or .dxt) to install, or an agent’s config file to import. Nothing runs before you have seen
            it.
          </EmptyState>
        </div>
      )}
      <ImportDialog open={config !== undefined} path={config} onClose={() => setConfig(undefined)} />
    </>
  )
}
