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
    name: All suites, on the web editors
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # The runner's own conda fetches the editors.
      - run: .ci/run
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: '*.vsix'
      - if: failure()
        uses: actions/upload-artifact@v4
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
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Host suite
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npm test -- host --editor ${{ matrix.editor }}
      - name: Core suite
        # It needs POSIX shells, and the job above runs it on Linux.
        if: ${{ !cancelled() && runner.os == 'macOS' && matrix.editor == 'desktop' }}
        run: npm test -- core --node current
