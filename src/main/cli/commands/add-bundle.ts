// `patchbay add NAME --bundle FILE`, which installs or updates a bundle, and `patchbay bundle`, for its settings.
import { resolve } from 'node:path'
import type { Command } from '@commander-js/extra-typings'
import { type BundleField, signatureWords } from '#shared/bundle.ts'
import { counted, print, printJson, printTable, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { fillFromStdin } from '../secret-input.ts'
import { type Add, refuseOptions, REMOTE_ONLY, SET_HELP } from './add.ts'
import { gather } from './gather.ts'
import { requireReady } from './ready.ts'
import { sandboxFlagIn, sandboxWishOf } from './sandbox.ts'

/** The message never repeats the word, which may be a secret. */
async function settingsFrom(command: Pick<Command, 'error'>, given: string[] = []) {
  const set = given.map((pair) => {
    const at = pair.indexOf('=')
    if (at < 1) command.error('error: --set takes KEY=VALUE')
    return { name: pair.slice(0, at), value: pair.slice(at + 1) }
  })
  await fillFromStdin(set)
  return { set, cwd: process.cwd() }
}

export async function addBundle(add: Add, name: string, file: string, target: string[]): Promise<void> {
  const options = add.opts()
  if (target.length > 0) add.error('error: --bundle takes no URL or command')
  refuseOptions(add, [...REMOTE_ONLY, 'folder', 'env', 'cwd', 'plain', 'secret'], '--bundle')
  const flag = sandboxFlagIn(options)
  if (flag && options.sandbox === false) add.error(`error: ${flag} does not go with --no-sandbox`)
  const sandbox = options.sandbox === false ? null : flag || options.sandbox ? sandboxWishOf(options) : undefined
  const settings = await settingsFrom(add, options.set)
  const added = await send('bundle.add', { name, path: resolve(file), sharing: options.sharing, sandbox, ...settings })
  const { about, updatedFrom, held } = added
  const did = updatedFrom === null ? `Installed ${about.title}` : `Updated ${about.title} from ${updatedFrom} to`
  print(`${did} ${about.version}, by ${about.author}. ${signatureWords(about.signature)}`)
  if (sandbox === null) say('It runs without a sandbox, and can reach all that you can.')
  print(requireReady(added, 'It was saved, but '))
  if (held > 0) say(`Held for your review: ${counted(held, 'tool change')}.`)
}

function rowOf({ key, type, required, multiple, values, inVault, title }: BundleField): string[] {
  const kind = [type, multiple && 'several', required && 'required'].filter(Boolean).join(', ')
  return [key, inVault ? '(secret)' : values.join(', '), kind, title]
}

export function addBundleCommand(program: Command): void {
  const command = program
    .command('bundle <name>')
    .description('show or change the settings of an installed bundle')
    .option('--set <KEY=VALUE>', SET_HELP, gather)
    .option('--json', 'print a JSON object')
  command.action(async (name, { set, json }) => {
    if (set)
      say(requireReady(await send('bundle.set', { name, ...(await settingsFrom(command, set)) }), 'It was saved, but '))
    const shown = await send('bundle.show', { name })
    if (json) return printJson(shown)
    const { about, fields, filesMissing } = shown
    print(`${about.title} ${about.version}, by ${about.author}. ${signatureWords(about.signature)}`)
    if (fields.length > 0) printTable([['KEY', 'VALUE', 'TYPE', ''], ...fields.map(rowOf)])
    if (filesMissing) say('Its files are not on this computer. Give its file to `patchbay add NAME --bundle FILE`.')
  })
}
