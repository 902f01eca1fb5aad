// Where every process of a test run keeps its compiled modules. Node checks each entry against the source.
import { join } from 'node:path'

export const COMPILE_CACHE = join(import.meta.dirname, '../../node_modules/.cache/compiled')
