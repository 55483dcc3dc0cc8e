"""Finding out whether a shell command starts a script that commits. Scripts are read, and never run."""

import json
import os
import re
from collections.abc import Iterator

from everyagent.hook_protocol import precheck

MAX_SCRIPTS = 50
MAX_SCRIPT_LENGTH = 256 * 1024

# The places where the name of a script can stand: at the start of a command, or after an interpreter.
_COMMAND_START = (
    r"(?:^[ \t@-]*|[;&|(] *|\b(?:then|do|exec|source|run|(?:ba|z|da)?sh|python3?|node) +(?:-\w+ +)*)"
)
_SCRIPT_FILE = rf"(?m){_COMMAND_START}[\"']?(?=([\w./-]+))"
_PACKAGE_SCRIPT = r"\b(?:npm|pnpm|yarn|bun) +(?:run +)?([\w:.-]+)"
_MAKE_TARGETS = r"(?:\b(?:make|just)|\$\(MAKE\))((?: +[\w./=-]+)+)"
# This is loose enough to match `["git", "commit"]` in another language too.
_GIT_COMMIT = rf"\bgit\b.{{0,80}}\b(?:{'|'.join(precheck.COMMITTING)})\b"


def may_commit(command: str, folder: str) -> bool:
    """Whether a script that the command starts, directly or through other scripts, mentions a commit."""
    seen, pending = {command}, [command]
    while pending:
        for script in _scripts_started_by(pending.pop(0), folder):
            if re.search(_GIT_COMMIT, script):
                return True
            if len(seen) > MAX_SCRIPTS:
                return False
            if script not in seen:
                seen.add(script)
                pending.append(script)
    return False


def _scripts_started_by(text: str, folder: str) -> Iterator[str]:
    for name in set(re.findall(_SCRIPT_FILE, text)):
        yield _read(folder, name)
    for name in re.findall(_PACKAGE_SCRIPT, text):
        yield _package_script(folder, name)
    for target in set(" ".join(re.findall(_MAKE_TARGETS, text)).split()):
        yield from _make_recipes(folder, target)


def _package_script(folder: str, name: str) -> str:
    try:
        scripts = json.loads(_read(folder, "package.json"))["scripts"]
        return "\n".join(scripts.get(prefix + name, "") for prefix in ("pre", "", "post"))
    except ValueError, LookupError, TypeError, AttributeError:
        return ""


def _make_recipes(folder: str, target: str) -> Iterator[str]:
    """Each recipe starts with `make PREREQUISITES`, so that those are followed too."""
    rules = "\n".join(_read(folder, name) for name in ("Makefile", "justfile"))
    for prerequisites, recipe in re.findall(rf"(?m)^{re.escape(target)}\b.*?:(.*)((?:\n[ \t].*)*)", rules):
        yield f"make {prerequisites}{recipe}"


def _read(folder: str, name: str) -> str:
    """Returns "" unless it is a readable text file."""
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_SCRIPT_LENGTH)
    except OSError:
        return ""
    return "" if "\0" in text else text
