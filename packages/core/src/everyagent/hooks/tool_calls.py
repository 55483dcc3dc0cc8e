"""A host's tool call under Claude Code's names, which the team's hooks and the permission rules use."""

import os
import re
from typing import Any

from everyagent.hook_protocol.event import Event
from everyagent.hosts import tool_arguments

Call = tuple[str, dict[str, Any]]

_SPELLINGS = {
    "content": ("file_text", "new_text", "text"),
    "old_string": ("oldString", "oldStr", "old_str", "old_text", "before"),
    "new_string": ("newString", "newStr", "new_str", "after"),
}


def calls_of(event: Event) -> list[Call]:
    """One for each command or file."""
    given = event.arguments if isinstance(event.arguments, dict) else {"input": event.arguments}
    if event.commands:
        return [("Bash", given | {"command": command}) for command in event.commands]
    if event.paths:
        given = {
            ours: given[key] for ours, keys in _SPELLINGS.items() for key in keys if key in given
        } | given
        is_whole = ("content" in given and "old_string" not in given) or "*** Add File" in str(given)
        return [("Write" if is_whole else "Edit", given | {"file_path": path}) for path in event.paths]
    if event.tool in event.host.read_tools:
        files = listed if isinstance(listed := given.get("files"), list) else [given]
        paths = (path for file in files for path in tool_arguments.paths(file))
        return [("Read", given | {"file_path": absolute(event, path)}) for path in paths]
    return [(_server_tool(event) or event.tool, given)]


def absolute(event: Event, path: str) -> str:
    """A call may hold a NUL or half a character, which no file's name can."""
    folder, name = (re.sub("[\0\ud800-\udc7f\udd00-\udfff]", "\ufffd", text) for text in (event.cwd, path))
    return os.path.realpath(os.path.join(folder, os.path.expanduser(name)))


def _server_tool(event: Event) -> str:
    """Hosts join the two names in different ways, and some change the punctuation in a server's."""
    for server in sorted(event.host.servers, key=len, reverse=True) if event.host.mcp_tool else ():
        prefix = re.sub(r"[\W_]", ".", event.host.mcp_tool.format(server=server, tool=""))
        if found := re.match(prefix, event.tool):
            return f"mcp__{server}__{event.tool[found.end() :]}"
    return ""
