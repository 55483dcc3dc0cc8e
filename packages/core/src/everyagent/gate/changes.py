"""Listing the files to check: those that are staged, that a commit changed, or that are on disk."""

import os
from collections.abc import Iterator, Mapping, Sequence

from everyagent import project
from everyagent.support import files, git
from everyagent.support.record import Record

_DIFF_OPTIONS = ("--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--no-color", "--no-ext-diff")
_Row = tuple[str, str, str]  # Of a raw diff: the header, the old path and the new one.


class Version(Record, frozen=True):
    """One version of a file."""

    path: str
    blob: str | None = None  # The id of its git object. Without one, it is the file on disk.
    is_link: bool = False


class Change(Record, frozen=True):
    """A file that was added or modified."""

    new: Version
    old: tuple[Version, ...] = ()  # The file in each parent commit that has it, under its name there.


class Changes(Record, frozen=True):
    files: list[Change]
    deleted: list[str]  # This includes the old path of each renamed file.
    removed: tuple[Version, ...] = ()  # The last version of each file that was deleted and not renamed.

    def paths(self) -> list[str]:
        return [change.new.path for change in self.files] + self.deleted


def staged(root: str, paths: Sequence[str] = ()) -> Changes:
    """Returns what git is about to commit. In a hook, git names that index in the environment."""
    heads = _merge_heads(root)
    if not heads:
        return _diff(root, ["--cached"], paths)
    # A branch from before `init` has never been checked, so what it brings is new.
    parents = [parent for parent in ("HEAD", *heads) if _has_config(root, parent)] or ["HEAD", *heads]
    return _changed_from_all_parents([_diff(root, ["--cached", parent], paths) for parent in parents])


def committed(root: str, commit: str, parents: Sequence[str], paths: Sequence[str] = ()) -> Changes:
    """Returns what differs between a commit and `parents`. Without parents, all of its files are new."""
    bases = parents or [_empty_tree(root)]
    return _changed_from_all_parents([_diff(root, [base, commit], paths) for base in bases])


def in_each(root: str, parents: Mapping[str, list[str]], paths: Sequence[str] = ()) -> Iterator[Changes]:
    """Like `committed` for each commit in `parents`, but with one git process for all except merges."""
    lines = [f"{' '.join([commit, *bases])}\n" for commit, bases in parents.items() if len(bases) < 2]
    options = (*_DIFF_OPTIONS, "-r", "--root", "--always", "--stdin")
    output = git.run(root, "diff-tree", *options, "--", *_literal(paths), stdin="".join(lines).encode())
    rows = _rows_by_commit(output)
    for commit, bases in parents.items():
        yield _changes(root, rows[commit]) if len(bases) < 2 else committed(root, commit, bases, paths)


def on_disk(root: str, paths: Sequence[str] = ()) -> Changes:
    """Returns the files in `paths`, and those under them that git would commit, each as if it were new."""
    listed = sorted({*git.committable(root, *_literal(paths)), *paths})
    versions = [_version_on_disk(root, path) for path in listed]
    return Changes([Change(new) for new in versions if new.is_link or _is_file(root, new.path)], [])


def written(root: str, paths: Sequence[str]) -> Changes:
    """Returns those of the files `paths` that git would commit, as changes from HEAD to the disk."""
    old_versions = {}
    for entry in git.split(git.run(root, "ls-tree", "-z", "HEAD", "--", *_literal(paths), ok=(0, 128))):
        header, path = entry.split("\t", 1)
        _mode, kind, blob = header.split()
        if kind == "blob":
            old_versions[path] = (Version(path, blob),)
    existing = [path for path in sorted({*git.committable(root, *_literal(paths))}) if _is_file(root, path)]
    return Changes([Change(Version(path), old_versions.get(path, ())) for path in existing], [])


def _merge_heads(root: str) -> list[str]:
    """Returns the other parents during a merge. If it has no conflicts, they are only in the environment."""
    heads = files.read(os.path.join(project.git_dir(root) or root, "MERGE_HEAD")).decode().split()
    heads += [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return list(dict.fromkeys(heads))


def _has_config(root: str, commit: str) -> bool:
    return git.has_file(root, commit, f"./{project.CONFIG}")


def _empty_tree(root: str) -> str:
    return git.text(root, "hash-object", "-t", "tree", "--stdin")


def _diff(root: str, sides: list[str], paths: Sequence[str]) -> Changes:
    output = git.run(root, "diff", *_DIFF_OPTIONS, *sides, "--", *_literal(paths))
    return _changes(root, _rows_by_commit(output)[""])


def _rows_by_commit(output: bytes) -> dict[str, list[_Row]]:
    """In the output for several commits, each one's rows follow its id. Other rows are under an empty id."""
    fields = iter(git.split(output))
    rows: list[_Row] = []
    by_commit = {"": rows}
    for field in fields:
        if not field.startswith(":"):
            rows = by_commit[field] = []
            continue
        old_path = next(fields)
        has_two_paths = field.rpartition(" ")[2].startswith(("R", "C"))  # A rename or a copy.
        rows.append((field, old_path, next(fields) if has_two_paths else old_path))
    return by_commit


def _changes(root: str, rows: list[_Row]) -> Changes:
    changed, deleted, removed = [], [], []
    for header, old_path, path in rows:
        old_mode, mode, old_blob, blob, status = header.removeprefix(":").split()
        if status.startswith(("D", "R")):
            deleted.append(old_path)
        if status == "D" and old_mode != git.SUBMODULE_MODE:
            removed.append(Version(old_path, old_blob, old_mode == git.SYMLINK_MODE))
        if status == "U" and _is_file(root, path):  # An unmerged file has no blob yet.
            changed.append(Change(_version_on_disk(root, path)))
        elif status not in ("D", "U") and mode != git.SUBMODULE_MODE:
            was_file = status != "A" and old_mode != git.SUBMODULE_MODE
            old = (Version(old_path, old_blob, old_mode == git.SYMLINK_MODE),) if was_file else ()
            changed.append(Change(Version(path, blob, mode == git.SYMLINK_MODE), old))
    return Changes(changed, deleted, tuple(removed))


def _changed_from_all_parents(diffs: list[Changes]) -> Changes:
    """Takes one diff for each parent. A file that a merge takes unchanged from one of them is not new."""
    old_versions = [{change.new: change.old for change in diff.files} for diff in diffs]
    changed = [
        Change(new, tuple(old for in_parent in old_versions for old in in_parent[new]))
        for new in old_versions[0]
        if all(new in in_parent for in_parent in old_versions)
    ]
    deleted = set.intersection(*(set(diff.deleted) for diff in diffs))
    return Changes(changed, sorted(deleted), tuple(old for old in diffs[0].removed if old.path in deleted))


def _literal(paths: Sequence[str]) -> list[str]:
    """Returns pathspecs in which `*` and `[` have no special meaning."""
    return [f":(literal){path}" for path in paths]


def _version_on_disk(root: str, path: str) -> Version:
    return Version(path, is_link=os.path.islink(os.path.join(root, path)))


def _is_file(root: str, path: str) -> bool:
    return os.path.isfile(os.path.join(root, path))
