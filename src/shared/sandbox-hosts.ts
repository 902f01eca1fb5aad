// The hosts that a sandbox may reach: one spelling for each, and which entry covers which.

const TYPED = /^(?:[a-z][a-z\d+.-]*:\/\/)?(\*\.)?(\[[^\]]*\]|[^:/?#@\\\s]+)(?::(\d+))?(?:[/?#]\S*)?$/i
const NAME = /^(?:\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)*)$/

/**
 * Gives `host`, `host:port`, `[ipv6]:port` or `*.domain`, in lower case and as DNS spells it.
 * It takes a URL too. Null if the text names no host.
 */
export function hostEntryOf(typed: string): string | null {
  const text = typed.trim()
  const isBareIpv6 = /^[\da-f.]*(?::[\da-f.]*){2,}$/i.test(text)
  const [, star = '', given = '', port] = TYPED.exec(isBareIpv6 ? `[${text}]` : text) ?? []
  const name = URL.parse(`http://${given}`)?.hostname.replace(/\.$/, '') ?? ''
  if (!NAME.test(name) || name.length > 253) return null
  // A URL reads "8080" as an address, and a range such as "10.0.0.0/8" as one address. Nobody means that.
  if (/^\d+$/.test(given) || /^[\d.]+\/\d+$/.test(text)) return null
  if (star && !/\.[^.]*[a-z][^.]*$/.test(name)) return null
  if (port === undefined) return star + name
  return Number(port) >= 1 && Number(port) <= 65_535 ? `${star}${name}:${Number(port)}` : null
}

function partsOf(entry: string): { name: string; port: string | undefined } {
  const [, name = '', port] = /^(.*?)(?::(\d+))?$/s.exec(entry) ?? []
  return { name, port }
}

/** Both are spelt as `hostEntryOf` gives them. An entry without a port covers every port. */
export function coversHost(entry: string, wanted: string): boolean {
  const [outer, inner] = [partsOf(entry), partsOf(wanted)]
  const isNamed = outer.name === inner.name || (outer.name.startsWith('*.') && inner.name.endsWith(outer.name.slice(1)))
  return isNamed && (outer.port === undefined || outer.port === inner.port)
}
