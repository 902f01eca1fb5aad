// Writes zips byte by byte, so that a test can make the ones that no packer would.
import { crc32, deflateRawSync } from 'node:zlib'

interface Entry {
  name: string
  content?: string | Buffer
  /** Makes it a symbolic link. */
  target?: string
  statedSize?: number
  statedChecksum?: number
}

function fields(...values: [bytes: 2 | 4, value: number][]): Buffer {
  return Buffer.concat(values.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)))
}

export function zipOf(entries: Entry[]): Buffer {
  const [bodies, directory]: Buffer[][] = [[], []]
  let offset = 0
  for (const { name, content = '', target, statedSize, statedChecksum } of entries) {
    const [path, plain] = [Buffer.from(name), Buffer.from(target ?? content)]
    const packed = deflateRawSync(plain)
    const sizes = fields([4, statedChecksum ?? crc32(plain)], [4, packed.length], [4, statedSize ?? plain.length])
    const common = Buffer.concat([fields([2, 20], [2, 0x800], [2, 8], [4, 0]), sizes, fields([2, path.length], [2, 0])])
    const mode = target === undefined ? 0o100_644 : 0o120_777
    const place = fields([2, 0], [2, 0], [2, 0], [4, mode * 0x1_00_00], [4, offset])
    const body = Buffer.concat([fields([4, 0x04_03_4b_50]), common, path, packed])
    bodies.push(body)
    directory.push(Buffer.concat([fields([4, 0x02_01_4b_50], [2, 0x3_14]), common, place, path]))
    offset += body.length
  }
  const [listing, count] = [Buffer.concat(directory), entries.length]
  const end = fields([4, 0x06_05_4b_50], [4, 0], [2, count], [2, count], [4, listing.length], [4, offset], [2, 0])
  return Buffer.concat([...bodies, listing, end])
}
