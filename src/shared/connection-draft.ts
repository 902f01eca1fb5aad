// A connection as a form, a command or an import hands it in: with its secrets, and not yet checked against the disk.
import { z } from 'zod'
import { Sharing } from './connection.ts'
import { Sandbox } from './sandbox.ts'

/** Without `value`, the saved one is kept. `plain` is the person's word. Without it, the name and the value decide. */
export const DraftValue = z.object({
  name: z.string(),
  value: z.string().optional(),
  plain: z.boolean().optional(),
  /** Without this, a token that replaces a saved header's value gets the `Bearer` that the saved one has. */
  asTyped: z.boolean().optional(),
})
export type DraftValue = z.infer<typeof DraftValue>

export const DraftAuth = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('none') }),
  z.object({
    kind: z.literal('oauth'),
    scopes: z.array(z.string()).optional(),
    clientId: z.string().optional(),
    /** Left out, the saved one is kept; empty, it is removed. */
    clientSecret: z.string().optional(),
    redirectHost: z.enum(['127.0.0.1', 'localhost']).optional(),
    /** Left out, the saved one is kept while the origin, the OAuth client and `redirectHost` stay the same; empty, it is removed. */
    redirectUri: z.string().optional(),
    /** Left out, the saved one is kept while the origin stays the same; empty, it is removed. So it is with `params`. */
    issuer: z.string().optional(),
    params: z.record(z.string(), z.string()).optional(),
  }),
  z.object({ kind: z.literal('command'), command: z.string() }),
])
export type DraftAuth = z.infer<typeof DraftAuth>

export const DraftTransport = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('stdio'),
    command: z.string(),
    args: z.array(z.string()).default([]),
    cwd: z.string().optional(),
    env: z.array(DraftValue).default([]),
  }),
  z.object({ kind: z.literal('folder'), path: z.string() }),
  z.object({
    kind: z.literal('http'),
    url: z.string(),
    headers: z.array(DraftValue).default([]),
    /** Left out, it is `none` when a header carries a secret, and `oauth` otherwise. */
    auth: DraftAuth.optional(),
    /** Left out, the saved word holds while the origin stays the same. */
    allowHttp: z.boolean().optional(),
    /** Left out, the saved one is kept while the origin stays the same; with two empty paths, it is removed. */
    certificate: z.object({ cert: z.string(), key: z.string() }).optional(),
  }),
])
export type DraftTransport = z.infer<typeof DraftTransport>

/** A variable, a header, an argument or a part of an address, as a review shows it. */
export const ValueMark = z.object({
  id: z.string(),
  label: z.string(),
  /** Masked while it is secret. */
  shown: z.string(),
  secret: z.boolean(),
})
export type ValueMark = z.infer<typeof ValueMark>

export const ConnectionDraft = z.object({
  /** Present for an edit. */
  id: z.string().optional(),
  name: z.string(),
  service: z.string().optional(),
  transport: DraftTransport,
  sharing: Sharing.optional(),
  followsAgent: z.boolean().optional(),
  /** Left out, a new connection is not private and a saved one stays as it is. */
  private: z.boolean().optional(),
  /** Left out, a new connection is not confined and a saved one stays as it is. `null` switches the sandbox off. */
  sandbox: Sandbox.nullable().optional(),
  /** Text that is known to be secret, wherever it occurs in the URL or a command line. */
  secrets: z.array(z.string()).optional(),
  /** The person's word on whether a value is secret, by the id of its mark. */
  marks: z.record(z.string(), z.boolean()).optional(),
  /** Arguments and parts of an address that the person has called plain before. */
  plainParts: z.array(z.string()).optional(),
})
export type ConnectionDraft = z.infer<typeof ConnectionDraft>
export type ConnectionDraftInput = z.input<typeof ConnectionDraft>
