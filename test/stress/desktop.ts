// The loads that need the real app: a large call that waits in the dialog, and an agent that ends all that it started.
import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { PASSPHRASE, prepareFolder } from '../../bench/gateway/patchbay.ts'
import { commandLineOf, familyOf } from '../../bench/gateway/processes.ts'
import { DesktopSession } from '../../e2e/support/desktop-session.ts'
import { Patchbay } from '../../e2e/support/patchbay.ts'
import { attachAgent, codeOf } from '../support/agents.ts'
import { watchBeside } from './bystander.ts'

const outcomeOf = (result) => (result.isError ? codeOf(result) : 'ok')

async function largeCallWaits(app: Patchbay, [loader, other]) {
  await prepareFolder(app.dataFolder, 2)
  await app.launch({ args: ['--js-flags=--max-old-space-size=1024'], env: { PATCHBAY_PASSPHRASE: PASSPHRASE } })
  await app.page.evaluate(() => (location.hash = '#/activity'))
  const [heavy, bystander] = await Promise.all([loader(), other()])
  const read = async () => outcomeOf(await bystander.call('s1__read', { bytes: 100 }))
  await Promise.all([read(), heavy.call('s0__read', { bytes: 100 })])
  return watchBeside(app.child.pid!, read, async () => {
    const called = heavy.call('s0__write', { query: 'é'.repeat(2_000_000) })
    const prompt = await app.promptWindow()
    await expect(prompt.getByRole('dialog')).toContainText('more characters', { timeout: 30_000 })
    await prompt.waitForTimeout(2000)
    await prompt.getByRole('button', { name: 'Deny', exact: true }).click()
    return [outcomeOf(await called)]
  })
}

async function launcherEndsItsFamily(app: Patchbay, [loader, other]) {
  await app.launch()
  const transport = { kind: 'folder', path: app.desktop.home } as const
  const { id } = await app.request('connections.save', { name: 'Files', transport })
  await app.request('connections.test', { id })
  await app.request('tools.confirmReads', { connectionId: id, tools: ['list_allowed_directories'] })
  for (const name of ['agent 1', 'agent 2']) await app.request('agents.add', { name })
  await app.quit()
  const list = async (agent) => outcomeOf(await agent.call('files__list_allowed_directories'))
  const launcher = await loader()
  await expect.poll(() => list(launcher), { timeout: 60_000 }).toBe('ok')
  // Chromium's lock of its profile names the process that holds it.
  const pid = Number(readlinkSync(join(app.dataFolder, 'browser/SingletonLock')).split('-').at(-1))
  try {
    const bystander = await other()
    return await watchBeside(
      pid,
      () => list(bystander),
      async () => {
        for (const member of familyOf(launcher.transport.pid)) process.kill(member, 'SIGKILL')
        return [await list(bystander)]
      },
    )
  } finally {
    process.kill(pid, 'SIGTERM')
    await expect.poll(() => commandLineOf(pid), { timeout: 30_000 }).toBe('')
  }
}

export const DESKTOP_CASES = [
  { name: 'In the app, a call of 4 MB waits in the dialog', run: largeCallWaits, expected: ['denied'] },
  { name: 'The agent that launched the app ends its descendants', run: launcherEndsItsFamily, expected: ['ok'] },
]

export async function playOnDesktop({ run }: (typeof DESKTOP_CASES)[number]) {
  const desktop = await DesktopSession.start()
  const app = new Patchbay(desktop, { gatewayPort: 0, redirectPort: 0, firstStartDone: true })
  const agents = []
  const attach = (id: string) => async () => agents[agents.push(await attachAgent(app.bridgeOf(id))) - 1]
  try {
    const { result, ...figures } = await run(app, [attach('agent-1'), attach('agent-2')])
    return { outcomes: result, ...figures }
  } finally {
    await Promise.allSettled(agents.map((agent) => agent.close()))
    await app.quit()
    await desktop.close()
  }
}
