"""Replays a repository's real changes to its agent files, with `sync` after each.

python scripts/replay_history.py CLONE [--commits N] [--host HOST]...

It runs `init` at an old commit of a temporary clone, and then makes each later commit's changes to the agent
files, as the team would have made them. None of the repository's code is run. It exits 1 if a `sync` is
refused, leaves drift, or loses a line.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure_adoption import AGENT_FILE, Clone

HOSTS = ("claude", "codex", "cursor", "opencode")
CONFIG_FILE = re.compile(r"(\.mcp|opencode)\.jsonc?$")
PATHSPECS = (
    ":(glob)**/CLAUDE.md",
    ":(glob)**/AGENTS.md",
    ".claude",
    ".cursor",
    ".agents",
    ".codex",
    ".mcp.json",
)


class Replay:
    def __init__(self, clone: Clone) -> None:
        self.clone = clone

    def call(self, *argv: str | Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(argv, cwd=self.clone.root, env=self.clone.env, capture_output=True)

    def git(self, *arguments: str) -> bytes:
        return self.call("git", "-c", "core.hooksPath=/dev/null", *arguments).stdout

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-qm", "Replay")

    def changes(self, commit: str) -> Iterator[tuple[str, str, bytes, bytes]]:
        """Yields each changed agent file's path, new mode, old content and new content."""
        fields = self.git("diff", "--raw", "--no-renames", "-z", f"{commit}^", commit).decode().split("\0")
        for header, path in zip(fields[:-1:2], fields[1::2], strict=True):
            _, mode, old, new, _ = header.split()
            if AGENT_FILE.search(path) or CONFIG_FILE.match(path):
                yield path, mode, self.git("cat-file", "blob", old), self.git("cat-file", "blob", new)

    def apply(self, path: str, mode: str, old: bytes, new: bytes) -> None:
        """Merges the change into a file that `sync` has added to. In a conflict, the team wins."""
        file = self.clone.root / path
        current = file.read_bytes() if file.is_file() and not file.is_symlink() else None
        if mode in ("000000", "120000") or file.is_symlink():
            self.git("rm", "-rqf", "--", path)
        if mode == "000000":
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        if mode == "120000":
            file.symlink_to(new.decode())
            return
        file.write_bytes(new if current in (None, old) else self.merged(path, old, current or b"", new))
        file.chmod(int(mode[3:], 8))

    def merged(self, path: str, old: bytes, current: bytes, new: bytes) -> bytes:
        if path.endswith(".json"):
            tables = (json.loads(data or "{}") for data in (old, current, new))
            return json.dumps(merged_json(*tables), indent=2).encode()
        files = [self.clone.root.parent / name for name in ("current", "old", "new")]
        for file, data in zip(files, (current, old, new), strict=True):
            file.write_bytes(data)
        return self.git("merge-file", "-p", "--theirs", *map(str, files)) or new

    def lost(self, path: str, old: bytes, new: bytes) -> set[bytes]:
        """The words that a change added and that are gone, and those that it removed and that are back."""
        file, saved = self.clone.root / path, self.clone.root / ".everyagent/originals" / path
        place = file if file.is_file() else saved
        now = words(place.read_bytes()) if place.is_file() else set()
        if not new:
            return now & words(old) if file.is_file() and not path.endswith(".json") else set()
        return (words(new) - words(old) - now) | ((words(old) - words(new)) & now)

    def step(self, commit: str) -> Iterator[str]:
        """Yields what went wrong."""
        changes = list(self.changes(commit))
        for path, mode, old, new in sorted(changes, key=lambda change: change[1] != "000000"):
            self.apply(path, mode, old, new)
        texts = {path: (old, self.content(path)) for path, mode, old, _ in changes if mode != "120000"}
        self.commit()
        done = self.call("everyagent", "sync")
        if done.returncode:
            yield f"refused: {(done.stdout + done.stderr).decode()[:400]}"
            self.call("everyagent", "sync", "--force")
        else:
            for path, (old, edited) in texts.items():
                if lost := self.lost(path, old, edited):
                    yield f"lost in {path}: {sorted(lost)[:5]}"
        if drift := self.call("everyagent", "sync", "--check").returncode:
            yield f"drift after sync: exit {drift}"
        self.commit()

    def content(self, path: str) -> bytes:
        file = self.clone.root / path
        return file.read_bytes() if file.is_file() else b""


def merged_json(old: Any, current: Any, new: Any) -> Any:
    """Makes the change from `old` to `new` in `current`."""
    if isinstance(current, dict) and isinstance(new or {}, dict) and isinstance(old or {}, dict):
        old, new = old or {}, new or {}
        changed = {key for key in old | new if old.get(key) != new.get(key)}
        merged = current | {key: merged_json(old.get(key), current.get(key), new.get(key)) for key in changed}
        return {key: value for key, value in merged.items() if key in new or key not in changed or value}
    if isinstance(current, list) and isinstance(new or [], list) and isinstance(old or [], list):
        return [*(new or []), *(item for item in current if item not in [*(old or []), *(new or [])])]
    return new


def words(data: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", data))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--host", action="append")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        replay = Replay(Clone(options.clone.resolve(), Path(folder)))
        log = replay.git("log", "--first-parent", f"-n{options.commits + 1}", "--format=%H", "--", *PATHSPECS)
        first, *later = reversed(log.decode().split())
        replay.git("checkout", "-qb", "replay", first)
        hosts = options.host or HOSTS
        done = replay.call(
            "everyagent", "init", f"--prefer={hosts[0]}", *(f"--host={host}" for host in hosts)
        )
        done.check_returncode()
        replay.commit()
        for commit in later:
            problems = list(replay.step(commit))
            counts.update({"commits", *(problem.split()[0].rstrip(":") for problem in problems)})
            for problem in problems:
                print(commit[:8], problem, flush=True)
    print(options.clone, dict(counts))
    return int(len(counts) > 1)


if __name__ == "__main__":
    sys.exit(main())
