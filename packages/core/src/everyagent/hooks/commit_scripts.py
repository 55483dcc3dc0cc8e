"""Whether a shell command starts a script that commits. It reads the script, and runs nothing."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent.hook_protocol import precheck

MOST_SCRIPTS = 50
MOST_BYTES = 256 * 1024

_STARTS = r"(?:^[ \t@-]*|[;&|(] *|\b(?:then|do|exec|source|run|(?:ba|z|da)?sh|python3?|node) +(?:-\w+ +)*)"
_FILE = rf"(?m){_STARTS}[\"']?(?=([\w./-]+))"
_PACKAGE_SCRIPT = r"\b(?:npm|pnpm|yarn|bun) +(?:run +)?([\w:.-]+)"
_TARGETS = r"(?:\b(?:make|just)|\$\(MAKE\))((?: +[\w./=-]+)+)"
# In a shell's words, or in another language's list of them.
_COMMITS = rf"\bgit\b.{{0,80}}\b(?:{'|'.join(precheck.COMMITTING)})\b"


def commit(command: str, folder: str) -> bool:
    """Follows scripts that start other scripts."""
    found = [command]
    for text in found:
        for script in _started_by(text, folder):
            if re.search(_COMMITS, script):
                return True
            if len(found) > MOST_SCRIPTS:
                return False
            found += [script] * (script not in found)
    return False


def _started_by(text: str, folder: str) -> Iterator[str]:
    for name in {*re.findall(_FILE, text)}:
        yield _read(folder, name)
    for name in re.findall(_PACKAGE_SCRIPT, text):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            scripts = json.loads(_read(folder, "package.json"))["scripts"]
            yield "\n".join(scripts.get(stage + name, "") for stage in ("pre", "", "post"))
    for target in {*" ".join(re.findall(_TARGETS, text)).split()}:
        rules = "\n".join(_read(folder, name) for name in ("Makefile", "justfile"))
        for needs, recipe in re.findall(rf"(?m)^{re.escape(target)}\b.*?:(.*)((?:\n[ \t].*)*)", rules):
            yield f"make {needs}{recipe}"


def _read(folder: str, name: str) -> str:
    if not os.path.isfile(path := os.path.join(folder, name)):
        return ""
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return "" if "\0" in (text := file.read(MOST_BYTES)) else text
    return ""
