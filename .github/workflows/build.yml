name: Test, build and release

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: |
          sudo "$(command -v node)" scripts/setup.js system
          # The tests make user namespaces from several programs, which Ubuntu denies by default.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test
      - name: Test the npm installs
        if: runner.os == 'Linux'
        run: npm run test:installs
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results

  # keytar is native, so each processor has a machine of its own.
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: sudo "$(command -v node)" scripts/setup.js system
      # Before any secret is in the environment, since this runs the dependencies' build scripts.
      - run: npm run setup
      - name: Build without a signature or a feed
        if: github.ref_type != 'tag'
        run: npm run dist
      # A secret that is not set arrives empty, and that signature is then left out.
      - name: Build the release
        if: github.ref_type == 'tag'
        run: npm run dist
        env:
          PATCHBAY_UPDATE_FEED: ${{ vars.UPDATE_FEED || format('{0}/{1}/releases/latest/download', github.server_url, github.repository) }}
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
      # AppArmor's restriction stays on here, so this also tests the profile that the package brings.
      - name: Test the .deb and its update
        if: runner.os == 'Linux'
        run: npm run test:deb
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: |
            dist/patchbay*
            !dist/*.blockmap
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
          path: dist
      - run: node scripts/write-feed.js dist
      # gh publishes the release once every file is uploaded. A pre-release never becomes the latest, so no app finds it.
      - name: Publish the packages and the feed
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
