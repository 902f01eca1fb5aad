// Says which strings of a connection's vault entry are masked and where, and keeps the redactor in step with the vault.
import { isCredential, wasCredential } from '../safety/credentials.ts'
import { suggestsCredential } from '../safety/name-hints.ts'
import { spansInWord } from '../safety/plain-values.ts'
import { isCommonWord } from '../safety/redaction/common-words.ts'
import type { Redactor } from '../safety/redactor.ts'
import type { Vault } from '../storage/vault.ts'
import { type SavedValue, Secrets } from './vault-entry.ts'

export function credentialsOf({ name, value, credentials }: SavedValue): string[] {
  if (credentials) return credentials
  return wasCredential(name, value) ? [value] : spansInWord(value).map(({ start, end }) => value.slice(start, end))
}

function maskingOf({ values, address, tokenCommand, clientSecret, ids = [], said = [], settings = [] }: Secrets) {
  // `placed`: something beside it says that it is a credential, so it can be found again by that.
  const all = [
    ...[...values, ...settings].flatMap((item) =>
      credentialsOf(item).map((text) => ({ text, placed: text !== item.value || suggestsCredential(item.name) })),
    ),
    ...[...address, ...tokenCommand]
      .filter((text) => !ids.includes(text))
      .map((text) => ({ text, placed: !said.includes(text) })),
    ...(clientSecret ? [{ text: clientSecret, placed: true }] : []),
  ]
  const { words = [], secrets = [] } = Object.groupBy(all, ({ text, placed }) =>
    placed && isCommonWord(text) ? 'words' : 'secrets',
  )
  return { secrets: secrets.map(({ text }) => text), words: words.map(({ text }) => text), ids }
}

/** The strings that are masked wherever they occur. */
export function secretStrings(secrets: Secrets): string[] {
  return maskingOf(secrets).secrets
}

/** What nothing but the person's word made secret. A key still works after its connection is gone, so it is not here. */
export function maskedByWordAlone({ values, said = [] }: Secrets): string[] {
  return [...said, ...values.filter(({ name, value }) => !isCredential(name, value)).map(({ value }) => value)]
}

/** Entries of format 1 list all that they hold as secret, so the list is derived anew. */
export function followVault({ vault, redactor }: { vault: Vault; redactor: Redactor }): void {
  let followed = new Set<string>()
  const follow = () => {
    if (!vault.isOpen) return
    const keys = new Set(vault.keys('connection/'))
    for (const key of followed.difference(keys)) redactor.holdLoosely(key, { words: [], ids: [] })
    const unmasked = new Set<string>()
    for (const key of keys.difference(followed)) {
      const entry = Secrets.safeParse(vault.get(key)).data
      if (!entry) continue
      const { secrets, ...loose } = maskingOf(entry)
      redactor.hold(key, secrets)
      redactor.holdLoosely(key, loose)
      const { values, address, tokenCommand, clientSecret = '' } = entry
      for (const text of [...values.map(({ value }) => value), ...address, ...tokenCommand, clientSecret])
        unmasked.add(text)
    }
    followed = keys
    if (unmasked.size > 0) redactor.forget((former) => unmasked.has(former))
  }
  follow()
  vault.changed.on(follow)
}
