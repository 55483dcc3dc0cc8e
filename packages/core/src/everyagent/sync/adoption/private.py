"""Keeping credentials out of the sources. People share those, also their own: that is what they are for."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from everyagent.secrets import scan
from everyagent.secrets.names import is_env_file
from everyagent.sync.features.mcp import credentials
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

REASON = "not adopted: it seems to hold a credential; put that in a variable"
# A long run of letters and digits. In a person's own command or URL, that is most often a key.
_OPAQUE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20,}")
_UUID_IN_URL = re.compile(r"://\S{0,200}[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def in_commands(tree: Tree, texts: Iterable[str]) -> bool:
    """Whether a command, rule or URL holds a credential. A project's are shared already."""
    return not tree.store.is_repository and any(map(looks_private, texts))


def looks_private(text: str) -> bool:
    return bool(_OPAQUE.search(text) or _UUID_IN_URL.search(text)) or credentials.is_in_command(text)


def in_files(tree: Tree, files: Mapping[str, Blob]) -> str:
    """Returns why a person's skill or prompt must stay where it is, or an empty string."""
    if tree.store.is_repository:
        return ""
    for path, blob in files.items():
        with suppress(ImportError):  # Without the scanner, only the name is checked.
            if is_env_file(path) or (not scan.is_clear(blob.data, path) and scan.find(blob.data, path)):
                return f"not adopted: {path} is private; move its credentials into variables"
    return ""
