// What it takes, on each window system, for a prompt to be seen over a full-screen editor.
import type { BrowserWindow, BrowserWindowConstructorOptions } from 'electron'

export type WindowSystem = 'macos' | 'windows' | 'x11' | 'wayland'

/** `ozonePlatform` is Chromium's switch. Without it, Chromium goes by the session's type. */
export function windowSystemOf(platform: NodeJS.Platform, ozonePlatform: string, env: NodeJS.ProcessEnv): WindowSystem {
  if (platform === 'darwin') return 'macos'
  if (platform === 'win32') return 'windows'
  const named = ['', 'auto'].includes(ozonePlatform) ? env.XDG_SESSION_TYPE : ozonePlatform
  return named === 'wayland' ? 'wayland' : 'x11'
}

export interface Showing {
  options: BrowserWindowConstructorOptions
  level: Parameters<BrowserWindow['setAlwaysOnTop']>[1]
  /** False where a new window may be given the keyboard, and can be neither placed nor kept on top. */
  showsInactive: boolean
  /** If not, `ready-to-show` never comes. */
  paintsHidden: boolean
  /** A focused full-screen window lies above even those that are always on top. */
  needsBanner: boolean
  /** A critical notification shows over a full-screen window, and in spite of "Do not disturb". */
  urgency: 'normal' | 'critical'
}

const USUAL: Showing = {
  options: {},
  level: 'floating',
  showsInactive: true,
  paintsHidden: true,
  needsBanner: false,
  urgency: 'normal',
}

export const SHOWING: Record<WindowSystem, Showing> = {
  // Only a panel joins another app's full-screen Space, unless the app gives up its Dock icon.
  macos: { ...USUAL, options: { type: 'panel' } },
  // Electron keeps the lower levels behind the taskbar, which itself goes behind a full-screen window.
  windows: { ...USUAL, level: 'pop-up-menu' },
  x11: { ...USUAL, needsBanner: true },
  wayland: { ...USUAL, showsInactive: false, paintsHidden: false, urgency: 'critical' },
}
