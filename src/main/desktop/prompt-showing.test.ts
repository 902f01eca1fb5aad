import { expect, test } from 'vitest'
import { KeyGuard } from './key-guard.ts'
import { windowSystemOf } from './window-system.ts'

const key = (name, held = {}) => ({ key: name, control: false, meta: false, shift: false, ...held })

test.each([
  ['darwin', '', { XDG_SESSION_TYPE: 'wayland' }, 'macos'],
  ['win32', '', {}, 'windows'],
  ['linux', '', {}, 'x11'],
  ['linux', '', { XDG_SESSION_TYPE: 'wayland' }, 'wayland'],
  ['linux', 'auto', { XDG_SESSION_TYPE: 'wayland' }, 'wayland'],
  ['linux', 'x11', { XDG_SESSION_TYPE: 'wayland' }, 'x11'],
  ['linux', 'wayland', { XDG_SESSION_TYPE: 'tty' }, 'wayland'],
])('%s with the switch "%s" and %j is %s', (platform, ozone, env, system) => {
  expect(windowSystemOf(platform, ozone, env)).toBe(system)
})

test('a prompt that was handed the keyboard takes no key, however long that goes on, until the person turns to it', () => {
  for (const turn of [(guard) => guard.turnedTo(), (guard) => guard.lets(key('A', { control: true, shift: true }))]) {
    const guard = new KeyGuard()
    guard.appeared(0, false)
    guard.focused(50)
    guard.focused(60_000)
    const typed = [key('Tab'), key('Enter'), key('Escape'), key('A', { shift: true }), key('a', { control: true })]
    expect(typed.filter((each) => guard.lets(each))).toEqual([])
    turn(guard)
    expect(guard.lets(key('Tab'))).toBe(true)
  }
})

test('the shortcut works in a layout that has no A, and the next prompt starts afresh', () => {
  const cyrillic = key('Ф', { code: 'KeyA', control: true, shift: true })
  for (const next of [(guard) => guard.lets(cyrillic), (guard) => guard.appeared(9000, false)]) {
    const guard = new KeyGuard()
    guard.appeared(0, false)
    guard.focused(50)
    next(guard)
    guard.focused(20_000)
    expect(guard.lets(key('Tab'))).toBe(true)
  }
})

test('a later focus is the person’s own, except where a new window may get the keyboard at any time', () => {
  for (const mayTakeKeyboard of [false, true]) {
    const guard = new KeyGuard()
    guard.appeared(0, mayTakeKeyboard)
    guard.focused(5000)
    expect(guard.lets(key('Tab'))).toBe(!mayTakeKeyboard)
  }
})
