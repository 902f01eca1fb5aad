// The bundles that wait for their dialog. They are shown one at a time, so that no half-filled form is lost.
import { create } from 'zustand'
import { BUNDLE_EXTENSIONS } from '#shared/bundle.ts'
import { toastFailure } from '../requests.ts'
import { request } from '../state.ts'
import { folderName } from '../wording.ts'

interface Wanted {
  source: { path: string } | { url: string; sha256: string }
  /** What it is called until its manifest has been read. */
  label: string
  /** The connection on whose page it was chosen. */
  forConnection?: string
}

export type QueuedBundle = Wanted & { id: string }

export const useBundleQueue = create<{ queue: QueuedBundle[]; refused?: QueuedBundle }>(() => ({ queue: [] }))

const keyOf = ({ source }: Wanted) => JSON.stringify(source)

/** A refusal that is still on the screen makes way. */
export function openBundles(bundles: Wanted[]): void {
  if (bundles.length === 0) return
  useBundleQueue.setState(({ queue, refused }) => {
    const kept = queue.filter((each) => each !== refused)
    const added = bundles.filter((wanted) => !kept.some((each) => keyOf(each) === keyOf(wanted)))
    return { queue: [...kept, ...added.map((wanted) => ({ ...wanted, id: crypto.randomUUID() }))] }
  })
}

export function isBundleName(name: string): boolean {
  return BUNDLE_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(`.${extension}`))
}

export function openBundleFiles(paths: string[], forConnection?: string): void {
  openBundles(paths.map((path) => ({ source: { path }, label: folderName(path), forConnection })))
}

export function pickBundle(forConnection?: string): void {
  request('app.pickPaths', { kind: 'bundle', multiple: !forConnection }).then(
    ({ paths }) => openBundleFiles(paths, forConnection),
    toastFailure,
  )
}

export function markRefused(refused: QueuedBundle | undefined): void {
  useBundleQueue.setState({ refused })
}

export function leaveQueue(bundle: QueuedBundle): void {
  useBundleQueue.setState(({ queue }) => ({ queue: queue.filter((each) => each !== bundle) }))
}
