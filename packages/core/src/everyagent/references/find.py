"""Finding the stale references in a project's texts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from everyagent import project
from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.references import commands, globs, markdown, paths
from everyagent.references.model import Stale, Text
from everyagent.references.names import Names
from everyagent.references.project_files import ProjectFiles
from everyagent.support import git
from everyagent.support.errors import UserError

ALLOW_COMMENT = "everyagent:allow"

# A finding, and the paths that it may be about.
_Candidate = tuple[Stale, list[str]]


def stale_references(files: ProjectFiles, text_paths: Iterable[str]) -> list[Stale]:
    names = Names(files)
    candidates = []
    for path in text_paths:
        text = Text(path, files.text(path))
        candidates += [
            one for one in _candidates(files, names, text) if ALLOW_COMMENT not in text.line(one[0].line)
        ]
    ignored = _ignored(files, {path for _, meant in candidates for path in meant})
    found = {stale for stale, meant in candidates if ignored.isdisjoint(meant)}
    return sorted(found, key=lambda stale: (stale.path, stale.line, stale.written))


def _candidates(files: ProjectFiles, names: Names, text: Text) -> Iterator[_Candidate]:
    fields: Table = {}
    with suppress(UserError):  # Other checks report front matter that does not parse.
        fields = frontmatter.read(text.content.encode(), text.path).fields
        yield from globs.in_front_matter(files, text, fields)
    yield from ((stale, []) for stale in names.in_front_matter(text, fields))
    for piece in markdown.pieces(text.content):
        for mention in paths.mentions(piece):
            check = globs.in_text if mention.kind == "glob" else paths.check
            if candidate := check(files, text, mention):
                yield candidate
        yield from ((stale, []) for stale in commands.check(files, text, piece))
        yield from ((stale, []) for stale in names.in_text(text, piece))


def _ignored(files: ProjectFiles, meant: set[str]) -> set[str]:
    """What git ignores is a build's output or one person's file, so its absence says nothing."""
    root = files.tree.root
    if not project.git_dir(root):
        return set()
    visible = [path for path in meant if path and not files.is_out_of_sight(path)]
    # Git applies a pattern such as `dist/` to a missing folder only if it is asked with the slash.
    ignored = git.ignored(root, [*visible, *(f"{path}/" for path in visible)], "--no-index")
    return {path.rstrip("/") for path in ignored}
