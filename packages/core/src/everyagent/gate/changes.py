"""What is being judged: the files that the index, a commit or the working tree changes."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from everyagent import project
from everyagent.support import files, git

_SUBMODULE, _SYMLINK = "160000", "120000"


class Version(NamedTuple):
    """One version of a file. Without a `blob`, it is the one on disk."""

    path: str
    blob: str | None = None
    is_link: bool = False


class Change(NamedTuple):
    new: Version
    earlier: tuple[Version, ...] = ()
    """The file in each parent, under the name that it had there."""


class Changes(NamedTuple):
    files: list[Change]
    deleted: list[str]

    def paths(self) -> list[str]:
        return [change.new.path for change in self.files] + self.deleted


def staged(root: str, paths: Sequence[str] = ()) -> Changes:
    """The index that git is about to commit; in a hook, git names it in the environment."""
    return _against_all([_diff(root, ["--cached", *parent], paths) for parent in ([], *_merging(root))])


def committed(root: str, commit: str, parents: Sequence[str], paths: Sequence[str] = ()) -> Changes:
    bases = parents or [git.text(root, "hash-object", "-t", "tree", "--stdin")]
    return _against_all([_diff(root, [base, commit], paths) for base in bases])


def on_disk(root: str, paths: Sequence[str] = ()) -> Changes:
    """The files named in `paths`, and those below that git would commit, each as if it were new."""
    versions = [_on_disk(root, path) for path in sorted({*git.committable(root, *_literal(paths)), *paths})]
    return Changes([Change(new) for new in versions if new.is_link or _is_file(root, new.path)], [])


def written(root: str, paths: Sequence[str]) -> Changes:
    """Those of the files `paths` that git would commit, with what each was in the last commit."""
    listed = git.run(root, "ls-tree", "-z", "HEAD", "--", *_literal(paths), ok=(0, 128))
    entries = [entry.split("\t", 1) for entry in git.split(listed)]
    before = {path: (Version(path, facts.split()[2]),) for facts, path in entries if " blob " in facts}
    files = [path for path in sorted({*git.committable(root, *_literal(paths))}) if _is_file(root, path)]
    return Changes([Change(Version(path), before.get(path, ())) for path in files], [])


def _merging(root: str) -> list[list[str]]:
    """The other parents. Before a merge that needs no help, git names them only in the environment."""
    heads = files.read(os.path.join(project.git_dir(root) or root, "MERGE_HEAD")).decode().split()
    heads += [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return [[head] for head in dict.fromkeys(heads)]


def _diff(root: str, sides: list[str], paths: Sequence[str]) -> Changes:
    options = ["--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--no-color", "--no-ext-diff"]
    fields = iter(git.split(git.run(root, "diff", *options, *sides, "--", *_literal(paths))))
    changes = Changes([], [])
    for facts in fields:
        old_mode, mode, old_blob, blob, status = facts[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        if status[0] in "DR":
            changes.deleted.append(old_path)
        if status == "U" and _is_file(root, path):
            changes.files.append(Change(_on_disk(root, path)))
        elif status not in "DU" and mode != _SUBMODULE:
            was_file = status != "A" and old_mode != _SUBMODULE
            earlier = (Version(old_path, old_blob, old_mode == _SYMLINK),) if was_file else ()
            changes.files.append(Change(Version(path, blob, mode == _SYMLINK), earlier))
    return changes


def _against_all(diffs: list[Changes]) -> Changes:
    """A merge brings nothing new in a file that it takes whole from one parent."""
    first, *others = [{change.new: change.earlier for change in diff.files} for diff in diffs]
    files = [
        Change(new, sum((other[new] for other in others), earlier))
        for new, earlier in first.items()
        if all(new in other for other in others)
    ]
    return Changes(files, sorted(set.intersection(*(set(diff.deleted) for diff in diffs))))


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _on_disk(root: str, path: str) -> Version:
    return Version(path, is_link=os.path.islink(os.path.join(root, path)))


def _is_file(root: str, path: str) -> bool:
    return os.path.isfile(os.path.join(root, path))
