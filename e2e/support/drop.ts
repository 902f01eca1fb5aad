// Drags files from outside onto a window, as a file manager does.
import type { Page } from '@playwright/test'

/** `over` runs while the files are held over the window. */
export async function dropFiles(page: Page, files: string[], over?: () => Promise<unknown>) {
  const browser = await page.context().newCDPSession(page)
  const drag = (type) =>
    browser.send('Input.dispatchDragEvent', { type, x: 500, y: 400, data: { items: [], files, dragOperationsMask: 1 } })
  await drag('dragEnter')
  await drag('dragOver')
  await over?.()
  await drag('drop')
  await browser.detach()
}
