import { expect, test } from 'vitest'
import { seatbelted } from './seatbelt.ts'

test.skipIf(process.platform === 'win32')(
  'the profile for macOS ends by hiding the data folder, but for the private home',
  () => {
    const [home, data, own] = ["/Users/a'da", "/Users/a'da/.patchbay", "/Users/a'da/.patchbay/sandboxes/1"]
    const view = { read: ['/usr', home, own], write: [home, own], hidden: [data], own: [own], readOnly: [], links: [] }
    const words = seatbelted('exec "$A"', { ...view, cwd: own, home, never: [data] }, { http: 5001, socks: 5002 })
    const [sandboxExec, flag, profile, ...command] = words.slice(-6)
    expect([words[0], sandboxExec, flag]).toEqual(['/usr/bin/env', '/usr/bin/sandbox-exec', '-p'])
    expect(command).toEqual(['/bin/sh', '-c', 'exec "$A"'])
    expect(profile).toContain('(deny default')
    expect(profile.match(/network-outbound.*/g)).toEqual(
      [5001, 5002].map((port) => expect.stringContaining(`localhost:${port}`)),
    )
    expect(profile.split('\n').slice(-8, -2)).toEqual([
      `(deny file-read-data file-write* file-write-create file-write-unlink (subpath "${data}"))`,
      `(allow file-read-data (subpath "${own}"))`,
      `(allow file-write* file-write-create file-write-unlink (subpath "${own}"))`,
      ...[home, '/Users', '/'].map((above) => `(deny file-write-unlink (literal "${above}"))`),
    ])
  },
)
