# `npm run dist` lays the app out in dist/app and then runs this. It makes the .deb itself, from the unpacked folder.
appId: app.patchbay.desktop
productName: Patchbay
artifactName: patchbay-${version}-${os}-${arch}.${ext}
icon: resources/icon.png
directories:
  app: dist/app
  output: dist
  buildResources: resources
# `npm run dist` puts the feed here, if the build has one.
publish: null
detectUpdateChannel: false
# keytar is N-API, so the one that npm built serves Electron too.
npmRebuild: false
asarUnpack: '**/*.node'
electronLanguages: [en, en-US]

electronFuses:
  # The bridge, the command line and the Folder server run on Electron's own Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # Flipping a fuse breaks the signature that Apple silicon insists on, even for an unsigned build.
  resetAdHocDarwinSignature: true

# The .deb has its own, in resources/linux.
fileAssociations:
  - { ext: mcpb, name: Patchbay.mcpb, description: MCP bundle, mimeType: application/x-mcpb, role: Viewer }
  - { ext: dxt, name: Patchbay.dxt, description: MCP bundle, mimeType: application/x-mcpb, role: Viewer }

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  # These apply when a certificate is given. With Apple's credentials too, the app is notarised.
  hardenedRuntime: true
  entitlements: resources/mac/entitlements.plist
  entitlementsInherit: resources/mac/entitlements.plist
  extendInfo:
    NSAppleEventsUsageDescription: A local server that you run in Patchbay wants to control this app.

win:
  target: nsis

linux:
  target: AppImage
  executableName: patchbay
  category: Development

# By default its menu entry turns Chromium's sandbox off on every system.
appImage:
  executableArgs: []
