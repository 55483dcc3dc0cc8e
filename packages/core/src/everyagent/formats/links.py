"""Relative links and `@path` imports in Markdown, and keeping them valid when the text moves."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

# A regular expression, not a Markdown parser, because every other byte must stay as it is.
# Code comes first, so that nothing inside it counts as a link.
_REFERENCE = re.compile(
    r"```(?s:.*?)```|`[^`\n]*`"
    r"|\]\(<?(?P<inline>[^\s()<>#?]+)"
    r"|^ {0,3}\[[^]^\n]+\]: +<?(?P<defined>[^\s<>#?]+)"
    r"|(?<![^\s\ufeff])@(?P<imported>[\w.][^\s,;)]*\w)",
    re.MULTILINE,
)
_NOT_RELATIVE = re.compile(r"[a-zA-Z][\w+.-]*:|[/~${]")
_CURSOR_SCHEME = "mdc:"  # Cursor's links have this prefix, and start at the project's root.


def imports(text: str, path: str) -> list[str]:
    """Returns the paths that the file at `path` imports, from the project's root. They may not exist."""
    if "@" not in text:
        return []
    names = [match["imported"] for match in _REFERENCE.finditer(text)]
    return [_resolve(posixpath.dirname(path), name) for name in names if name]


def moved(
    text: str, old_folder: str, new_folder: str, exists: Callable[[str], bool], moves_along: str = ""
) -> str:
    """Rewrites the references in a text that moves from one folder to another.

    People also write paths from the project's root, and `@` for other things than files. So a reference
    changes only if it starts with `../` or names something that exists. One into the folder
    `moves_along` never changes.
    """
    if old_folder == new_folder or not ("](" in text or "]:" in text or "@" in text):
        return text

    def rewrite(match: re.Match[str]) -> str:
        group = match.lastgroup
        if not group:
            return match[0]
        target = _target(match[group], old_folder, exists)
        if target is None or target == _resolve(new_folder, match[group]):
            return match[0]
        if moves_along and target.startswith(f"{moves_along}/"):
            return match[0]
        relative = posixpath.relpath(f"/{target}", f"/{new_folder}")
        if match[group].endswith("/"):
            relative += "/"
        return match[0].removesuffix(match[group]) + relative

    return _REFERENCE.sub(rewrite, text)


def _target(reference: str, folder: str, exists: Callable[[str], bool]) -> str | None:
    """Returns the path that a reference names, from the project's root, or None to leave it alone."""
    if reference.startswith(_CURSOR_SCHEME):
        reference, folder = reference.removeprefix(_CURSOR_SCHEME), ""
    if _NOT_RELATIVE.match(reference):
        return None
    target = _resolve(folder, reference)
    if target.partition("/")[0] == "..":
        return None
    return target if reference.startswith("../") or exists(unquote(target)) else None


def _resolve(folder: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join(folder, reference))
