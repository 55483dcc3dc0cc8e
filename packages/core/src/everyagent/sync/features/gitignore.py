"""Making git commit our own files, in a repository whose `.gitignore` would leave them out."""

import posixpath
from collections.abc import Iterable, Iterator

from everyagent.formats import blocks
from everyagent.project import CONFIG, FOLDER, LOCK
from everyagent.support import git
from everyagent.sync.context import Context
from everyagent.sync.targets import Block, Target

PATH = ".gitignore"
_BLOCK = "sources"


def plan_exceptions(context: Context, targets: Iterable[Target]) -> Iterator[Block]:
    """A marked block of `!` lines. A line stays, because git cannot say whether it is still needed."""
    tree = context.tree
    planned = [target.path for target in targets if target.path.startswith(f"{FOLDER}/")]
    for path in tree.ignored([CONFIG, LOCK, *planned, *tree.under(FOLDER)]):
        tree.unignore(path)
    lines = set()
    if b"everyagent:begin" in tree.data(PATH):
        lines = set(blocks.read(tree.data(PATH), PATH).get(_BLOCK, "").splitlines())
    for path in tree.unignored:
        lines.add(_exception(path))
        while path := posixpath.dirname(path):  # Git does not look into a folder that it ignores.
            lines.add(_exception(f"{path}/"))
    if lines:
        yield Block(_BLOCK, "".join(f"{line}\n" for line in sorted(lines)), path=PATH)


def _exception(path: str) -> str:
    return "!" + git.ignore_pattern(path)
