// Plays the steps of the Windows test in order, on one profile, and prints how each went. It runs under Wine.
import { Socket } from 'node:net'
import { release } from 'node:os'
import { home } from './person.ts'
import { servingSteps } from './serving-steps.ts'
import { setUpSteps } from './set-up-steps.ts'

const service = process.argv[2]
console.log(`Node ${process.version} on ${process.platform} ${release()}, in ${home}\n`)

// Wine 8 refuses the socket options for it, and then the whole connection.
Socket.prototype.setKeepAlive = function () {
  return this
}

let failures = 0
async function step(name: string, play: () => Promise<unknown>): Promise<void> {
  try {
    await play()
    console.log(`  ok    ${name}`)
  } catch (error) {
    failures++
    console.log(`  FAIL  ${name}\n${String(error.stack).replaceAll(/^/gm, '          ')}`)
  }
}

await setUpSteps(step, service)
await servingSteps(step)
process.exit(failures === 0 ? 0 : 1)
