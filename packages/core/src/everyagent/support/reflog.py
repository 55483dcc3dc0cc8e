"""Reading the reflog of HEAD. Unlike the history, it tells commits that were made here from pulled ones.

Hooks load this module. It reads git's file directly, and starts git only in a repository that uses reftable.
"""

import os

from everyagent.support import files
from everyagent.support.light_record import LightRecord


class Entry(LightRecord):
    """One move of HEAD."""

    old: str  # The full commit id before the move; all zeros if there was none.
    new: str
    time: int
    action: str  # For example "commit (amend)", "checkout" or "pull --ff-only".
    subject: str  # For example a commit's subject, or "moving from main to topic".


def end_position(git_dir: str) -> int:
    """Returns a position that `read` can start from later. It changes whenever HEAD moves."""
    file = os.path.join(git_dir, "logs", "HEAD")
    return os.path.getsize(file) if os.path.isfile(file) else len(_text(git_dir))


def read(git_dir: str, *, start: int = 0, last: int | None = None) -> list[Entry]:
    """Returns the entries after the position `start`, oldest first; with `last`, only the newest so many."""
    lines = _text(git_dir)[start:].split(b"\n")[:-1]
    entries = map(_parse, lines[-last:] if last else lines)
    return [entry for entry in entries if entry]


def _parse(line: bytes) -> Entry | None:
    """A line is `OLD NEW NAME <EMAIL> TIME ZONE`, a tab, and `ACTION: SUBJECT`. Others give None."""
    header, _, message = os.fsdecode(line).partition("\t")
    fields = header.split()
    if len(fields) < 5 or len(fields[0]) != len(fields[1]) or not fields[-2].isdecimal():
        return None
    if not fields[1].strip("0"):  # Renaming a branch writes an entry that leads to no commit.
        return None
    action, _, subject = message.partition(": ")
    return Entry(old=fields[0], new=fields[1], time=int(fields[-2]), action=action, subject=subject)


def _text(git_dir: str) -> bytes:
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        return _text_from_git(git_dir)
    return files.read(os.path.join(git_dir, "logs", "HEAD"))


def _text_from_git(git_dir: str) -> bytes:
    """Rebuilds the text that git would have written to `logs/HEAD`."""
    from everyagent.support import git

    options = "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "-z"
    listed = git.run(git_dir, f"--git-dir={git_dir}", "log", *options, ok=(0, 128))
    lines, old = [], b""
    for entry in reversed(listed.split(b"\0")[:-1]):
        new, selector, message = entry.split(b" ", 2)
        seconds = selector.partition(b"{")[2].removesuffix(b"}")  # The selector is `HEAD@{SECONDS}`.
        lines.append(b"%s %s <> %s +0000\t%s\n" % (old or b"0" * len(new), new, seconds, message))
        old = new
    return b"".join(lines)
