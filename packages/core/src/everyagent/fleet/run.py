"""Checking many repositories at once."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from everyagent.fleet import repository
from everyagent.fleet.repository import Policy, Row
from everyagent.hosts import catalog
from everyagent.support import git
from everyagent.support.errors import UserError

# Git must start no program that a clone's config or attributes name, and must not wait for ever.
_GIT_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}
_GIT_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}


def rows(targets: list[str], jobs: int | None) -> Iterator[Row]:
    """Yields the rows in the order of `targets`. It changes this process's environment for git."""
    _restrict_git()
    workers = min(jobs or os.process_cpu_count() or 1, len(targets))
    catalog.every()
    # A forked worker has our modules and the hosts' descriptors already. Only on Linux is forking safe.
    pool = ProcessPoolExecutor(workers, get_context("fork" if sys.platform == "linux" else None))
    try:
        for row in pool.map(repository.check, targets):
            yield replace(row, policies=tuple(map(_with_distance, row.policies)))
    finally:
        pool.shutdown(cancel_futures=True)


def _restrict_git() -> None:
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(_GIT_SETTINGS.items(), first):
        os.environ |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    os.environ |= _GIT_VARIABLES | {"GIT_CONFIG_COUNT": str(first + len(_GIT_SETTINGS))}


def _with_distance(policy: Policy) -> Policy:
    standing = policy.standing
    if standing.state == "behind" and standing.is_commit:
        history = _history(standing.source, standing.latest)
        if standing.pinned in history:  # Otherwise the history was rewritten.
            return replace(policy, commits_behind=history.index(standing.pinned))
    return replace(policy, commits_behind=0 if standing.state == "current" else None)


@cache
def _history(url: str, commit: str) -> list[str]:
    """Returns the commits that lead to this one, the newest first. Their files are not fetched."""
    with suppress(UserError), TemporaryDirectory(prefix="everyagent-") as clone:
        git.run(clone, "init", "--quiet", "--bare", "--template=")
        git.run(clone, "remote", "add", "--", "origin", url)
        git.run(clone, "fetch", "--quiet", "--filter=tree:0", "--no-tags", "origin", commit)
        return git.text(clone, "rev-list", "--topo-order", commit).split()
    return []
