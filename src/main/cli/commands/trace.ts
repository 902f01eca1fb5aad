// `patchbay trace`. It reads the file itself, so it works with a running engine and with none.
import { pipeline } from 'node:stream/promises'
import { setTimeout as pause } from 'node:timers/promises'
import { type Command, Option } from '@commander-js/extra-typings'
import { type ExportFormat, Outcome, type TraceEntry, type TraceFilter, TraceKind } from '#shared/trace.ts'
import { realFolder } from '../../engine/agents/projects.ts'
import { headerOf, lineOf } from '../../engine/storage/trace/export.ts'
import { Follower } from '../../engine/storage/trace/follow.ts'
import { readEntries } from '../../engine/storage/trace/reader.ts'
import { findDataFolder, placesIn } from '../../places.ts'
import { interruption } from '../interruption.ts'
import { print, say } from '../output.ts'
import { send } from '../reach-engine.ts'
import { parseLimit, parseSearch, parseTime, slugOf } from '../trace/arguments.ts'
import { TEXT_HEADER, textLineOf } from '../trace/text-lines.ts'
import { bringUpToDate } from '../trace/up-to-date.ts'

const DEFAULT_LIMIT = 50
const POLL_MS = 200

const FOOTER = `
Rows come oldest first. In the table, * marks a change and └ a call that a script made.

Examples:
  patchbay trace --agent cursor --changes --since 2h
  patchbay trace --search 'checkout "empty cart"' --json
  patchbay trace --csv > trace.csv`

async function* follow(path: string, filter: TraceFilter, last: number): AsyncGenerator<TraceEntry> {
  const signal = interruption()
  const follower = new Follower(path)
  for (const row of readEntries(path, { ...filter, before: follower.cursor + 1 }, last)) {
    if (!follower.isUnsettled(row.id)) yield row
  }
  while (await pause(POLL_MS, true, { signal }).catch(() => false)) {
    const ids = follower.next()
    if (ids.length > 0) yield* readEntries(path, { ...filter, ids })
  }
}

/** Resolves to the number of rows. It reads no faster than stdout takes them. */
async function printRows(rows: Iterable<TraceEntry> | AsyncIterable<TraceEntry>, format: ExportFormat | 'text') {
  let count = 0
  async function* lines(): AsyncGenerator<string> {
    if (format !== 'text') yield headerOf(format)
    for await (const row of rows) {
      if (count++ === 0 && format === 'text') yield TEXT_HEADER
      yield format === 'text' ? textLineOf(row) : lineOf(row, format)
    }
  }
  await pipeline(lines(), process.stdout, { end: false }).catch((error: unknown) => {
    // As with `patchbay trace | head`.
    if (!(error instanceof Error && 'code' in error && error.code === 'EPIPE')) throw error
  })
  return count
}

export function addTraceCommand(program: Command): void {
  program
    .command('trace')
    .description('show, search and export what agents did')
    .option('--json', 'print a JSON object a line')
    .addOption(new Option('--csv', 'print CSV that is safe to open in a spreadsheet').conflicts('json'))
    .option(
      '-n, --limit <n>',
      `only the last n rows (default: ${DEFAULT_LIMIT}; all for --json or --csv without --follow)`,
      parseLimit,
    )
    .option('-f, --follow', 'go on printing each row as it ends')
    .option('--agent <id>', 'only this agent')
    .option('--connection <name>', 'only this connection')
    .option('--project <dir>', 'only this project')
    .option('--run <id>', 'only this run')
    .option('--tool <name>', "only this tool, by the server's own name for it")
    .addOption(new Option('--kind <kind>', 'only rows of this kind').choices(TraceKind.options))
    .addOption(
      new Option('--outcome <outcome>', 'only this outcome; failed is all but ok').choices([
        ...Outcome.options,
        'failed',
      ] as const),
    )
    .option('--changes', 'only calls that change something')
    .option('--since <time>', 'from an age such as 2h, or a time such as 2026-01-31T09:30', parseTime)
    .option('--until <time>', 'before this age or time', parseTime)
    .option('--search <words>', 'only rows with all these words; "a phrase" and prefix* work too', parseSearch)
    .option('--clear', 'delete every row; a running Patchbay asks first')
    .addHelpText('after', FOOTER)
    .action(async ({ clear, ...options }, trace) => {
      if (clear && Object.keys(options).length > 0)
        trace.error('error: --clear deletes every row, and takes no other option')
      if (clear) return send('trace.clear', {}).then(() => print('Cleared the trace.'))
      const { json, csv, limit, follow: following, connection, project, kind, changes, ...same } = options
      const places = placesIn(findDataFolder(process.env))
      const filter: TraceFilter = {
        ...same,
        connection: connection && slugOf(connection, places.settings),
        project: project && realFolder(project),
        kinds: kind && [kind],
        changesOnly: changes,
      }
      const format = json ? 'jsonl' : csv ? 'csv' : 'text'
      await bringUpToDate(places)
      const rows = following
        ? follow(places.trace, filter, limit ?? DEFAULT_LIMIT)
        : readEntries(places.trace, filter, limit ?? (format === 'text' ? DEFAULT_LIMIT : undefined))
      if ((await printRows(rows, format)) > 0 || format !== 'text' || following) return
      say(Object.values(filter).some(Boolean) || limit === 0 ? 'No row matches.' : 'The trace is empty.')
    })
}
