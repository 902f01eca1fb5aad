// What a bundle will reach, and the choice of its sandbox.
import type { Sandbox } from '#shared/sandbox.ts'
import { useAppState } from '../state.ts'
import { Checkbox, Field, Select } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { LongText, OutsideText } from '../ui/outside-text.tsx'

/** The sandbox's network, or no sandbox. */
export type Confinement = Sandbox['network'] | 'off'

const NETWORKS = [
  { value: 'hosts', label: 'Ask me about each host' },
  { value: 'none', label: 'None' },
  { value: 'any', label: 'Any host, without asking' },
] as const

const NETWORK_REACH = { none: 'No network.', hosts: 'A host only after your yes.', any: 'Any host, without asking.' }

interface ReachProps {
  /** What its settings name. */
  paths: string[]
  confinement: Confinement
  /** For an update, which keeps this connection's sandbox. */
  connectionId: string | undefined
}

export function Reach({ paths, confinement, connectionId }: ReachProps) {
  const saved = useAppState(({ connections }) => connections.find(({ id }) => id === connectionId))
  const network = saved ? (saved.sandbox?.network ?? 'off') : confinement
  if (network === 'off') return <p>All that you can: your files, your keys and the network. It has no sandbox.</p>
  if (saved) return <p>What its sandbox allows now, and any folder or file that you choose below.</p>
  return (
    <ul>
      {paths.length === 0 && <li>None of your files.</li>}
      {paths.map((path) => (
        <li key={path}>
          Reads and writes{' '}
          <code>
            <LongText text={path} lines={2} />
          </code>
        </li>
      ))}
      <li>{NETWORK_REACH[network]}</li>
    </ul>
  )
}

interface ChoiceProps {
  value: Confinement
  problem: string | null
  error: string | undefined
  onChange: (value: Confinement) => void
}

export function ConfinementChoice({ value, problem, error, onChange }: ChoiceProps) {
  return (
    <>
      {problem && (
        <Notice tone="warning" title="No sandbox can be had here">
          <OutsideText text={problem} />
        </Notice>
      )}
      <div className="field">
        <Checkbox
          aria-invalid={error ? true : undefined}
          checked={value !== 'off'}
          onChange={(on) => onChange(on ? 'hosts' : 'off')}
        >
          Run it in a sandbox
        </Checkbox>
        {error && value !== 'off' && (
          <p role="alert" className="field-error small">
            {error}
          </p>
        )}
      </div>
      {value !== 'off' && (
        <Field label="Network">
          <Select options={NETWORKS} value={value} onChange={onChange} />
        </Field>
      )}
    </>
  )
}
