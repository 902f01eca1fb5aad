// Lays the app out, and has electron-builder pack it for this system.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, run } from '../setup/install.js'
import { findRuntime, versionOf } from '../setup/runtime.js'

const KEYTAR_FILES = ['lib', 'build/Release/keytar.node', 'LICENSE.md']

export const readManifest = (folder) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'))

/** Every other library is in the bundle, so the app is out/, its icons, and keytar without its build tools. */
function layOutApp(app, { name, productName, desktopName, version, description, license, type, main }) {
  const writeManifest = (folder, fields) => writeFileSync(join(app, folder, 'package.json'), JSON.stringify(fields))
  const keytar = 'node_modules/keytar'
  const icons = ['resources/icon.png', 'resources/tray']
  for (const path of ['out', 'LICENSE', ...icons, ...KEYTAR_FILES.map((file) => `${keytar}/${file}`)]) {
    cpSync(join(ROOT, path), join(app, path), { recursive: true })
  }
  const native = readManifest(keytar)
  writeManifest(keytar, { name: native.name, version: native.version, main: native.main })
  const more = { author: 'Patchbay contributors', dependencies: { keytar: native.version } }
  writeManifest('.', { name, productName, desktopName, version, description, license, type, main, ...more })
}

/** The workflow passes a secret that the owner has not set as an empty variable, which electron-builder takes for a path. */
const withoutEmpty = (env) => Object.fromEntries(Object.entries(env).filter(([, value]) => value !== ''))

/** On Linux, returns the folder of the unpacked app. */
export function pack({ output, manifest, feed, unpackedOnly = false }) {
  const runtime = findRuntime()
  const app = join(output, 'app')
  rmSync(output, { recursive: true, force: true })
  layOutApp(app, manifest)
  const args = [
    '--publish=never',
    `-c.electronVersion=${versionOf(runtime)}`,
    `-c.directories.app=${app}`,
    `-c.directories.output=${output}`,
  ]
  // electron-builder writes this into the app, as app-update.yml.
  if (feed) args.push('-c.publish.provider=generic', `-c.publish.url=${feed}`)
  // Whatever kept the official Electron away also keeps away the tools that the other targets download.
  if (runtime.source !== 'official') args.push(`-c.electronDist=${runtime.folder}`)
  if (runtime.source !== 'official' || unpackedOnly) args.push('--dir')
  run(process.execPath, ['node_modules/electron-builder/cli.js', ...args], { env: withoutEmpty(process.env) })
  rmSync(app, { recursive: true })
  const unpacked = readdirSync(output).find((name) => /^linux.*-unpacked$/.test(name))
  return unpacked && join(output, unpacked)
}
