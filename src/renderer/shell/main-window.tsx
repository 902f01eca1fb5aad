// The main window: the sidebar, the notices that concern every screen, and the screen that the route names.
import './shell.css'
import { ActivityScreen } from '../activity/activity-screen.tsx'
import { AddConnectionScreen } from '../add-connection/add-connection-screen.tsx'
import { AgentScreen } from '../agents/agent-screen.tsx'
import { AgentsScreen } from '../agents/agents-screen.tsx'
import { ProjectScreen } from '../agents/project-screen.tsx'
import { ApprovalsScreen } from '../approvals/approvals-screen.tsx'
import { BundleDialogs } from '../bundles/bundle-dialogs.tsx'
import { FileDrop } from '../bundles/file-drop.tsx'
import { ConnectionScreen } from '../connections/connection-screen.tsx'
import { ConnectionsScreen } from '../connections/connections-screen.tsx'
import { FirstStartScreen } from '../first-start/first-start-screen.tsx'
import { MoveDialogs } from '../move/move-dialogs.tsx'
import { SettingsScreen } from '../settings/settings-screen.tsx'
import { useAppState, useRoute } from '../state.ts'
import { SignInDialog } from '../sign-in/sign-in-dialog.tsx'
import { ScreenBoundary } from './screen-boundary.tsx'
import { ShellNotices } from './shell-notices.tsx'
import { Sidebar } from './sidebar.tsx'

function Screen({ screen, parts: [id, tab, tool] }: { screen: string; parts: string[] }) {
  switch (screen) {
    case 'start':
      return <FirstStartScreen />
    case 'add-connection':
      return <AddConnectionScreen />
    case 'connections':
      return id ? <ConnectionScreen key={id} id={id} tab={tab} tool={tool} /> : <ConnectionsScreen />
    case 'agents':
      return id ? <AgentScreen key={id} id={id} tab={tab} /> : <AgentsScreen tab={screen} />
    case 'projects':
      return id ? <ProjectScreen key={id} path={id} /> : <AgentsScreen tab={screen} />
    case 'approvals':
      return <ApprovalsScreen />
    case 'activity':
      return <ActivityScreen />
    case 'settings':
      return <SettingsScreen />
    default:
      return <ConnectionsScreen />
  }
}

export function MainWindow() {
  const [named, ...parts] = useRoute()
  const home = useAppState(({ preferences }) => (preferences.firstStartDone ? 'connections' : 'start'))
  const screen = named || home
  return (
    <div className="shell">
      <Sidebar screen={screen} />
      <main>
        <ShellNotices screen={screen} />
        <div className="shell-screen">
          {/* Agents and projects are two tabs of one screen, which must keep the focus between them. */}
          <ScreenBoundary key={screen === 'projects' ? 'agents' : screen}>
            <Screen screen={screen} parts={parts} />
          </ScreenBoundary>
        </div>
      </main>
      <MoveDialogs />
      <SignInDialog />
      <BundleDialogs />
      <FileDrop />
    </div>
  )
}
