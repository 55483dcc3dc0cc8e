"""Uploads a built release. The core goes first, because each host package depends on its exact version.

python scripts/publish.py dist/VERSION [--publish-url URL --check-url URL] [other options of `uv publish`]

A file that the index already has is skipped, so a run that failed halfway can be repeated.
"""

import subprocess
import sys
from pathlib import Path


def main(folder: str = "", *options: str) -> int:
    files = sorted(path for pattern in ("*.whl", "*.tar.gz") for path in Path(folder).glob(pattern))
    core = [path for path in files if path.name.startswith("everyagent-")]
    if not folder or not core:
        sys.exit(__doc__)
    host_packages = [path for path in files if path not in core]
    for batch in (core, host_packages):
        if not batch:
            continue
        if status := subprocess.call([sys.executable, "-m", "uv", "publish", *options, *batch]):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
