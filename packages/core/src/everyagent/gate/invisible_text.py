"""The check for hidden text in the files that agents take instructions from."""

import re

from everyagent.gate.contents import MAX_BYTES, Content
from everyagent.gate.finding import Violation

# Hosts keep their files in hidden folders, or name them in capitals.
_AGENT_FILE = re.compile(r"(^|/)(\.[^/]+/|\.\w+rules$|\.mcp\.json$|[A-Z]+(\.\w+)?\.md$)")


def violations(file: Content) -> list[Violation]:
    if not _AGENT_FILE.search(file.version.path) or file.size > MAX_BYTES or file.data.isascii():
        return []
    from everyagent.formats import invisible

    return [
        Violation(
            found.description,
            f"Agents read what reviewers do not see. Delete the {found.description}",
            found.line,
            "report" if found.is_harmless else None,
        )
        for found in invisible.find(file.data)
    ]
