// Finds credentials in text by the name that they are given.
import { isCredentialFlag, isCredentialName, NAME_STEMS } from './credential-names.ts'
import { type Field, valueOf } from './field-values.ts'
import type { Span } from './spans.ts'

const STEMS = new RegExp(String.raw`(?:${NAME_STEMS})[\w-]{0,40}`, 'gi')
const NAME_CHARACTER = /[\w.-]/
const LONGEST_NAME = 64
const ASSIGNMENT = /(["'`]?)(?:\]|\*\*)?[ \t]{0,40}(=>|:=|=(?![=~])|:(?!:|\/\/))(?:\*\*(?= ))?([ \t]{0,40})/y
const JSON_LINE_BREAK = /\r?\n\s{0,80}(?=["{[])/y
/** `{"name": "API_KEY", "value": …}`, the same in YAML, and `key="Password" value="…"` in XML. */
const NAMED_VALUE = /["']?,?\s{1,80}["']?value(["']?) ?([:=])( ?)|","value(")(:)()/iy
const NEXT_ARGUMENT = /["'], {0,2}\r?\n?\s{0,80}(?=["'][^-])/y
const ELEMENT = /(?: [^<>]{0,200})?>(?:<!\[CDATA\[)?([^<]+)<\//y
const SENTENCE = /(?: (?:is|was|is now|set to|to))? (["'`]?)([^\s"'`]{5,200}[^\s"'`.,;:!?)])/y
const SPOKEN_KEY = /(?:api|secret|access|private|license) $/i
const LINE_START = /(?:^|[\r\n])((?:[ \t]*(?:- |[<>#] |export |set |ENV ))?[ \t]*)["']?$/

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

function indentOf(text: string, nameAt: number): number {
  let from = nameAt
  while (from > 0 && nameAt - from < 80 && text[from - 1] !== '\n' && text[from - 1] !== '\r') from--
  if (nameAt - from === 80) return -1
  return LINE_START.exec(text.slice(from, nameAt))?.[1]?.length ?? -1
}

/** `"Enter your password: "` ends there, while `say "hi" password: "x"` goes on. */
function openQuote(text: string, valueAt: number): string {
  if (!/^["'`](?:[\s,;)}\]]|$)/.test(text.slice(valueAt, valueAt + 2))) return ''
  const quote = text.charAt(valueAt)
  const before = text.slice(Math.max(0, valueAt - 200), valueAt)
  return before.slice(before.lastIndexOf('\n') + 1).split(quote).length % 2 === 0 ? quote : ''
}

function assigned(text: string, name: string, nameAt: number, [quote = '', sign = '', gap = '']: string[], at: number) {
  const indent = indentOf(text, nameAt)
  const valueAt = quote && matchAt(JSON_LINE_BREAK, text, at) ? JSON_LINE_BREAK.lastIndex : at
  const field: Field = {
    name,
    separator: sign === ':' ? ':' : '=',
    spaced: gap !== '',
    quote,
    within: quote || indent >= 0 ? '' : openQuote(text, valueAt),
    indent: quote && text[valueAt] !== '|' ? -1 : indent,
    inQuery: /[?&#]/.test(text.charAt(nameAt - 1)) && sign === '=',
    valueAt,
  }
  return valueOf(text, field)
}

function flagged(text: string, name: string, end: number): Span | null {
  let valueAt = end + 1
  if (matchAt(NEXT_ARGUMENT, text, end)) valueAt = NEXT_ARGUMENT.lastIndex
  else if (text[end] !== ' ' || text[valueAt] === '-') return null
  return valueOf(text, {
    name,
    separator: ' ',
    spaced: true,
    quote: '',
    within: '',
    indent: -1,
    inQuery: false,
    valueAt,
  })
}

/** In a sentence, an ordinary word is not taken for a secret: "the password is hunter2", but not "is required". */
function spoken(text: string, end: number): Span | null {
  const [phrase = '', quote, word] = matchAt(SENTENCE, text, end) ?? []
  if (!word || /^[[<$(]|:\/\/|[=(]./.test(word)) return null
  const linked = phrase.length > word.length + 2
  const odd = /\d/.test(word) && /[A-Za-z]/.test(word) && word.length >= (linked ? 6 : 16)
  return odd || (linked && quote) ? { start: SENTENCE.lastIndex - word.length, end: SENTENCE.lastIndex } : null
}

function valueAfter(text: string, name: string, nameAt: number, end: number): Span | null {
  const before = text.slice(Math.max(0, nameAt - 11), nameAt)
  // A parser's complaint, or a file's name and a line number.
  if (/unexpected $/i.test(before) || (before.endsWith('/') && /^:\d/.test(text.slice(end, end + 2)))) return null
  // The program that a script starts with, as it names what it did not find.
  if (name === 'env' && before.endsWith('/bin/')) return null
  const assignment = matchAt(ASSIGNMENT, text, end)
  if (assignment) return assigned(text, name, nameAt, assignment.slice(1), ASSIGNMENT.lastIndex)
  if (name.startsWith('-')) return isCredentialFlag(name) ? flagged(text, name, end) : null
  if (text[nameAt - 1] === '<') {
    const content = matchAt(ELEMENT, text, end)?.[1]
    return content?.trim() ? { start: ELEMENT.lastIndex - 2 - content.length, end: ELEMENT.lastIndex - 2 } : null
  }
  const named = matchAt(NAMED_VALUE, text, end)
  if (named) {
    const valueAt = NAMED_VALUE.lastIndex
    const syntax = named[2] ? named.slice(1) : named.slice(4)
    return assigned(text, name, text.lastIndexOf('alue', valueAt) - 1, syntax, valueAt)
  }
  return /^(?:env|auth|pass|cookies?)$/i.test(name) ? null : spoken(text, end)
}

export function findFields(text: string, found: Span[]): void {
  STEMS.lastIndex = 0
  for (let match; (match = STEMS.exec(text));) {
    const end = STEMS.lastIndex
    let nameAt = match.index
    while (match.index - nameAt < LONGEST_NAME && NAME_CHARACTER.test(text.charAt(nameAt - 1))) nameAt--
    // What seems to start the name may be the `n` of an escaped line break.
    if (text[nameAt - 1] === '\\' && nameAt < match.index) nameAt++
    const name = text.slice(nameAt, end)
    const spokenKey = /^key$/i.test(name) && SPOKEN_KEY.test(text.slice(Math.max(0, nameAt - 8), nameAt))
    if (!spokenKey && !isCredentialName(name)) continue
    const span = valueAfter(text, name, nameAt, end)
    if (!span || span.end <= span.start) continue
    found.push(span)
    STEMS.lastIndex = span.end
  }
}
