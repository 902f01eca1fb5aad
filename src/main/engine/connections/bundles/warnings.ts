// What the person should know before one file of a bundle replaces another. Pure.
import semver from 'semver'
import type { Bundle } from '../../storage/records.ts'

const versionOf = ({ about }: Bundle) => semver.coerce(about.version, { includePrerelease: true })

function signerChange({ about: { signature: old } }: Bundle, { about: { signature: now } }: Bundle): string | false {
  if (!old) return now !== null && `It is signed as "${now.signer}", and the installed version was not signed.`
  if (!now) return `It is not signed, and the installed version was signed as "${old.signer}".`
  const keys = `It is signed with another key than the installed version: as "${now.signer}", where that was "${old.signer}".`
  return old.key !== now.key && keys
}

export function updateWarnings(before: Bundle, after: Bundle): string[] {
  const [old, now] = [before.about, after.about]
  const [from, to] = [versionOf(before), versionOf(after)]
  const isOlder = from && to && semver.lt(to, from)
  return [
    old.author !== now.author && `It names another author: "${now.author}", where that was "${old.author}".`,
    signerChange(before, after),
    isOlder && `This is a downgrade: version ${now.version} is older than the installed ${old.version}.`,
    old.version === now.version && before.sha256 !== after.sha256 && 'It has the installed version, in another file.',
  ].filter((warning) => typeof warning === 'string')
}
