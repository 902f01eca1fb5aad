// Checks the PKCS #7 signature that `mcpb sign` appends to a bundle, and cuts it off so that a plain zip is left.
// The format's own `verifyMcpbFile` is not used: it calls every file unsigned, as its library cannot verify PKCS #7.
import { createHash, verify, X509Certificate } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { getCACertificates } from 'node:tls'
import { ContentInfo, SignedData } from 'pkijs'
import type { Signature } from '#shared/bundle.ts'
import { Refused } from './refused.ts'

const HEADER = 'MCPB_SIG_V1'
const FOOTER = 'MCPB_SIG_END'
const LONGEST_BLOCK = 256 * 1024
const MESSAGE_DIGEST = '1.2.840.113549.1.9.4'
const CODE_SIGNING = '1.3.6.1.5.5.7.3.3'
const LONGEST_CHAIN = 8
const ZIP_END = { mark: 'PK\u0005\u0006', length: 22 }

async function readEnd(file: FileHandle, length: number): Promise<Buffer> {
  const { size } = await file.stat()
  const bytes = Buffer.alloc(Math.min(size, length))
  await file.read(bytes, 0, bytes.length, size - bytes.length)
  return bytes
}

async function digestOf(path: string): Promise<Buffer> {
  const hash = createHash('sha256')
  for await (const chunk of createReadStream(path)) hash.update(chunk)
  return hash.digest()
}

/** Returns each digest that a signer may have signed, since some count their block as the zip's comment. */
async function cutOff(file: FileHandle, path: string, blockLength: number): Promise<Buffer[]> {
  const size = (await file.stat()).size - blockLength
  await file.truncate(size)
  const digests = [await digestOf(path)]
  const end = await readEnd(file, ZIP_END.length)
  if (end.indexOf(ZIP_END.mark) !== 0 || end.length < ZIP_END.length || end.readUInt16LE(20) === 0) return digests
  await file.write(Buffer.alloc(2), 0, 2, size - 2)
  return [...digests, await digestOf(path)]
}

function isCurrent({ validFromDate, validToDate }: X509Certificate): boolean {
  return validFromDate.getTime() <= Date.now() && Date.now() <= validToDate.getTime()
}

function isIssuedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return issuer.ca && isCurrent(issuer) && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey)
}

function isTrusted(signer: X509Certificate, others: X509Certificate[], roots: string[]): boolean {
  if (!isCurrent(signer) || !signer.keyUsage?.includes(CODE_SIGNING)) return false
  const authorities = roots.map((pem) => new X509Certificate(pem))
  // An authority that is only for websites cannot vouch for code.
  const between = others.filter(({ keyUsage }) => keyUsage?.includes(CODE_SIGNING) ?? true)
  const leadsToRoot = (certificate: X509Certificate, depth: number): boolean => {
    if (authorities.some((root) => isIssuedBy(certificate, root))) return true
    const issuer = between.find((other) => other !== certificate && isIssuedBy(certificate, other))
    return issuer !== undefined && depth < LONGEST_CHAIN && leadsToRoot(issuer, depth + 1)
  }
  return leadsToRoot(signer, 0)
}

function commonName(names: string): string {
  return /^CN=(.*)$/m.exec(names)?.[1]?.replaceAll(/\\(.)/g, '$1') ?? names.replaceAll('\n', ', ')
}

/** Undefined unless one of its certificates signed one of these digests. */
function signatureIn(der: Buffer, digests: Buffer[], roots: () => string[]): Signature | undefined {
  const signed = new SignedData({ schema: ContentInfo.fromBER(new Uint8Array(der)).content })
  const { signedAttrs, signature } = signed.signerInfos[0] ?? {}
  if (!signedAttrs || !signature) return undefined
  const stated = signedAttrs.attributes.find(({ type }) => type === MESSAGE_DIGEST)?.values[0].valueBlock.valueHexView
  if (!digests.some((digest) => digest.equals(stated))) return undefined
  const certificates = (signed.certificates ?? []).map(
    (one) => new X509Certificate(Buffer.from(one.toSchema().toBER())),
  )
  const signer = certificates.find(({ publicKey }) =>
    verify('sha256', Buffer.from(signedAttrs.encodedValue), publicKey, signature.valueBlock.valueHexView),
  )
  if (!signer) return undefined
  const isSelfSigned = signer.issuer === signer.subject && signer.verify(signer.publicKey)
  return {
    status: isSelfSigned ? 'self-signed' : isTrusted(signer, certificates, roots()) ? 'trusted' : 'unverified',
    signer: commonName(signer.subject),
    issuer: commonName(signer.issuer),
    key: createHash('sha256')
      .update(signer.publicKey.export({ type: 'spki', format: 'der' }))
      .digest('hex'),
  }
}

const knownRoots = () => [...getCACertificates('default'), ...getCACertificates('system')]

/** Null for a file with no signature. */
export async function takeSignature(path: string, roots = knownRoots): Promise<Signature | null> {
  await using file = await open(path, 'r+')
  const end = await readEnd(file, LONGEST_BLOCK)
  if (end.subarray(-FOOTER.length).toString('latin1') !== FOOTER) return null
  const block = end.subarray(Math.max(0, end.lastIndexOf(HEADER)))
  const digests = await cutOff(file, path, block.length)
  let signature: Signature | undefined
  try {
    signature = signatureIn(block.subarray(HEADER.length + 4, -FOOTER.length), digests, roots)
  } catch (error) {
    throw new Refused('is damaged: its signature cannot be read.', { cause: error })
  }
  if (!signature) throw new Refused('is damaged, or was changed after it was signed: its signature does not match it.')
  // A file that was signed again has the earlier block before this one.
  const rest = await readEnd(file, LONGEST_BLOCK)
  if (rest.subarray(-FOOTER.length).toString('latin1') === FOOTER)
    await cutOff(file, path, rest.length - Math.max(0, rest.lastIndexOf(HEADER)))
  return signature
}
