// Which words of an agent's entry survive `cmd /c`. An agent puts a word in quotes only if it holds a space or a quote.

/** Whether cmd.exe would read part of this word as an operator, an escape or a variable. */
export function isChangedByCmd(word: string): boolean {
  const staysQuoted = /[ \t]/.test(word) && !word.includes('"')
  return /[\r\n]|%[a-z_]\w{2,}%/i.test(word) || (!staysQuoted && /[&|<>^]/.test(word))
}

/** The character that keeps `call` from finding this script. It reads the path twice, and ends a bare one at `,;=`. */
export function unfitForCall(path: string): string | undefined {
  return (path.includes(' ') ? /[%^]/ : /[%^&,;=]/).exec(path)?.[0]
}
