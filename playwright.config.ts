import { defineConfig } from '@playwright/test'

function specs() {
  // `npm run test:deb` sets these two.
  if (process.env.PATCHBAY_TEST_FEED) return 'updates.deb.ts'
  if (process.env.PATCHBAY_TEST_APP) return ['story.spec.ts', 'bridge.spec.ts', '*.deb.ts']
  // Only Linux can give a test a keychain and a browser that are not the person's own.
  return process.platform === 'linux' ? '*.spec.ts' : 'hardening.spec.ts'
}

export default defineConfig({
  testDir: 'e2e',
  testMatch: specs(),
  // It replaces the installed app, so it runs by itself.
  testIgnore: process.env.PATCHBAY_TEST_FEED ? [] : 'updates.deb.ts',
  globalSetup: './e2e/support/global-setup.ts',
  // A test waits for its windows about half of the time.
  workers: 3,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
