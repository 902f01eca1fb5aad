// A Linux desktop's panel on the session's bus: it shows notifications and a tray, which a test can click.
import dbus from 'dbus-native'
import type { DesktopSession } from './desktop-session.ts'

const NOTIFICATIONS = { name: 'org.freedesktop.Notifications', path: '/org/freedesktop/Notifications' }
const LOGIN = { name: 'org.freedesktop.login1', path: '/org/freedesktop/login1' }
const WATCHER = { name: 'org.kde.StatusNotifierWatcher', path: '/StatusNotifierWatcher' }

export async function startPanel(desktop: DesktopSession, { tray = true } = {}) {
  const bus = dbus.sessionBus({ busAddress: desktop.env.DBUS_SESSION_BUS_ADDRESS, plainValues: true })
  // The bus ends with the session.
  bus.connection.on('error', () => {})

  async function serve({ name, path }, methods, members: object, properties = {}) {
    bus.exportInterface(members, path, { name, methods, properties })
    await bus.requestName(name, 0)
  }

  const notifications: { id: number; title: string; body: string; isShown: boolean }[] = []
  await serve(
    NOTIFICATIONS,
    {
      GetCapabilities: ['', 'as'],
      GetServerInformation: ['', 'ssss'],
      Notify: ['susssasa{sv}i', 'u'],
      CloseNotification: ['u', ''],
    },
    {
      GetCapabilities: () => ['actions', 'body'],
      GetServerInformation: () => ['panel', 'tests', '1', '1.2'],
      Notify: (_app, _replaces, _icon, title, body) =>
        notifications.push({ id: notifications.length + 1, title, body, isShown: true }),
      CloseNotification(id) {
        notifications[id - 1].isShown = false
        return null
      },
    },
  )

  let item: { destination: string; path: string } | undefined
  if (tray) {
    const members = {
      IsStatusNotifierHostRegistered: true,
      // An item gives either its bus name or its path.
      RegisterStatusNotifierItem(service: string, { sender }) {
        item = { destination: sender, path: /\/.*/.exec(service)?.[0] ?? '/StatusNotifierItem' }
        return null
      },
    }
    await serve(WATCHER, { RegisterStatusNotifierItem: ['s', ''] }, members, { IsStatusNotifierHostRegistered: 'b' })
  }

  async function askMenu(member: string, signature: string, body: unknown[]) {
    const get = { interface: 'org.freedesktop.DBus.Properties', member: 'Get', signature: 'ss' }
    const path = await bus.invoke({ ...item, ...get, body: ['org.kde.StatusNotifierItem', 'Menu'] })
    return bus.invoke({ ...item, path, interface: 'com.canonical.dbusmenu', member, signature, body })
  }

  async function trayMenu() {
    if (!item) return []
    const [, [, , children]] = await askMenu('GetLayout', 'iias', [0, -1, []])
    return children
      .filter(([, { label }]) => label)
      .map(([id, properties]) => ({ id, label: properties.label, checked: properties['toggle-state'] === 1 }))
  }

  return {
    notifications,
    clickNotification(title: string) {
      const { id } = notifications.findLast((notification) => notification.title === title)
      bus.sendSignal(NOTIFICATIONS.path, NOTIFICATIONS.name, 'ActionInvoked', 'us', [id, 'default'])
    },
    trayMenu,
    /** Acts as logind for an app that uses this bus as its system bus. Returns its two announcements. */
    async playLogind() {
      await bus.requestName(LOGIN.name, 0)
      const announce = (member, value) => () =>
        bus.sendSignal(LOGIN.path, `${LOGIN.name}.Manager`, member, 'b', [value])
      return { wake: announce('PrepareForSleep', false), shutDown: announce('PrepareForShutdown', true) }
    },
    async clickTray(label: string) {
      const { id } = (await trayMenu()).find((entry) => entry.label === label)
      await askMenu('Event', 'isvu', [id, 'clicked', ['s', ''], 0])
    },
  }
}
