name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  all-suites:
    name: All suites, on the web editors and under Wine
    runs-on: ubuntu-latest
    # Debian 12 has the Wine, Chromium and shells that the suites were written against.
    container:
      image: node:20-bookworm
      # Without an init, the processes that the tests orphan would stay as zombies.
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The compatibility tests build earlier releases from their commits.
          fetch-depth: 0
      - name: Let root use and clone a checkout that the runner's user owns
        run: git config --system --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run
      - run: npm run package
      - uses: actions/upload-artifact@v6
        with:
          name: vsix
          path: '*.vsix'
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: screenshots
          path: out/screenshots
          if-no-files-found: ignore

  desktop:
    name: ${{ matrix.editor }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        editor: [desktop, desktop-oldest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
      # The tests take a few programs from conda-forge, but none on Windows.
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Host suite
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npm test -- host --editor ${{ matrix.editor }}
      - name: Core suite
        # It needs POSIX shells, and the job above runs it on Linux.
        if: ${{ !cancelled() && runner.os == 'macOS' && matrix.editor == 'desktop' }}
        run: npm test -- core
      - name: Windows suite
        if: ${{ !cancelled() && runner.os == 'Windows' && matrix.editor == 'desktop' }}
        run: npm test -- windows
