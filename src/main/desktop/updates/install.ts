// Puts a downloaded version in place and restarts, in each package's own way. A failure leaves the app running.
import { execFile, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createReadStream, existsSync } from 'node:fs'
import { copyFile, rename, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { app } from 'electron'
import { quote } from 'shell-quote'
import type { Host } from '../../engine/host.ts'
import { ownCommand } from '../launch-record.ts'
import type { PackageKind } from './decisions.ts'
import type { Download } from './feed.ts'

const PKEXEC = '/usr/bin/pkexec'
/** pkexec's statuses for a dismissed dialog and for a refusal. */
const NOT_AUTHORISED = new Set<unknown>([126, 127])

/** It may have lain in the cache for days. */
export async function isIntact({ file, sha512 }: Download): Promise<boolean> {
  if (!existsSync(file)) return false
  const hash = createHash('sha512')
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest('base64') === sha512
}

/** `app.relaunch` sets no_new_privs on Linux, after which neither the next update nor a server could run pkexec or sudo. */
function restartOnLinux({ passphrase }: Host): void {
  const { command, args } = ownCommand()
  const env = { ...process.env, PATCHBAY_PASSPHRASE: passphrase }
  // The shell's input ends when this process does.
  const words = ['-c', 'read -r _; exec "$@"', 'sh', command, ...args]
  spawn('/bin/sh', words, { env, cwd: homedir(), detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
  app.quit()
}

/**
 * The library's installer holds the main thread while the password is asked for, asks again after a refusal, and
 * reports success when dpkg failed. So the package brings its own, resources/linux/install-update.
 */
function installDeb({ file, sha512, version }: Download): Promise<void> {
  const installer = join(process.resourcesPath, 'install-update')
  const args = [file, Buffer.from(sha512, 'base64').toString('hex'), version]
  const byHand = `You can also install it in a terminal: sudo apt install ${quote([file])}`
  const isRoot = process.getuid?.() === 0
  if (!isRoot && !existsSync(PKEXEC)) throw new Error(`There is no pkexec to ask for your password. ${byHand}`)
  const [command, words] = isRoot ? [installer, args] : [PKEXEC, ['--disable-internal-agent', installer, ...args]]
  return new Promise((resolve, reject) => {
    execFile(command, words, (error, _stdout, stderr) => {
      if (!error) return resolve()
      const cause = NOT_AUTHORISED.has(error.code) ? `The system did not give permission. ${byHand}` : stderr.trim()
      reject(new Error(cause || error.message, { cause: error }))
    })
  })
}

/** The library deletes the old file first, and may rename the new one, which agents' entries would then not find. */
async function replaceAppImage({ file }: Download): Promise<void> {
  const { command } = ownCommand()
  const draft = `${command}.update`
  try {
    await copyFile(file, draft)
    await rename(draft, command)
  } finally {
    await rm(draft, { force: true })
  }
}

export async function install(kind: PackageKind, download: Download, host: Host): Promise<void> {
  const { updater } = download
  if (kind === 'mac') {
    // The system checks the signature, and only then quits the app.
    const failure = once(updater, 'error')
    updater.quitAndInstall()
    throw (await failure)[0]
  }
  if (kind === 'nsis') {
    // The installer kills whatever still runs after a second, so it starts once the servers have stopped.
    app.once('quit', () => updater.quitAndInstall(true, true))
    return app.quit()
  }
  await (kind === 'deb' ? installDeb(download) : replaceAppImage(download))
  await rm(download.file, { force: true })
  restartOnLinux(host)
}
