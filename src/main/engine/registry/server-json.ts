// The parts of the MCP Registry's replies that Patchbay reads, after its `server.schema.json` of 2025-12-11.
import { z } from 'zod'

/** The registry writes an empty list as null. */
function list<Item extends z.ZodType>(item: Item) {
  return z
    .array(item)
    .max(200)
    .nullish()
    .transform((items) => items ?? [])
}

const Input = z.object({
  description: z.string().optional(),
  placeholder: z.string().optional(),
  format: z.string().optional(),
  value: z.string().optional(),
  default: z.string().optional(),
  choices: list(z.string()),
  isRequired: z.boolean().optional(),
  isSecret: z.boolean().optional(),
})
export type Input = z.infer<typeof Input>

const Variables = z.record(z.string(), Input).nullish()
export type Variables = z.infer<typeof Variables>

const NamedInput = Input.extend({ name: z.string(), variables: Variables })
export type NamedInput = z.infer<typeof NamedInput>

const Argument = NamedInput.extend({
  type: z.string().optional(),
  name: z.string().optional(),
  valueHint: z.string().optional(),
  isRepeated: z.boolean().optional(),
})
export type Argument = z.infer<typeof Argument>

const Remote = z.object({ type: z.string(), url: z.string(), variables: Variables, headers: list(NamedInput) })
export type Remote = z.infer<typeof Remote>

const Package = z.object({
  registryType: z.string(),
  registryBaseUrl: z.string().nullish(),
  identifier: z.string(),
  version: z.string().optional(),
  fileSha256: z.string().nullish(),
  transport: z.object({ type: z.string() }),
  runtimeArguments: list(Argument),
  packageArguments: list(Argument),
  environmentVariables: list(NamedInput),
})
export type Package = z.infer<typeof Package>

export const OFFICIAL = 'io.modelcontextprotocol.registry/official'

export const Listed = z.object({
  server: z.object({
    name: z.string(),
    title: z.string().optional(),
    description: z.string().default(''),
    version: z.string(),
    websiteUrl: z.string().optional(),
    repository: z.object({ url: z.string().optional() }).nullish(),
    remotes: list(Remote),
    packages: list(Package),
  }),
  _meta: z.object({ [OFFICIAL]: z.object({ status: z.string() }).optional() }).optional(),
})
export type Listed = z.infer<typeof Listed>

/** Its entries are read one by one, so that a malformed one does not hide the others. */
export const Page = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).optional(),
})
