// A short-lived program that starts the app as nobody's descendant, and prints why if the app fails to start.
// Some agents end all their descendants when they exit, whatever session or process group those are in. So this
// program starts itself again and exits, which leaves the second one, and the app under it, to the system.
import { spawn } from 'node:child_process'
import { copyOfEnvironment } from '../system/environment.ts'
import { APP_START_MS } from './launch-app.ts'

const [step, command = '', ...args] = process.argv.slice(2)

function fail(cause: string): void {
  process.stdout.on('error', () => {}).write(cause, () => process.exit())
}

if (step === 'leave') {
  const again = [...process.execArgv, import.meta.filename, 'watch', command, ...args]
  spawn(process.execPath, again, { detached: true, windowsHide: true, stdio: ['ignore', 'inherit', 'ignore'] })
    .on('error', (error) => fail(error.message))
    .unref()
} else {
  spawn(command, args, {
    env: { ...copyOfEnvironment(), ELECTRON_RUN_AS_NODE: undefined },
    detached: true,
    stdio: 'ignore',
  })
    .on('error', (error) => fail(error.message))
    // Status 0 is a second launch that handed over to the first.
    .on('exit', (status, signal) =>
      status === 0 ? process.exit() : fail(`it ended with ${signal ?? `status ${status}`}`),
    )
  setTimeout(() => process.exit(), APP_START_MS)
}
