name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-latest
            tests: tests
          # The other tests inject faults through inotify, /proc, signals and shell scripts.
          - system: macos-latest
            tests: tests/system tests/indexer
          - system: windows-latest
            tests: tests/system tests/indexer
    env:
      PYTHON: python
    steps:
      - name: Keep line endings as committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - if: runner.os != 'Windows'
        run: ./run pytest -n auto ${{ matrix.tests }}
      - if: runner.os == 'Windows'
        shell: pwsh
        run: ./run.ps1 pytest -n auto ${{ matrix.tests }}
