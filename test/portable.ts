// The unit tests that `npm test` runs on macOS and Windows. Many of the others need file modes, symbolic links, signals,
// `sh`, /proc, namespaces, Postgres or Linux's paths, so a test runs on Linux alone until it is named here.

const under = (folder: string, names: string[]) => names.map((name) => `${folder}/${name}.test.ts`)

export const PORTABLE = [
  ...under('src', ['shared/**/*', 'renderer/**/*']),
  ...under('src/main', [
    'cli/prompts/*',
    'desktop/{prompt-place,proxy-rule,window-place}',
    'desktop/updates/decisions',
    'gateway/{broker,search}/*',
    'gateway/scripts/signature',
    'json/decode',
    'system/windows',
    'wire/{lines,pipe}',
  ]),
  ...under('src/main/engine', [
    'calls/{call-path,progress,tool-result}',
    'clients/{table,move/carry-rules}',
    'connections/{connections,marks,masking}',
    'oauth/*',
    'policy/levels',
    'policy/arguments/*',
    'pool/{back-off,health}',
    'pool/local/{cause-line,descendants,output-tail}',
    'prompts/{queue,waiting-calls}',
    'safety/{plain-values,proxy,url-policy}',
    'storage/{log,settings,vault}',
    'storage/trace/{overview,reader}',
    'tools/**/*',
  ]),
  ...under('test', [
    '{format-1,pins,stored-formats}',
    'gateway/{http,malformed,relay}',
    'pool/{answers,remote}',
    'sign-in/{flow,real-provider,tokens}',
  ]),
]
