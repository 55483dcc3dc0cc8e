"""Translating a host's tool call to Claude Code's names, which the team's hooks and permission rules use."""

import os
import re
from typing import Any

from everyagent.hook_protocol.event import Event
from everyagent.hosts import tool_arguments

Arguments = dict[str, Any]
Call = tuple[str, Arguments]  # The tool's name and its arguments.

# What other hosts call the arguments of Claude Code's Write and Edit tools.
_ARGUMENT_SYNONYMS = {
    "content": ("file_text", "new_text", "text"),
    "old_string": ("oldString", "oldStr", "old_str", "old_text", "before"),
    "new_string": ("newString", "newStr", "new_str", "after"),
}
_MAIN_ARGUMENT_SYNONYMS = {"command": ("commands", "cmd"), "file_path": tuple(tool_arguments.PATH.split())}
# NUL and lone surrogates can occur in a payload, but not in a file name.
_INVALID_IN_PATH = "[\0\ud800-\udc7f\udd00-\udfff]"


def calls_of(event: Event) -> list[Call]:
    """Returns one call for each command or file, because some hosts put several into one tool call."""
    arguments = event.arguments if isinstance(event.arguments, dict) else {"input": event.arguments}
    if event.commands:
        return [("Bash", arguments | {"command": command}) for command in event.commands]
    if event.paths:
        return _write_calls(event, arguments)
    if event.tool in event.host.read_tools:
        return _read_calls(event, arguments)
    if event.host.mcp_events and event.tool.startswith("MCP:"):
        return []  # The call comes again at an event of its own, with its server's name.
    return [(event.host.claude_names.get(event.tool) or _mcp_tool_name(event) or event.tool, arguments)]


def in_hosts_names(event: Event, old: Arguments, changes: Arguments) -> Arguments | None:
    """Returns the host's own arguments, with the changes that a hook made to `old`. None if it has no way."""
    if not isinstance(event.arguments, dict) or len(calls_of(event)) != 1:
        return None
    result = dict(event.arguments)
    for key, value in changes.items():
        names = (key, *_ARGUMENT_SYNONYMS.get(key, ()), *_MAIN_ARGUMENT_SYNONYMS.get(key, ()))
        name = next((name for name in names if name in event.arguments), None)
        if not name and key in old:  # We worked it out, as we do the name of a file in a patch.
            return None
        result[name or key] = [value] if name == "commands" else value
    return result


def absolute(cwd: str, path: str) -> str:
    """Returns the path of a file that a call names. Symlinks are not resolved."""
    folder = re.sub(_INVALID_IN_PATH, "\ufffd", cwd)
    name = re.sub(_INVALID_IN_PATH, "\ufffd", path)
    return os.path.join(folder, os.path.expanduser(name))


def _write_calls(event: Event, arguments: Arguments) -> list[Call]:
    translated = {
        name: arguments[synonym]
        for name, synonyms in _ARGUMENT_SYNONYMS.items()
        for synonym in synonyms
        if synonym in arguments
    }
    arguments = translated | arguments
    has_whole_content = "content" in arguments and "old_string" not in arguments
    tool = "Write" if has_whole_content or "*** Add File" in str(arguments) else "Edit"
    return [(tool, arguments | {"file_path": path}) for path in event.paths]


def _read_calls(event: Event, arguments: Arguments) -> list[Call]:
    files = arguments["files"] if isinstance(arguments.get("files"), list) else [arguments]
    paths = [path for file in files for path in tool_arguments.paths(file)]
    return [
        ("Read", arguments | {"file_path": os.path.realpath(absolute(event.cwd, path))}) for path in paths
    ]


def _mcp_tool_name(event: Event) -> str:
    """Returns `mcp__SERVER__TOOL`, or "" if the tool is not from one of the config's servers."""
    if not event.host.mcp_tool:
        return ""
    for server in sorted(event.host.servers, key=len, reverse=True):
        # Some hosts change the punctuation in a server's name, so any character matches there.
        prefix = re.sub(r"[\W_]", ".", event.host.mcp_tool.format(server=server, tool=""))
        if match := re.match(prefix, event.tool):
            return f"mcp__{server}__{event.tool[match.end() :]}"
    return ""
