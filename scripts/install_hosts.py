"""Installs the real hosts that the tests run, at the versions in their descriptors.

python scripts/install_hosts.py [HOST]...

A host that cannot be installed is named, and its tests are skipped. With CI set, that is a failure.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import toolbox
from everyagent.hosts import catalog
from everyagent.hosts.schema.run import Run


def install(run: Run) -> bool:
    try:
        toolbox.install(run.package, run.program)
    except toolbox.Unavailable as reason:
        print(f"{run.program} cannot be installed: {reason}", file=sys.stderr)
        return False
    return True


def main(*names: str) -> int:
    hosts = [catalog.find(name) for name in names] or catalog.every()
    with ThreadPoolExecutor(3) as pool:
        installed = list(pool.map(install, [host.run for host in hosts if host.run]))
    return 1 if os.environ.get("CI") and not all(installed) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
