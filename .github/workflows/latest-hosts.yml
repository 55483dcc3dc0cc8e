name: Latest hosts

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

# This runs releases that nobody here has seen, so it gets no secret and may write nothing.
permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - uses: mamba-org/setup-micromamba@v2
      # The tests put hosts into namespaces, which Ubuntu keeps from ordinary users by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - shell: bash
        run: python scripts/dev.py latest | tee -a "$GITHUB_STEP_SUMMARY"
