"""Recognising the use of a skill, a command, a subagent or a tool in a turn, in any host's spelling."""

import re
from collections.abc import Iterator

from everyagent.hosts import tool_arguments as arguments
from everyagent.sessions import tool_calls, user_words
from everyagent.sessions.transcript import ToolCall, Turn
from everyagent.sessions.transcript_files import HostFormat

_SKILL_TOOLS = ("skill", "skills", "activate_skill", "use_skill", "load_skill", "skill_view")
_SUBAGENT_TOOLS = ("task", "agent", "spawn_agent", "spawn_subagent", "invoke_agent", "delegate")
# A host without a tool for skills has the agent read the skill's file.
_SKILL_FILE = re.compile(r"skills[/\\](?:[\w.-]+[/\\])*?([\w.-]+)[/\\]SKILL\.md")
_READING_COMMAND = re.compile(r"\b(?:cat|sed|head|Get-Content) ")
_NAME = re.compile(r"[\w.:/@-]{1,120}")


def in_turn(turn: Turn, tools: HostFormat) -> list[tuple[str, str]]:
    """Returns a kind and a name for each use. Which server a "tool" belongs to is left to `usage`."""
    found = [use for call in turn.calls for use in _in_call(call, tools)]
    if command := user_words.slash_command(turn.prompt):
        is_skill = command.startswith("skill:")
        found.append(("skill" if is_skill else "command", command.removeprefix("skill:")))
    elif mention := re.match(r"\$([a-z][\w:-]*)(?:\s|$)", turn.prompt):  # how Codex's users name a skill
        found.append(("skill", mention[1]))
    return [(kind, name) for kind, name in found if _NAME.fullmatch(name)]


def _in_call(call: ToolCall, tools: HostFormat) -> Iterator[tuple[str, str]]:
    if call.tool.lower() in _SKILL_TOOLS:
        yield "skill", arguments.text(call.arguments, "skill name skill_name command").removeprefix("/")
    elif call.tool.lower() in _SUBAGENT_TOOLS:
        yield "subagent", arguments.text(call.arguments, "subagent_type agent_type agent_name agent source")
    elif call.tool in tools.read_tools:
        yield from _skills_named_in(" ".join(arguments.paths(call.arguments)))
    elif call.tool in tools.shell_tools:
        if "SKILL.md" in (command := tool_calls.command_of(call)) and _READING_COMMAND.search(command):
            yield from _skills_named_in(command)
    else:
        yield "tool", call.tool


def _skills_named_in(text: str) -> list[tuple[str, str]]:
    return [("skill", name) for name in dict.fromkeys(_SKILL_FILE.findall(text))]
