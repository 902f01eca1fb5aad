// What a notification or the banner says of a prompt.
import type { ListedPrompt, Prompt } from './prompt.ts'

/** No argument and no server's text: both can show on a locked screen. */
export function noticeOf(prompt: Prompt | ListedPrompt): string {
  switch (prompt.kind) {
    case 'call':
      return `${prompt.agentName} wants to use ${prompt.connectionName}`
    case 'tool-change':
      return `${prompt.connectionName} changed its tools`
    case 'question':
      return `${prompt.connectionName} has a question`
    case 'settings':
      return prompt.connectionName === undefined
        ? 'A command wants to change your settings'
        : `${prompt.connectionName} wants to reach a new host`
  }
}
