// Requests that only a window can make sense of: native dialogs, the clipboard, the browser, other windows.
import { z } from 'zod'
import { AppState } from '../state.ts'
import { Nothing, request } from './request.ts'

const Picked = z.object({ path: z.string().nullable() })
const Paths = z.object({ paths: z.array(z.string()) })

export const desktopRequests = {
  'app.state': request(Nothing, AppState),
  /** Makes the next `state` event a whole one. */
  'app.watchState': request(Nothing, Nothing),
  'app.about': request(Nothing, z.object({ version: z.string(), platform: z.string(), hasTray: z.boolean() })),
  'app.pickFolder': request(Nothing, Picked),
  'app.pickFile': request(Nothing, Picked),
  /** No path means that the person cancelled. */
  'app.pickPaths': request(z.object({ kind: z.enum(['bundle', 'file', 'directory']), multiple: z.boolean() }), Paths),
  /** The files that were opened with Patchbay, from a file manager or a shell. Each is given once. */
  'app.takeOpenedFiles': request(Nothing, Paths),
  'app.pickSaveFile': request(z.object({ suggestedName: z.string() }), Picked),
  'app.copy': request(z.object({ text: z.string() }), Nothing),
  /** Only `https:`, or `http:` on loopback. */
  'app.openLink': request(z.object({ url: z.string() }), Nothing),
  'app.showDataFolder': request(Nothing, Nothing),
  /** Shows the prompt window, at this prompt if one is named. */
  'app.showPrompts': request(z.object({ id: z.string().optional() }), Nothing),
  /** Closes the prompt window and answers nothing. */
  'app.putOffPrompts': request(Nothing, Nothing),
  /** The height that the prompt window's page needs, and the edge of the window that is to stay where it is. */
  'app.fitPrompts': request(z.object({ height: z.int(), edge: z.enum(['top', 'bottom']) }), Nothing),
}
