// Takes a bundle from its source to a checked folder, or refuses it by name. It loads the libraries, so it loads late.
import { mkdir, rm } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import type { OpenedBundle } from '#shared/bundle.ts'
import { Failure, messageOf } from '#shared/errors.ts'
import { mayLookAt } from '../../../system/disk-walk.ts'
import type { Bundle } from '../../storage/records.ts'
import { tidyPath } from '../draft-check.ts'
import { Archive } from './archive.ts'
import { withVariables } from './command.ts'
import { readManifest, settingsOf } from './manifest.ts'
import { checkedStart } from './program.ts'
import { receive, type Source, type Work } from './receive.ts'
import { Refused } from './refused.ts'
import { isPath, isRiskyDefault } from './settings.ts'
import { takeSignature } from './signature.ts'

const LONGEST_MANIFEST = 4 * 1024 * 1024

export interface Unpacked extends Pick<OpenedBundle, 'file' | 'tools' | 'unpackedBytes'> {
  /** Each setting has its default. */
  bundle: Bundle
  /** The versions of Node and Python that it asks for. */
  runtimes: { node?: string; python?: string }
}

async function read(source: Source, root: string, copy: string, work: Work): Promise<Omit<Unpacked, 'file'>> {
  const { host } = work
  await mkdir(dirname(root), { recursive: true, mode: 0o700 })
  const sha256 = await receive(source, copy, work)
  const signature = await takeSignature(copy)
  using archive = await Archive.open(copy, work)
  const manifest = readManifest(await archive.read('manifest.json', LONGEST_MANIFEST))
  await archive.unpack(root)
  const start = await checkedStart(manifest, root)
  const { name, display_name: title = name, version, description, author, homepage, repository } = manifest
  const link = [homepage, repository?.url].find((url) => url?.startsWith('https://')) ?? null
  const about = { name, title, version, description, author, link, runtime: manifest.server.type, signature }
  const fields = settingsOf(manifest).map((setting) => {
    const filled = setting.default.map((text) => withVariables(text, { root, home: host.home }))
    const values = isPath(setting)
      ? filled
          .map((path) => tidyPath(path, host.home))
          .filter((path) => mayLookAt(path, [host.home]) && !isRiskyDefault(path, root, host))
      : filled
    return { ...setting, default: values, values, inVault: false }
  })
  return {
    bundle: { about, sha256, folder: basename(root), root, start, fields },
    tools: manifest.tools,
    unpackedBytes: archive.bytes,
    runtimes: manifest.compatibility.runtimes ?? {},
  }
}

/** Whoever calls this deletes `root` if it throws. */
export async function unpackBundle(source: Source, root: string, work: Work): Promise<Unpacked> {
  const file = basename('path' in source ? source.path : (URL.parse(source.url)?.pathname ?? '')) || 'The bundle'
  const copy = `${root}.zip`
  try {
    return { file, ...(await read(source, root, copy, work)) }
  } catch (error) {
    work.signal.throwIfAborted()
    if (error instanceof Failure) throw error
    if (error instanceof Refused) throw new Failure('invalid', `${file} ${error.message}`, { cause: error })
    throw new Failure('failed', `${file} could not be unpacked: ${messageOf(error)}`, { cause: error })
  } finally {
    await rm(copy, { force: true })
  }
}
