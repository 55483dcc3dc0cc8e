name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - uses: mamba-org/setup-micromamba@v2
      # The tests put hosts into namespaces, which Ubuntu keeps from ordinary users by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: python scripts/dev.py test

  # The tests need a POSIX system, so Windows gets a first use, with git and the gate.
  windows:
    runs-on: windows-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: python -m pip install ./packages/core
      - shell: bash
        run: |
          git init "$RUNNER_TEMP/project" && cd "$RUNNER_TEMP/project"
          git config user.name Test && git config user.email test@example.invalid
          everyagent init --all && git add -A && git commit -m "Set up"
          if git commit --allow-empty -m Signed -m "Generated with Claude Code"; then exit 1; fi
          everyagent sync --check && everyagent remove --all
