// The window's requests about clients' config files, imports and a project's own servers.
import type { clientRequests } from '#shared/contract/clients.ts'
import type { Handlers } from '#shared/contract/request.ts'
import { snippetsFor } from '../clients/wiring/snippets.ts'
import type { Core } from '../core.ts'

export function clientActions({ host, agents, clients, moves, projectFiles }: Core): Handlers<typeof clientRequests> {
  return {
    'clients.list': () => clients.list().map((view) => moves.withRuleProblem(view)),
    'clients.preview': ({ client }) => clients.previewConnect(client),
    'clients.connect': ({ client }) => clients.connect(client),
    'clients.disconnect': ({ client }) => clients.disconnect(client),
    'clients.saveBackup': ({ client, file, to }) => clients.saveBackup(client, file, to),
    'clients.snippets': ({ agent, url }) => snippetsFor(agents.find(agent).id, host.places.launcher, url),

    'imports.preview': (source) => clients.previewImport(source),
    'imports.apply': (choice) => clients.applyImport(choice),
    'imports.takeOut': ({ plan, path }) => clients.takeOut(plan, path),
    'imports.removals': () => clients.removals(),
    'imports.undo': ({ id, inUse }) => clients.undoRemoval(id, inUse),
    'imports.forget': ({ id }) => clients.forgetRemoval(id),

    'projectFiles.list': ({ project }) => clients.projectServers(project),
    'projectFiles.trust': async ({ project, hash, values, sandbox }) => ({
      id: await projectFiles.trust(project, hash, values, sandbox),
    }),
  }
}
