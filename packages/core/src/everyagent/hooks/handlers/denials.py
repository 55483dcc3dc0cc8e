"""Refusing a tool call that the config's permissions deny."""

import os
import re
from collections.abc import Iterator

from everyagent import project
from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import tool_calls
from everyagent.support.light_record import LightRecord

# Programs that run their arguments as a command.
WRAPPERS = {
    *("sudo", "doas", "env", "command", "exec", "nohup", "nice", "time", "timeout", "xargs", "stdbuf"),
    *("npx", "bunx", "uvx"),
}
# Programs that read the files that they are given.
READERS = {
    *("cat", "head", "tail", "less", "more", "bat", "sed", "awk", "grep", "rg", "cut", "sort", "strings"),
    *("base64", "xxd", "source", "."),
}
_MAX_WRAPPER_WORDS = 8


class Action(LightRecord):
    """One thing that a tool call would do, in the terms of a permission rule."""

    kind: str  # "command", "read", "write" or "mcp".
    target: str  # The command line, the file's real path, or `server/tool`.


def refuse_denied(event: Event) -> Reply | None:
    rules = _rules_that_may_apply(event)
    if not rules:
        return None
    root = project.find_root(event.cwd) if event.host.is_personal else event.root
    for action in actions(event):
        for rule in rules:
            if rule.kind == action.kind and _matches(rule, action.target, root):
                return Reply(
                    deny="everyagent refused this call, and none of it ran: the permissions deny"
                    f" {rule.text}. Do not work around that; if the task needs it, ask the user."
                )
    return None


def actions(event: Event) -> Iterator[Action]:
    """Yields everything that the event's tool call may do, as far as can be seen without running it."""
    for tool, arguments in tool_calls.calls_of(event):
        if tool == "Bash":
            yield from _actions_in_script(event, arguments["command"], 0)
        elif tool in ("Read", "Write", "Edit") and "file_path" in arguments:
            yield Action("read" if tool == "Read" else "write", arguments["file_path"])
        elif (rule := permissions.parse(tool)) and rule.kind == "mcp":
            yield Action("mcp", rule.pattern)


def _rules_that_may_apply(event: Event) -> list[Rule]:
    """A plain search of the call's text rules out most denials, and the command then needs no parsing."""
    tools = [tool for tool, _ in tool_calls.calls_of(event)]
    unquoted_arguments = re.sub(r"[\"'\\]", "", str(event.arguments))
    text = " ".join([*tools, *event.paths, event.cwd, unquoted_arguments])
    rules = map(permissions.parse, event.host.denials)
    return [rule for rule in rules if rule and permissions.trigger_word(rule) in text]


def _actions_in_script(event: Event, text: str, depth: int) -> Iterator[Action]:
    from everyagent.hooks import shell

    script = shell.parse(text)
    for path in script.outputs:
        yield Action("write", tool_calls.absolute(event, path))
    for words in script.commands:
        for first_word, *arguments in _possible_commands(words):
            program = shell.program_name(first_word)
            for name in {first_word, program}:
                yield Action("command", " ".join([name, *arguments]))
            if program in READERS:
                yield from (Action("read", tool_calls.absolute(event, word)) for word in arguments)
            for path in shell.changed_files(program, arguments):
                yield Action("write", tool_calls.absolute(event, path))
            if depth < shell.MAX_NESTING:
                for inner in shell.inner_scripts(program, arguments, script):
                    yield from _actions_in_script(event, inner, depth + 1)


def _possible_commands(words: list[str]) -> list[list[str]]:
    """After a wrapper such as `sudo -u bob` or `uv run`, the real command may start at any word."""
    from everyagent.hooks import shell

    if not words:
        return []
    if shell.program_name(words[0]) in WRAPPERS or words[1:2] in (["run"], ["exec"]):
        return [words[start:] for start in range(min(len(words), _MAX_WRAPPER_WORDS))]
    return [words]


def _matches(rule: Rule, target: str, root: str) -> bool:
    if rule.kind in ("command", "mcp"):
        return permissions.matches(rule.pattern, target)
    from everyagent.support import globs

    pattern = permissions.project_glob(rule.pattern)
    if not pattern:
        # A pattern that starts with `~/` is relative to the home folder, and one with `//` to the disk's top.
        start, _, pattern = rule.pattern.partition("/")
        folder = os.path.expanduser(start) if start else os.path.splitdrive(target)[0] + os.sep
        root = os.path.realpath(folder)
    is_match = globs.matcher((f"/{pattern.lstrip('/') or '**'}",))
    return any(is_match(name) for name in project.inside(root, [target]))
