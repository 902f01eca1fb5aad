// Finds the files that a command needs in order to run: its program, its interpreter, its script and their libraries.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { isTooWide } from '../../../connections/sandbox-check.ts'
import type { Launch } from '../started-tree.ts'
import { foldersAbove, isUnder, linksTo, programOn, realPath } from './paths.ts'

const RUNNER =
  /^(node(js)?|npx|tsx|bunx?|deno|uvx|python[\d.]*|uv|ruby|perl|php|java|dotnet|(ba|da|z)?sh|env|electron)$/
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|sh|jar|dll)$/
/** Its value names the folder of the code for these runners. Anywhere else it is the server's own option. */
const CODE_OPTION = /^(uv|dotnet) --(directory|project)$/
const MANIFESTS = ['package.json', 'pyproject.toml', 'deno.json', 'Gemfile', 'composer.json', 'requirements.txt']
const CODE_FOLDER = /^(lib|src|dist|build)$/
/** Each is a mount. */
const MOST_NEIGHBOURS = 100
/** Beside `bin`. The rest of such a folder may be private, as in `~/.cargo` and `~/.local`. */
const INSTALLED = ['lib', 'lib64', 'libexec', 'pyvenv.cfg']
/** They hold many things that have nothing to do with each other. */
const MIXED_IN_HOME = /^(\.[^/]+|\.local\/(bin|share|state)|bin|Desktop|Documents|Downloads|Library)$/

