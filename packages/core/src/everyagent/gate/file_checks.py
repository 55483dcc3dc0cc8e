"""The checks that need only a file's name, size or bytes."""

import math
import re

from everyagent.config.gate import Junk, Oversized
from everyagent.gate.contents import MAX_BYTES, Content
from everyagent.gate.finding import Violation
from everyagent.support import git, globs

# `=======` alone also underlines headings, so only the outer markers count.
_MARKER = re.compile(rb"\n(<{7}(?= |\r?$)|>{7}(?= ))[^\r\n]*", re.MULTILINE)
_JUNK_FOLDERS = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints", ".tox", ".venv"),
    *("node_modules", "__macosx"),
}
_JUNK_NAMES = {
    *(".ds_store", "thumbs.db", "desktop.ini", "nohup.out", ".coverage", "npm-debug.log", "yarn-error.log"),
    *(".env", ".env.local", ".aider.chat.history.md", ".aider.input.history", "settings.local.json"),
}
_JUNK_ENDINGS = (".pyc", ".pyo", ".orig", ".rej", ".swp", ".swo", ".bak", ".tmp", "~")
_NEVER_WANTED = {".env", ".env.local", "node_modules", ".venv", "__pycache__"}
_FENCED_BLOCK = rb"(?ms)^ {0,3}(`{3,}|~{3,}).*?^ {0,3}\1"
_LOCKFILE_ENDINGS = (".lock", "-lock.json", "-lock.yaml", "go.sum")


def conflicts(root: str, file: Content) -> list[Violation]:
    """Finds merge conflicts, and closing markers that were left behind."""
    if file.size > MAX_BYTES or b"\0" in file.data[:8000]:  # Git's test for a binary file.
        return []
    text = b"\n" + file.data.removeprefix(b"\xef\xbb\xbf")
    violations = []
    line, counted_up_to, is_open = 0, 0, False
    for marker in _MARKER.finditer(text):
        line += text.count(b"\n", counted_up_to, marker.end())
        counted_up_to = marker.end()
        if _is_example(root, file.version.path, text, marker.end()):
            continue
        opens = marker[1].startswith(b"<")
        if opens or not is_open:
            violations.append(Violation(marker[0], "Resolve this conflict and delete its markers.", line))
        is_open = opens
    return violations


def _is_example(root: str, path: str, text: bytes, position: int) -> bool:
    """A marker in a Markdown code fence is one, unless git's index says that the file had a conflict."""
    if not path.endswith((".md", ".mdx", ".markdown")) or not _is_in_code_fence(text, position):
        return False
    options = ("--resolve-undo", "--unmerged", "--", f":(literal){path}")
    return not git.run(root, "ls-files", *options, ok=(0, 128))


def _is_in_code_fence(markdown: bytes, position: int) -> bool:
    return any(block.start() < position < block.end() for block in re.finditer(_FENCED_BLOCK, markdown))


def oversized(policy: Oversized, file: Content) -> list[Violation]:
    """Finds a file over the size limit. Package managers' lockfiles may be of any size."""
    if file.size <= policy.max_kb * 1024 or file.version.path.endswith(_LOCKFILE_ENDINGS):
        return []
    size = f"{math.ceil(file.size / 1024):,} KB is over the limit of {policy.max_kb:,} KB."
    remedy = "Unstage it, use Git LFS, or first commit a higher `max_kb` in [gate.oversized]."
    return [Violation("size", f"{size} {remedy}")]


def junk(policy: Junk, file: Content) -> list[Violation]:
    """Finds caches, editor leftovers and personal files, by name."""
    path = file.version.path
    *folders, name = path.lower().split("/")
    if (
        _JUNK_FOLDERS.intersection([*folders, name])
        or name in _JUNK_NAMES
        or name.endswith(_JUNK_ENDINGS)
        or globs.matcher(policy.files)(path)
    ):
        problem = "This does not belong in git. Run `git rm --cached` on it, and ignore it."
        if policy.mode == "auto" and _is_never_wanted(folders, name):
            remedy = "If it does belong, first commit an `exclude` for it in [gate.junk]."
            return [Violation("junk", f"{problem} {remedy}", level="block")]
        return [Violation("junk", problem)]
    return []


def _is_never_wanted(folders: list[str], name: str) -> bool:
    """A test's input may be anything."""
    for part in (*folders, name):
        if part in _NEVER_WANTED:
            return True
        if part.strip("_") in ("test", "tests", "testdata", "fixtures"):
            return False
    return False
