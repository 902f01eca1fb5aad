// What the engine gets when it runs without a window.
import { homedir } from 'node:os'
import { basename } from 'node:path'
import Conf from 'conf'
import manifest from '../../../package.json' with { type: 'json' }
import type { Host } from '../engine/host.ts'
import { systemKeychain } from '../engine/storage/keychain.ts'
import { findDataFolder, placesIn } from '../places.ts'
import { copyOfEnvironment } from '../system/environment.ts'
import { openBrowser } from './browser.ts'

export function terminalHost(environment: NodeJS.ProcessEnv): Host {
  const { PATCHBAY_PASSPHRASE: passphrase, ...env } = copyOfEnvironment(environment)
  const places = placesIn(findDataFolder(env))
  return {
    places,
    version: manifest.version,
    home: homedir(),
    env,
    passphrase: passphrase || undefined,
    keychain: systemKeychain(places.folder),
    openSettings: () =>
      new Conf({
        cwd: places.folder,
        configName: basename(places.settings, '.json'),
        configFileMode: 0o600,
        clearInvalidConfig: false,
        accessPropertiesByDotNotation: false,
      }),
    openUrl: openBrowser,
  }
}
