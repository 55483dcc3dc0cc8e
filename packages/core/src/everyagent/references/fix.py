"""Writing the new name of a renamed file into a text. Every other byte stays."""

import re
from urllib.parse import quote

from everyagent.references.model import Stale


def with_new_name(data: bytes, stale: Stale) -> bytes:
    lines = data.splitlines(keepends=True)
    line = lines[stale.line - 1].decode(errors="surrogateescape")
    lines[stale.line - 1] = _replaced(line, stale).encode(errors="surrogateescape")
    return b"".join(lines)


def _replaced(line: str, stale: Stale) -> str:
    """Replaces whole paths only. In a link's target, a space has to be escaped."""

    def new_name(match: re.Match[str]) -> str:
        is_target = line[: match.start()].endswith(("](", "]: ", "mdc:"))
        return stale.replacement.replace(" ", "%20") if is_target else stale.replacement

    spellings = "|".join(map(re.escape, (stale.written, quote(stale.written))))
    after_variable = r"(?<=\}/)|(?<=_DIR/)|(?<=_ROOT/)"
    return re.sub(rf"(?:(?<![\w./-])|{after_variable})(?:{spellings})(?![\w/-]|\.\w)", new_name, line)
