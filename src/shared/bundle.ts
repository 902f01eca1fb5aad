// A bundle (an .mcpb or .dxt file) as the person sees it: who made it, what it asks for, and the form of its settings.
import { z } from 'zod'

export const BUNDLE_EXTENSIONS = ['mcpb', 'dxt']

/**
 * A file whose signature does not match it is refused, so each of these matches. Only with `trusted` has an authority
 * that this computer knows vouched for the name.
 */
export const Signature = z.object({
  status: z.enum(['trusted', 'unverified', 'self-signed']),
  signer: z.string(),
  issuer: z.string(),
  /** SHA-256 of the signer's public key, which outlasts a renewed certificate. */
  key: z.string(),
})
export type Signature = z.infer<typeof Signature>

/** All but the signature is the bundle's own word. */
export const BundleAbout = z.object({
  /** Two files with this name are versions of one bundle. */
  name: z.string(),
  title: z.string(),
  version: z.string(),
  description: z.string(),
  author: z.string(),
  /** An https: address. */
  link: z.string().nullable(),
  runtime: z.enum(['node', 'python', 'uv', 'binary']),
  signature: Signature.nullable(),
})
export type BundleAbout = z.infer<typeof BundleAbout>

export const BundleSetting = z.object({
  key: z.string(),
  type: z.enum(['string', 'number', 'boolean', 'directory', 'file']),
  title: z.string(),
  description: z.string(),
  required: z.boolean(),
  multiple: z.boolean(),
  sensitive: z.boolean(),
  min: z.number().optional(),
  max: z.number().optional(),
  default: z.array(z.string()),
})
export type BundleSetting = z.infer<typeof BundleSetting>

/** By key, as text: a boolean is "true" or "false". A key that is left out keeps its saved value or its default. */
export const BundleValues = z.record(z.string(), z.array(z.string()))
export type BundleValues = z.infer<typeof BundleValues>

/** `values` are the saved ones, or the default. A saved secret is not among them: `inVault` stands for it. */
export const BundleField = BundleSetting.extend({ values: z.array(z.string()), inVault: z.boolean() })
export type BundleField = z.infer<typeof BundleField>

/** A connection that was made from another file of the same bundle, and that this one can replace. */
const Installed = z.object({
  id: z.string(),
  name: z.string(),
  version: z.string(),
  /** Sentences about another author or signer, or a downgrade. */
  warnings: z.array(z.string()),
  fields: z.array(BundleField),
})

/** A file that has been checked and unpacked, and of which nothing has run. */
export const OpenedBundle = z.object({
  file: z.string(),
  sha256: z.string(),
  unpackedBytes: z.number(),
  about: BundleAbout,
  /** The tools that it announces. Those that it really lists are pinned at its first start. */
  tools: z.array(z.object({ name: z.string(), description: z.string() })),
  /** Its environment and command line, as the manifest has them. */
  runs: z.string(),
  fields: z.array(BundleField),
  /** A name that no connection has. */
  suggestedName: z.string(),
  /** What it needs and this computer lacks, and how to get that. It can be installed all the same. */
  missing: z.string().nullable(),
  installed: z.array(Installed),
})
export type OpenedBundle = z.infer<typeof OpenedBundle>

export const BundleProgress = z.object({
  step: z.enum(['reading', 'downloading', 'unpacking']),
  done: z.number(),
  total: z.number().nullable(),
})
export type BundleProgress = z.infer<typeof BundleProgress>

export function signatureWords(signature: Signature | null): string {
  if (!signature) return 'Not signed. Nothing proves who made it.'
  const { status, signer, issuer } = signature
  if (status === 'trusted') return `Signed by ${signer}, as certified by ${issuer}.`
  if (status === 'self-signed') return `Self-signed as "${signer}". Nobody vouches for that name.`
  return `Signed as "${signer}", with a certificate that this computer does not trust for signing code.`
}
