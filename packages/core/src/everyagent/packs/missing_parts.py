"""Finding what an installed file needs and will not have."""

import posixpath
import re
from collections.abc import Iterator

from everyagent.sync.tree.staging import Tree

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_PATH_UPWARDS = re.compile(rb"(?<![\w./-])(?:\.\./)+[\w./-]*\w")


def find(tree: Tree, installed: dict[str, str]) -> Iterator[str]:
    """`installed` has the path that each file is installed at, by its path in the source."""
    for path in installed:
        data = tree.data(path)
        if data.startswith(_LFS_POINTER):
            yield f"the content of {path}, which is in Git LFS; add the pack from a clone that has it"
        elif path.endswith(".md"):
            if b"CLAUDE_PLUGIN_ROOT" in data:
                yield f"the plugin's own folder, which {path} refers to as CLAUDE_PLUGIN_ROOT"
            for target in _lost_targets(tree, path, installed):
                yield f"{target}, which {path} refers to"


def _lost_targets(tree: Tree, path: str, installed: dict[str, str]) -> Iterator[str]:
    data = tree.data(path)
    for reference in dict.fromkeys(_PATH_UPWARDS.findall(data) if b"../" in data else ()):
        target = _resolve(path, reference.decode())
        if tree.read(target) and installed.get(target) != _resolve(installed[path], reference.decode()):
            yield target


def _resolve(path: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), reference))
