import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { ADDRESS, startWidgetServer, toolOf } from './servers/widgets.ts'
import { codeOf } from './support/agents.ts'
import { startEngine } from './support/engine.ts'
import { pinTools } from './support/pinned-tools.ts'
import { scratchFolder } from './support/scratch.ts'

const listed = (tools, instructions = '') => ({ tools, instructions, capabilities: {}, complete: true })

test('a pin of format 1 gains its widget once, with no prompt and no approval lost', async () => {
  const folder = scratchFolder()
  cpSync(join(import.meta.dirname, 'fixtures/format-1/data'), folder, { recursive: true })
  const open = () => startEngine({ folder, host: { passphrase: 'format one passphrase' } })
  const look = (engine, _meta) => {
    const { id } = engine.connections.find('tracker')
    const tools = [toolOf('add_item', { description: 'Adds an item.', _meta })]
    const hash = engine.pins.observe(id, listed(tools, 'Be brief.')).get('add_item')
    return { ...engine.catalog.lookUp({ name: 'tracker__add_item' }), liveHash: hash }
  }
  const first = await open()
  const { approvals } = first.settings.current
  const { definition: approved } = approvals.find(({ tool }) => tool === 'add_item')
  const _meta = { ui: { resourceUri: ADDRESS } }
  const gained = { state: 'pinned', hash: approved, liveHash: approved, definition: { _meta } }
  expect(look(first, _meta)).toMatchObject(gained)
  expect(first.settings.current.approvals.filter(({ tool }) => tool)).toEqual(approvals.filter(({ tool }) => tool))
  const { rows } = await first.actions['trace.page']({ filter: {}, limit: 100 })
  const [gain, ...more] = rows.filter(({ summary }) => summary?.includes('_meta'))
  expect([JSON.stringify(await first.actions['trace.entry']({ id: gain.id })), more]).toEqual([
    expect.stringContaining(ADDRESS),
    [],
  ])
  await first.close()

  const second = await open()
  for (const other of [{ ui: { resourceUri: 'ui://board/other.html' } }, undefined])
    expect(look(second, other).state).toBe('held')
  expect(look(second, _meta)).toMatchObject(gained)
})

const HARMS = {
  deleted: (file) => rmSync(file),
  emptied: (file) => writeFileSync(file, ''),
  'left without rows'(file) {
    using database = new DatabaseSync(file)
    database.exec('DELETE FROM pins')
  },
}

/** `write` was a read, then became destructive, and the person rejected that. */
async function withRejectedTool() {
  const [engine, board] = [await startEngine(), await startWidgetServer('board')]
  board.tools = [toolOf('write')]
  const { id } = await engine.connections.save({ name: 'board', transport: board.transport })
  await engine.pool.test(id)
  engine.actions['tools.confirmReads']({ connectionId: id, tools: ['write'] })
  engine.agents.add({ id: 'agent', name: 'Agent' })
  board.tools = [toolOf('write', { annotations: { destructiveHint: true } })]
  await engine.pool.test(id)
  await engine.actions['prompts.answer']({ id: engine.prompts.list()[0].id, answer: 'deny' })
  async function callIn({ pool, runs, calls }) {
    await pool.test(id)
    const run = runs.start({ agent: 'agent', folder: null, via: 'bridge' })
    return codeOf(await calls.call({ run, target: { name: 'board__write' }, arguments: {}, signal: run.signal }))
  }
  return { engine, board, id, callIn, file: engine.host.places.pins }
}

test.for(Object.keys(HARMS))('definitions.db is %s while stopped: every tool waits for review', async (harm) => {
  const { engine, board, id, callIn, file } = await withRejectedTool()
  engine.settings.change(({ connections }) => (connections[0].acceptChanges = true))
  await engine.close()
  HARMS[harm](file)
  await (await startEngine({ folder: engine.folder })).close()

  const again = await startEngine({ folder: engine.folder })
  expect(again.state().losses).toMatchObject([{ subject: 'pins' }])
  expect([await callIn(again), board.calls]).toEqual(['tool_changed', []])
  const [prompt] = again.prompts.list()
  expect(prompt.changes).toMatchObject([{ name: 'write', concern: expect.stringContaining('definitions.db') }])
  await again.actions['prompts.answer']({ id: prompt.id, ...prompt.suggested })
  expect(again.actions['tools.list']({ connectionId: id })).toMatchObject([{ mode: 'ask', hidden: null }])
})

test('definitions.db goes with the settings: once those are put back, a rejected tool is not pinned afresh', async () => {
  const { engine, id, callIn, file } = await withRejectedTool()
  engine.settings.change(({ connections }) => (connections[0].modes = []))
  await engine.close()
  for (const each of [file, engine.host.places.settings]) rmSync(each)
  const again = await startEngine({ folder: engine.folder })
  await again.actions['losses.putBackSettings']()
  expect(again.state().losses).toMatchObject([{ subject: 'pins' }])
  expect([await callIn(again), again.pins.of(id).lost]).toEqual(['tool_changed', true])
})

test.for(Object.entries({ ...HARMS, damaged: (file) => writeFileSync(file, readFileSync(file).fill('junk')) }))(
  'definitions.db is %s while running: the rejected tool stays off, also after a restart',
  async ([harm, spoil], { skip }) => {
    skip(process.platform === 'win32' && harm === 'deleted', 'Windows deletes no open database.')
    const { engine, board, id, callIn, file } = await withRejectedTool()
    spoil(file)
    await engine.pool.stop(id)
    expect(await callIn(engine)).toBe('not_allowed')
    await engine.close()
    const code = await callIn(await startEngine({ folder: engine.folder }))
    expect([code, board.calls]).toEqual([harm === 'left without rows' ? 'tool_changed' : 'not_allowed', []])
  },
)

test('a tool past a limit is left out alone, with the reason, and returns unchanged without a prompt', async () => {
  const engine = await startEngine({ limits: { definitionBytes: 2048, toolListBytes: 4096, definitionValues: 50 } })
  const sized = (name, length) => toolOf(name, { description: 'x'.repeat(length) })
  const tools = [sized('huge', 3000), sized('a', 1900), sized('b', 1900), sized('c', 1900), sized('small', 10)]
  const [{ id }] = pinTools(engine, [['long', tools]])
  const reasons = () => engine.actions['tools.list']({ connectionId: id }).map(({ hidden }) => hidden)
  const [one, all] = ['Its definition is larger than 2 KiB', 'together larger than 4 KiB'].map((text) =>
    expect.stringContaining(text),
  )
  expect(reasons()).toEqual([one, null, null, all, null])
  engine.pins.observe(id, listed(tools.with(4, sized('small', 3000))))
  expect(reasons()).toEqual([one, null, null, all, one])
  engine.pins.observe(id, listed(tools.with(4, toolOf('small', { annotations: { list: Array(50).fill([]) } }))))
  expect(reasons()[4]).toContain('more than 50 values')
  engine.pins.observe(id, listed(tools))
  expect([reasons(), engine.pins.waitingIn(engine.connections.find(id))]).toEqual([[one, null, null, all, null], []])
})
