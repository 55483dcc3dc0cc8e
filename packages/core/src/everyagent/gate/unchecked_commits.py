"""Commits of an agent's turn that the gate would have refused. Imports only `os` until HEAD moves."""

import os
import time

from everyagent import project
from everyagent.gate import state
from everyagent.support import files

# Moves of HEAD that bring other people's commits.
_NOT_MADE_HERE = (b"checkout:", b"clone:", b"pull: Fast-forward", b"pull --ff-only")


def mark(root: str) -> None:
    """Commits before now are the person's own."""
    state.write_lines(state.note(root, "turn"), [str(_size(root)), str(int(time.time()))])


def report(root: str) -> str:
    """What blocks in the commits made since the mark, or nothing. Each commit is told once."""
    marked = state.read_lines(state.note(root, "turn"))
    if marked and int(marked[0]) == _size(root):
        return ""
    moves = _reflog(root)[int(marked[0]) :].splitlines() if marked else []
    mark(root)
    made = {move.split()[1] for move in moves if not move.partition(b"\t")[2].startswith(_NOT_MADE_HERE)}
    return _judge(root, moves[0].split()[0].decode(), made, marked[1]) if made else ""


def _judge(root: str, start: str, made: set[bytes], since: str) -> str:
    from everyagent.config.load import load
    from everyagent.gate import history, run_checks, scope
    from everyagent.gate.finding import work_list
    from everyagent.support import git

    config = load(root)
    if not config.has("gate"):
        return ""
    # The agent may have left the branch that it committed to; what it amended away does not matter.
    branches = made.intersection(git.run(root, "rev-parse", "--branches").split())
    found, seen = [], [f"^{start}"]
    for tip in ["HEAD", *sorted(branch.decode() for branch in branches)]:
        commits = history.commits(root, f"--max-age={since}", "--ignore-missing", tip, *seen)
        # The project's commands and formatters may take longer than a host waits.
        found += history.judge(
            scope.of(root, config.gate), commits, checks=(*run_checks.FILE_CHECKS, "drift", "documents")
        )
        seen.append(f"^{tip}")
    blocking = [finding for finding in found if finding.level == "block"]
    heading = (
        "everyagent: these got into commits without passing the gate. Amend the commits, or tell the user."
    )
    return f"{heading}\n{work_list(blocking)}" if blocking else ""


def _size(root: str) -> int:
    file = _in_git(root, "logs/HEAD")
    return os.path.getsize(file) if os.path.isfile(file) else len(_reflog(root))


def _reflog(root: str) -> bytes:
    """A line for each move of HEAD: the commits before and after, then a tab and the cause."""
    if not os.path.isdir(_in_git(root, "reftable")):
        return files.read(_in_git(root, "logs/HEAD"))
    from everyagent.support import git

    options = "--walk-reflogs", "--no-show-signature", "--format=%H \t%gs"
    moves = git.run(root, "log", *options, ok=(0, 128)).splitlines()[::-1]
    tips = [move.split()[0] for move in moves]
    before = [b"0" * len(tip) for tip in tips[:1]] + tips
    return b"".join(b"%s %s\n" % pair for pair in zip(before, moves, strict=False))


def _in_git(root: str, name: str) -> str:
    return os.path.join(project.git_dir(root) or root, name)
