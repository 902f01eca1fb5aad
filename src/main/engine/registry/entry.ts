// Works out the ways in which a registry entry can be run: at its address, or as a package at one exact version.
import type { ArgumentTemplate, RegistryEntry, RegistryOption } from '#shared/registry.ts'
import { urlProblem } from '../safety/url-policy.ts'
import { Form } from './form.ts'
import { type Runner, RUNNERS } from './runners.ts'
import { type Sorted, sortRuntimeArguments } from './runtime-arguments.ts'
import { type Listed, OFFICIAL, type Package, type Remote } from './server-json.ts'

function fixed(word: string): ArgumentTemplate {
  return { kind: 'value', value: [word] }
}

/** The address of the package's source, unless it is the runner's usual one. */
function otherSourceOf({ registryBaseUrl: address }: Package, { usualHosts }: Runner): string | undefined {
  return address && !usualHosts.includes(URL.parse(address)?.host ?? '') ? address.replace(/\/+$/, '') : undefined
}

/** An image's name says where it is from, unless that is Docker's own registry. */
function imageAt(source: string, identifier: string): string {
  return /^[^/]*[.:][^/]*\//.test(identifier) ? identifier : `${source.replace('https://', '')}/${identifier}`
}

/** The words that name the package and its program, or nothing if the entry does not say which program. */
function packageWords(runner: Runner, from: Package, named: Sorted['from'], pinned: string): string[] | undefined {
  if (!named || !runner.from) return [pinned]
  const words = [runner.from.flags[0], runner.from.pin(from.identifier, named.extras, from.version ?? '')]
  if (named.program !== undefined) return /^\w[\w.-]*$/.test(named.program) ? [...words, named.program] : undefined
  // Where the flag stood alone, the package's name was meant to follow it, and the program is the first argument.
  const [first] = from.packageArguments
  const isProgramNext = named.isBare && first?.type === 'positional' && /^\w/.test(first.value ?? '')
  return isProgramNext ? words : [...words, from.identifier.replace(/^@.*\//, '')]
}

function packageOption(from: Package): RegistryOption | string {
  const runner = RUNNERS.get(from.registryType)
  if (!runner) return `Patchbay cannot run a package of type "${from.registryType}".`
  if (from.transport.type !== 'stdio') return `Its ${runner.label} serves HTTP. Start it yourself, and add its address.`
  const source = otherSourceOf(from, runner)
  if (source && !isPublicAddress(source)) return `Its ${runner.label} does not come from a public https: address.`
  const identifier = source && !runner.source ? imageAt(source, from.identifier) : from.identifier
  const pinned = runner.pin(identifier, from.version ?? '')
  const runtime = sortRuntimeArguments(runner, from.identifier, from.runtimeArguments)
  if (typeof runtime === 'string') return runtime
  const naming = pinned && packageWords(runner, from, runtime.from, pinned)
  if (!naming) return `Its ${runner.label} does not have a plain name and one exact version.`
  const form = new Form()
  const env = from.environmentVariables.map((variable) => form.named(variable))
  const passedOn = from.registryType === 'oci' ? env : []
  const args = [
    ...[...runner.before, ...(source && runner.source ? [runner.source(source)] : [])].map(fixed),
    ...runtime.forRunner.map((argument) => form.argument(argument)),
    ...passedOn.map(({ name, value }): ArgumentTemplate => ({ kind: 'env', flag: name, value })),
    ...[...naming, ...(runner.after ?? [])].map(fixed),
    ...from.packageArguments.map((argument) => form.argument(argument)),
    // These come last, since the package's own may begin with a subcommand.
    ...runtime.forServer.map((argument) => form.argument(argument)),
  ]
  const label = `${runner.label} ${pinned}${source && runner.source ? ` from ${source}` : ''}`
  return { kind: 'stdio', label, fields: form.fields, command: runner.command, args, env }
}

/** A stranger's entry must not lead into this computer or its network, though the person may type such an address. */
function isPublicAddress(address: string): boolean {
  const host = URL.parse(address.replaceAll(/[{}]/g, ''))?.hostname ?? ''
  return address.startsWith('https://') && !/^\[|^[\d.]+$|(?:^|\.)localhost\.?$/.test(host)
}

function remoteOption(from: Remote): RegistryOption | string {
  const form = new Form()
  const url = form.address(from.url, from.variables)
  const shown = url.map((piece) => (typeof piece === 'string' ? piece : `{${form.fields[piece]?.label}}`)).join('')
  const isAskedFor = typeof url.find((piece) => piece !== '') === 'number'
  if (!isAskedFor && !isPublicAddress(shown)) return 'Its address is not a public https: one.'
  const headers = from.headers.map((header) => form.named(header))
  return { kind: 'http', label: `Hosted at ${shown}`, fields: form.fields, url, headers }
}

/** An entry may list one for each system, and only the name of its file tells them apart. */
function bundleOf({ identifier: url, fileSha256: sha256 }: Package): RegistryEntry['bundles'][number] | string {
  if (!sha256 || !/^[a-f\d]{64}$/i.test(sha256)) return 'Its bundle has no SHA-256 hash to check it by.'
  const address = URL.parse(url)
  if (!address || urlProblem(url)) return 'Its bundle does not come from an https: address.'
  return { label: `Bundle ${address.pathname.split('/').at(-1)} from ${address.host}`, url, sha256 }
}

/** Nothing for an entry that the registry has taken down, which it does for spam and malware. */
export function entryOf({ server, _meta }: Listed): RegistryEntry | undefined {
  const status = _meta?.[OFFICIAL]?.status
  if (status === 'deleted') return undefined
  const remotes = server.remotes.toSorted((one, other) => Number(one.type === 'sse') - Number(other.type === 'sse'))
  const { mcpb = [], others = [] } = Object.groupBy(server.packages, ({ registryType }) =>
    registryType === 'mcpb' ? 'mcpb' : 'others',
  )
  const ways = [...remotes.map(remoteOption), ...others.map(packageOption)]
  const bundles = mcpb.map(bundleOf)
  return {
    name: server.name,
    title: server.title || server.name.slice(server.name.indexOf('/') + 1),
    description: server.description,
    version: server.version,
    link: [server.repository?.url, server.websiteUrl].find((url) => url?.startsWith('https://')) ?? null,
    deprecated: status === 'deprecated',
    options: ways.filter((way) => typeof way !== 'string'),
    bundles: bundles.filter((way) => typeof way !== 'string'),
    unusable: [...new Set([...ways, ...bundles].filter((way) => typeof way === 'string'))],
  }
}
