"""What a tool call would do, in the terms of permission rules, as far as can be seen without running it."""

import os
import re
from collections.abc import Iterator

from everyagent.config import permissions
from everyagent.hook_protocol.event import Event
from everyagent.hook_protocol.precheck import READERS
from everyagent.hooks import tool_calls
from everyagent.hosts import tool_arguments
from everyagent.support.light_record import LightRecord

# Programs that run their arguments as a command.
WRAPPERS = {
    *("sudo", "doas", "env", "command", "builtin", "noglob", "exec", "nohup", "nice", "time", "timeout"),
    *("xargs", "stdbuf", "npx", "bunx", "uvx"),
}
_MAX_WRAPPER_WORDS = 16
_MAX_FOLDERS = 8


class Action(LightRecord):
    kind: str  # The kind of the rules that apply to it.
    target: str  # The command line, the file's absolute path, the web host's name, or `server/tool`.


def of_call(event: Event, tool: str, arguments: tool_calls.Arguments) -> Iterator[Action]:
    """The call has Claude Code's names, as `tool_calls.calls_of` gives them."""
    here = [event.cwd]
    if tool == "Bash" and "command" in arguments:
        yield from _in_script(arguments["command"], here, 0)
    elif tool in ("Read", "Write", "Edit") and "file_path" in arguments:
        paths = [arguments["file_path"]]
        if len(as_written := tool_arguments.paths(event.arguments)) == 1:
            paths += as_written
        if tool != "Read":
            yield from _on_files("write", paths, here)
        yield from _on_files("read", paths, here)  # What may not be read may not be edited either.
    elif tool == "Grep":
        yield from _on_files("read", tool_arguments.searched_paths(arguments), here)
    elif tool == "WebFetch":
        yield from (Action("fetch", host) for host in _web_hosts(arguments))
    elif tool == "WebSearch":
        yield Action("search", "")
    elif (rule := permissions.parse(tool)) and rule.kind == "mcp":
        yield Action("mcp", rule.pattern)


def of_event(event: Event) -> Iterator[Action]:
    for tool, arguments in tool_calls.calls_of(event):
        yield from of_call(event, tool, arguments)


def _on_files(kind: str, paths: list[str], folders: list[str]) -> Iterator[Action]:
    """A rule applies both to a symlink's own name and to the file behind it."""
    named = [tool_calls.absolute(folder, path) for path in paths for folder in folders]
    for path in dict.fromkeys([*map(os.path.realpath, named), *map(os.path.normpath, named)]):
        yield Action(kind, path)


def _web_hosts(arguments: tool_calls.Arguments) -> Iterator[str]:
    """Some hosts take a list of addresses, or a prompt with addresses in it."""
    url = tool_arguments.text(arguments, "url")
    text = (url if "://" in url else f"https://{url}") if url else str(arguments)
    authorities = re.findall(r"(?i)https?://([^\s/\\?#'\"]*)", text)
    for authority in authorities or [""]:
        yield re.split(r"[^\w.-]", authority.rpartition("@")[2])[0].lower().rstrip(".")


def _in_script(text: str, folders: list[str], depth: int) -> Iterator[Action]:
    """`folders` are those that the script may be in by now. Each `cd` adds one."""
    from everyagent.hooks import shell

    yield Action("command", " ".join(text.split()))  # A rule such as `curl * | sh` needs the whole line.
    script = shell.parse(text)
    for words in script.commands:
        for first_word, *arguments in _possible_commands(words):
            program = shell.program_name(first_word)
            for name in {first_word, program}:
                yield Action("command", " ".join([name, *arguments]))
            if program == "cd" and arguments:
                folders = [*folders, tool_calls.absolute(folders[-1], arguments[-1])]
                del folders[1:-_MAX_FOLDERS]
            if program in (*READERS, "."):
                yield from _on_files("read", _files_read(program, arguments), folders)
            yield from _on_files("write", shell.changed_files(program, arguments), folders)
            if depth < shell.MAX_NESTING:
                for inner in shell.inner_scripts(program, arguments, script):
                    yield from _in_script(inner, folders, depth + 1)
    yield from _on_files("write", script.outputs, folders)
    yield from _on_files("read", script.input_files, folders)


def _files_read(program: str, arguments: list[str]) -> list[str]:
    """The first argument of `grep .env .gitignore` is a pattern, not a file."""
    operands = [word for word in arguments if not word.startswith("-")]
    pattern_is_option = any(re.match(r"-\w*[ef]|--(regexp|file|expression)", word) for word in arguments)
    return (
        operands[1:] if program in ("grep", "rg", "sed", "awk", "jq") and not pattern_is_option else operands
    )


def _possible_commands(words: list[str]) -> Iterator[list[str]]:
    """After a wrapper such as `sudo -u bob` or `uv run`, the real command starts at a later word."""
    from everyagent.hooks import shell

    if words[:1] == ["command"] and words[1:2] in (["-v"], ["-V"]):  # This only looks a program up.
        words = words[:1]
    for start, word in enumerate(words[:_MAX_WRAPPER_WORDS]):
        yield words[start:]
        is_runner = word in ("run", "exec") or words[start + 1 : start + 2] in (["run"], ["exec"])
        is_option = start > 0 and (re.match(r"-|\d|\w+=", word) or words[start - 1].startswith("-"))
        if not (shell.program_name(word) in WRAPPERS or is_runner or is_option):
            return
