// Asks whether a change of settings that came from outside the app may go ahead.
import type { SettingsPrompt } from '#shared/prompt.ts'
import { OutsideText } from '../ui/outside-text.tsx'
import { AnswerButton, PromptFrame } from './prompt-frame.tsx'
import { PromptTitle } from './prompt-title.tsx'
import { useAnswer } from './use-answer.ts'

const OF_A_COMMAND = 'This came from outside the app. Allow it only if you expected it.'
const OF_A_HOST = 'It could send there whatever it can read. A yes lasts until you remove the host on its Sandbox tab.'

export function SettingsDialog({ prompt }: { prompt: SettingsPrompt }) {
  const answering = useAnswer(prompt.id)
  return (
    <PromptFrame
      title={<PromptTitle prompt={prompt} />}
      facts={prompt.connectionName === undefined ? OF_A_COMMAND : OF_A_HOST}
      answering={answering}
      footer={
        <div className="row end">
          <AnswerButton answering={answering} gives={{ answer: 'deny' }}>
            Deny
          </AnswerButton>
          <AnswerButton variant="primary" answering={answering} gives={{ answer: 'accept' }}>
            Allow
          </AnswerButton>
        </div>
      }
    >
      {prompt.details.map(({ label, value }, index) => (
        <div key={index} className="field">
          <span className="field-label">
            <OutsideText text={label} />
          </span>
          <p className="code-block">
            <OutsideText text={value} />
          </p>
        </div>
      ))}
    </PromptFrame>
  )
}
