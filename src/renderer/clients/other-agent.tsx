// Adds any other agent by name, and shows its token once.
import { CopyField } from '../ui/copy-field.tsx'
import { AddAgentDialog } from './add-agent-dialog.tsx'
import { Snippets } from './snippets.tsx'

const snippetsOf = (id: string, token: string) => (
  <>
    <Snippets agent={id} token={token} />
    <div className="stack-tight">
      <p>Its token, for HTTP. It is shown only now, and you can make a new one on the agent’s page.</p>
      <CopyField label="Token" value={token} />
    </div>
  </>
)

export function OtherAgent(steps: { onBack: () => void; onClose: () => void }) {
  return (
    <AddAgentDialog
      {...steps}
      title="Add another agent"
      description="Any program that speaks MCP: an editor, a framework or your own script."
      whenAdded={{ description: 'Paste one of these into its MCP settings.', content: snippetsOf }}
    />
  )
}
