name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare text with files in the repository, so Git must not change their line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test

  # The executables are built on Linux, as a vendor's are, and each is then run on its own system.
  build-executables:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: |
          echo '{"openapi":"3.0.3","info":{"title":"Demo","version":"1"},"paths":{"/bins":{"get":{}}}}' >api.json
          node dist/bin/reins.cjs add demo api.json --base-url http://127.0.0.1:9
          npx --yes --package=bun@1.5 -- node dist/bin/reins.cjs build demo --binary --target all --out executables
      - uses: actions/upload-artifact@v4
        with:
          name: executables
          path: executables
          retention-days: 1

  run-executables:
    needs: build-executables
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: demo-linux-x64 }
          - { os: ubuntu-24.04-arm, file: demo-linux-arm64 }
          - { os: macos-15-intel, file: demo-darwin-x64 }
          - { os: macos-latest, file: demo-darwin-arm64 }
          - { os: windows-latest, file: demo-windows-x64.exe }
          - { os: windows-11-arm, file: demo-windows-arm64.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: executables
      - shell: bash
        env:
          FILE: ${{ matrix.file }}
        run: |
          chmod +x "$FILE"
          test "$("./$FILE" search bins --jq '.[0].method == "get"')" = true
          "./$FILE" bins get bins --dry-run
