name: Publish

# Started by hand, on a release tag.
on: workflow_dispatch

permissions:
  contents: read

jobs:
  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    runs-on: ubuntu-latest
    environment: publish
    permissions:
      contents: read
      id-token: write # trusted publishing: no token is stored
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: python scripts/dev.py release --check
      - run: python scripts/dev.py release --build
      - run: python scripts/dev.py publish "dist/${GITHUB_REF_NAME#v}" --trusted-publishing always
