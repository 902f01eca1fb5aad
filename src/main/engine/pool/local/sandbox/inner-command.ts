// Carries a server's command and variables into its sandbox.
// They travel under other names in the environment. So no secret is in a command line, no shell reads them as code,
// and a variable such as `LD_PRELOAD` has no say over the programs that set the sandbox up.
import type { Launch } from '../started-tree.ts'
import type { Link } from './paths.ts'

export interface InnerCommand {
  /** For a shell inside the sandbox. */
  script: string
  env: Record<string, string>
}

interface Preparations {
  /** Commands that run before the server, and hold nothing from outside. */
  first: string[]
  /** Made from inside, where a link that the server left behind can lead the write nowhere else. */
  links: Link[]
}

const MAKE_LINKS =
  'while [ "$1" != -- ]; do [ -e "$1" ] || { mkdir -p "${1%/*}" && ln -sfn "$2" "$1"; } 2>/dev/null; shift 2; done; shift'

export function innerCommandOf({ program, args, cwd, env }: Launch, { first, links }: Preparations): InnerCommand {
  const all = [...links.flatMap(({ at, target }) => [at, target]), '--', program, ...args]
  const words = all.map((word, index) => [`PATCHBAY_WORD_${index}`, word] as const)
  const variables = Object.entries(env).map((pair, index) => [`PATCHBAY_SET_${index}`, pair.join('=')] as const)
  const carried = { ...Object.fromEntries([...words, ...variables]), PATCHBAY_FOLDER: cwd }
  const steps = [
    'cd "$PATCHBAY_FOLDER" || exit',
    `set -- ${words.map(([name]) => `"$${name}"`).join(' ')}`,
    MAKE_LINKS,
    // The library exempts this computer and private networks from its proxy, which would leave them out of reach.
    'unset NO_PROXY no_proxy OLDPWD',
    ...variables.map(([name]) => `command export "$${name}" 2>/dev/null`),
    `unset ${Object.keys(carried).join(' ')}`,
    'exec "$@"',
  ]
  // With `SHLVL` unset, Bash takes a socket on its input for a remote login, and reads start-up files.
  return {
    script: [...first, `exec /bin/sh -c '${steps.join('; ')}' sandbox`].join('\n'),
    env: { ...carried, PATH: '/usr/bin:/bin', SHLVL: '1' },
  }
}

/** The library returns one line for a shell. It has only plain words, single quotes, and `"'"` for a single quote. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"'"|[^\s'"])+/g) ?? []
  return words.map((word) => word.replaceAll(/'([^']*)'|"(')"/g, '$1$2'))
}
