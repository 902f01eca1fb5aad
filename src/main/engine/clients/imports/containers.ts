// Finds the variables that `docker run -e NAME` takes from the environment in which it is started.
import { isContainerEngine } from '#shared/sandbox.ts'

const WITHOUT_VALUE =
  /^(?:-[ditqPT]+|--(?:rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all|no-\w+|sig-proxy))$/

export function passedToContainer([command = '', ...args]: string[]): string[] {
  const start = args.findIndex((word) => word === 'run' || word === 'exec')
  if (!isContainerEngine(command) || start < 0) return []
  const names: string[] = []
  const words = args.slice(start + 1)
  // The options end at the image. What follows it is the server's own.
  for (let word = words.shift(); word?.startsWith('-'); word = words.shift()) {
    if (WITHOUT_VALUE.test(word)) continue
    const [, option = word, joined] = /^(--[\w-]+)=([^]*)$/.exec(word) ?? /^(-[dit]*\w)=?([^]+)?$/.exec(word) ?? []
    const value = joined ?? words.shift() ?? ''
    if (/^(?:--env|-[dit]*e)$/.test(option) && /^[A-Za-z_]\w*$/.test(value)) names.push(value)
  }
  return names
}
