// Every stated limit and waiting time, set above real use. Tests pass their own.
const SECOND = 1000
const MINUTE = 60 * SECOND

export const DEFAULT_LIMITS = {
  /** A payload of 32 MiB fits, with its envelope. */
  messageBytes: 40 * 1024 * 1024,
  nesting: 256,
  /** Numbers, texts, lists and objects in a server's message, and in an agent's, all of which policy has to read. */
  messageValues: 2_000_000,
  requestValues: 250_000,
  /** What Patchbay keeps for an agent that does not read. Past it, a large answer is dropped, and the agent told so. */
  unreadBytes: 64 * 1024 * 1024,
  toolsPerServer: 5000,
  /** One tool's definition, and all of one server's. A tool that is past either is left out. */
  definitionBytes: 256 * 1024,
  definitionValues: 15_000,
  toolListBytes: 8 * 1024 * 1024,
  toolListValues: 300_000,
  /** Where one server's list of resources, resource templates or prompt templates is cut. */
  itemsPerList: 100_000,
  listCharacters: 32_000_000,
  pagesPerList: 200,
  sessionsPerAgent: 256,
  /** An agent that has moved in starts a bridge for each of its servers, in each conversation. */
  bridgesPerAgent: 4096,
  subscriptionsPerRun: 1000,
  /** How long a list of resources or prompts waits for one server. */
  listWaitMs: 3 * SECOND,
  /** How long a request waits for its agent's roots. */
  rootsMs: 5 * SECOND,
  /** How long an endpoint waits for a server that has never been listed. Agents give up after about 30 s. */
  firstListMs: 20 * SECOND,
  /** Requests of a 2026 agent that wait for it to come back with an answer. */
  pausedRequestsPerRun: 1000,
  callMs: 30 * MINUTE,
  /** A task is asked about as often as its server says, within these two. */
  shortestPollMs: 100,
  longestPollMs: 30 * SECOND,
  startMs: 3 * MINUTE,
  /** A server that no live run has used stops after this long. */
  idleServerMs: 5 * MINUTE,
  /** A tool list is compared again before a call once it is this old, unless the server says otherwise. */
  staleListMs: 5 * MINUTE,
  /** How long a server may ignore the question of which protocol it speaks. */
  probeMs: 5 * SECOND,
  /** A new local server that has said nothing for this long is asked if it wants `Content-Length` headers. */
  framingMs: 8 * SECOND,
  /** What a child gets to end by itself, and again after SIGTERM. */
  stopMs: SECOND,
  /** Back-off doubles from the first to the second. */
  retryMs: SECOND,
  longestRetryMs: 30 * SECOND,
  /** A server that says nothing for this long after a call was given up is restarted. */
  silenceMs: 2 * MINUTE,
  /** How long a sandboxed server's request waits for a yes to a new host. */
  hostPromptMs: 2 * MINUTE,
  loginShellMs: 5 * SECOND,
  idleSessionMs: 30 * MINUTE,
  signInMs: 5 * MINUTE,
  waitingPromptsPerAgent: 50,
  /** The arguments of calls that wait for the person, and of missed and answered ones that are kept. */
  waitingBytesPerAgent: 64 * 1024 * 1024,
  waitingBytes: 128 * 1024 * 1024,
  /** The arguments of all calls that have not ended, those that wait for the person included. */
  openBytesPerAgent: 160 * 1024 * 1024,
  openBytes: 256 * 1024 * 1024,
  /** How often a running engine looks whether its settings and its vault are still on disk. */
  fileCheckMs: 2 * SECOND,
  /** A bucket per agent: it holds `callBurst` calls, and refills at `callsPerSecond`. */
  callsPerSecond: 10_000,
  callBurst: 50_000,
  waitingProgressMs: 5 * SECOND,
  /** How long a yes waits for the agent to repeat its call. */
  lateAnswerMs: 10 * MINUTE,
  /** What a run remembers of private results. Past it, every call that could hold a copy asks. */
  privateCharactersPerRun: 32_000_000,
  /** The latest results of all connections, in which a prompt looks up its ids. */
  recentCharactersPerRun: 8_000_000,
  /** What the agent sent, which a server does not make private by repeating it. */
  sentCharactersPerRun: 8_000_000,
  scriptCpuMs: 10 * SECOND,
  scriptMemoryBytes: 128 * 1024 * 1024,
  scriptCalls: 500,
  scriptCallsAtOnce: 16,
  scriptOutputCharacters: 50_000,
  scriptsPerAgent: 8,
  scriptsAtOnce: 16,
  registryMs: 90 * SECOND,
  /** A bundle's file, all that it unpacks to, and how many files that may be. */
  bundleBytes: 512 * 1024 * 1024,
  unpackedBundleBytes: 1024 * 1024 * 1024,
  bundleFiles: 100_000,
}

export type Limits = typeof DEFAULT_LIMITS
