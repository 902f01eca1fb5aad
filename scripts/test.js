// `npm test`: sets up, runs every check and every suite, and closes with what passed and what failed.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setUp } from './setup/index.js'
import { ROOT } from './setup/install.js'

await setUp({ forTests: true })

const reports = mkdtempSync(join(tmpdir(), 'patchbay-reports-'))
const [unitReport, e2eReport] = [join(reports, 'unit.json'), join(reports, 'e2e.json')]

const scope = process.platform === 'linux' ? [] : ['--mode=portable']

const STEPS = {
  'format:check': [],
  lint: [],
  types: [],
  unused: [],
  // The conformance suites are among vitest's files.
  'test:unit': [...scope, '--reporter=default', '--reporter=json', `--outputFile.json=${unitReport}`],
  'test:e2e': ['--reporter=list,json'],
}

function passes([script, args]) {
  console.log(`\n── npm run ${script}`)
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: e2eReport }
  // On Windows npm is a `.cmd` file, which takes a shell, and the reports' path may hold a space.
  const shell = process.platform === 'win32'
  const words = ['run', '--silent', script, '--', ...args.map((arg) => (shell ? `"${arg}"` : arg))]
  const { status, signal } = spawnSync('npm', words, { cwd: ROOT, env, stdio: 'inherit', shell })
  if (signal) process.exit(1)
  return status === 0
}

function printCounts(name, file, count) {
  if (!existsSync(file)) return
  const [passed, failed, skipped] = count(JSON.parse(readFileSync(file, 'utf8')))
  console.log(`${name}: ${passed} passed, ${failed} failed, ${skipped} skipped`)
}

const failed = Object.entries(STEPS).filter((step) => !passes(step))
console.log()
printCounts('unit', unitReport, (report) => [report.numPassedTests, report.numFailedTests, report.numPendingTests])
printCounts('e2e', e2eReport, ({ stats }) => [stats.expected, stats.unexpected + stats.flaky, stats.skipped])
rmSync(reports, { recursive: true })
if (failed.length > 0) {
  console.log(`Failed: ${failed.map(([script]) => script).join(', ')}`)
  process.exitCode = 1
}