function isMixed(folder: string, home: string): boolean {
  return isTooWide(folder, home) || (isUnder(folder, home) && MIXED_IN_HOME.test(folder.slice(home.length + 1)))
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile()
const hasManifest = (folder: string) => MANIFESTS.some((name) => existsSync(join(folder, name)))

function interpreterOf(file: string, searchPath: string | undefined): string | undefined {
  const start = Buffer.alloc(256)
  try {
    const handle = openSync(file, 'r')
    readSync(handle, start)
    closeSync(handle)
  } catch {
    // A binary may be run without being readable.
    return undefined
  }
  const [, program, named] = /^#! *(\/\S+)(?: +(?:-\S+ +)*([\w.-]+))?/.exec(start.toString()) ?? []
  if (!program?.endsWith('/env') || !named) return program
  return programOn(searchPath ?? '', named)
}

/** A download could bring a `lib` or `node_modules` that is a link to the person's keys. */
function isWhatItsNameSays(path: string): boolean {
  const real = realPath(path) ?? path
  return basename(real) === basename(path) || isUnder(real, realPath(dirname(path)) ?? path)
}

/** With no manifest, nothing says that the folder is the script's alone, so only what looks like code is taken. */
function codeBeside(file: string): string[] {
  const folder = dirname(file)
  const stem = basename(file).replace(/\.\w+$/, '')
  const code = readdirSync(folder, { withFileTypes: true }).filter((entry) =>
    entry.isDirectory()
      ? CODE_FOLDER.test(entry.name) || existsSync(join(folder, entry.name, '__init__.py'))
      : entry.isFile() &&
        (SCRIPT.test(entry.name) || (entry.name.startsWith(`${stem}.`) && entry.name.endsWith('.json'))),
  )
  return code.slice(0, MOST_NEIGHBOURS).map(({ name }) => join(folder, name))
}

/** A script's package, or else the code beside it, and every place above it where Node looks for its imports. */
function aroundScript(file: string, home: string): string[] {
  const above = foldersAbove(file)
  const modules = above
    .flatMap((folder) => [join(folder, 'node_modules'), join(folder, 'package.json')])
    .filter((path) => isWhatItsNameSays(path))
  if (above.some((folder) => basename(folder) === 'node_modules')) return modules
  const own = above.filter((folder) => !isMixed(folder, home))
  const root = own.find((folder) => hasManifest(folder))
  return [root ?? file, ...(!root && own.includes(dirname(file)) ? codeBeside(file) : []), ...modules]
}

/** An installation such as one of nvm, pyenv, conda or a virtual environment. */
function aroundProgram(file: string, home: string): string[] {
  const [folder = '/', prefix = '/'] = foldersAbove(file)
  const inPrefix = (names: string[]) =>
    names.map((name) => join(prefix, name)).filter((path) => isWhatItsNameSays(path))
  if (basename(folder) === 'shims' && !isTooWide(prefix, home))
    return inPrefix(['shims', 'versions', 'version', 'installs', 'plugins', 'libexec', 'bin'])
  if (basename(folder) !== 'bin' || isTooWide(prefix, home)) return []
  if (existsSync(join(prefix, 'conda-meta'))) return [prefix]
  return [isMixed(folder, home) ? file : folder, ...inPrefix(INSTALLED)]
}

interface Search {
  home: string
  searchPath: string | undefined
  /** False for a path that the server may have pointed somewhere else. */
  isTrusted(path: string): boolean
  isChangeable(path: string): boolean
}

/** `isChosen`: the person named it. Where a server or a bundle's maker did, only a language's runtime is shown. */
function ofProgram(program: string, isChosen: boolean, search: Search, depth = 0): string[] {
  const { home } = search
  const real = realPath(program)
  if (!real || !isFile(real)) return []
  // The Python of a virtual environment is a link, and finds its packages beside that link.
  const links = linksTo(program).map(({ at }) => at)
  if (real === realPath(process.execPath)) {
    const runtime = /^.*\.app(?=\/Contents\/)/.exec(real)?.[0] ?? dirname(real)
    return [program, real, ...(isMixed(runtime, home) ? [] : [runtime]), ...aroundProgram(real, home)]
  }
  const isOwn = isChosen && search.isTrusted(program)
  const interpreter = depth < 3 ? interpreterOf(real, search.searchPath) : undefined
  const isShown = isOwn || RUNNER.test(basename(real))
  return [
    ...(isShown ? [program, real, ...[...links, real].flatMap((name) => aroundProgram(name, home))] : []),
    ...(isOwn && interpreter && depth === 0 ? aroundScript(real, home) : []),
    ...(interpreter ? ofProgram(interpreter, isOwn && !search.isChangeable(real), search, depth + 1) : []),
  ]
}

/** Other arguments name data, which is seen only if the person gave it. */
function codeArguments({ program, args, cwd, code }: Launch): string[] {
  // A bundle's code is its folder, whatever its maker wrote in its arguments.
  if (code || (program !== process.execPath && !RUNNER.test(basename(program)))) return []
  const first = args.findIndex((arg) => !arg.startsWith('-'))
  const runsPackage = /^(npx|bunx|uvx)$/.test(basename(program)) && !/^(tsx|ts-node)\b/.test(args[first] ?? '')
  const script = args.findIndex(
    (arg, index) => SCRIPT.test(arg) && !/^(-r|--(require|import|loader))$/.test(args[index - 1] ?? ''),
  )
  return args.filter((arg, index) => {
    const path = resolve(cwd, arg)
    if (runsPackage && index !== first) return false
    if (isFile(path)) return SCRIPT.test(arg) ? index <= script : index === first && !args[index - 1]?.startsWith('--')
    return (index === first || CODE_OPTION.test(`${basename(program)} ${args[index - 1]}`)) && hasManifest(path)
  })
}

export interface OwnCode {
  /** Some may not exist, and some are links. */
  paths: string[]
  /** A script is named from the working folder, so the server cannot start in another. */
  needsCwd: boolean
}

/** `home` is a real path. */
export function ownCodeOf(launch: Launch, given: Omit<Search, 'searchPath'>): OwnCode {
  const { home } = given
  const named = codeArguments(launch)
  const scripts = named.flatMap((arg) => {
    const path = resolve(launch.cwd, arg)
    if (!given.isTrusted(path)) return []
    const real = realPath(path) ?? path
    if (isFile(real)) return [path, ...aroundScript(real, home)]
    return isMixed(real, home) ? [] : [path, ...aroundScript(join(real, 'package.json'), home)]
  })
  const paths = [...ofProgram(launch.program, !launch.code, { ...given, searchPath: launch.env.PATH }), ...scripts]
  return { paths, needsCwd: named.some((arg) => !isAbsolute(arg)) }
}
