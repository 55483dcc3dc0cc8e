"""Refusing a call that the config's permissions deny."""

import os
import re
from collections.abc import Iterator

from everyagent import project
from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import tool_calls

MAX_NESTING = 8
# Programs that run their arguments, and programs that show a file.
WRAPPERS = {*"sudo doas env command exec nohup nice time timeout xargs stdbuf npx bunx uvx".split()}  # noqa: SIM905
READERS = {*"cat head tail less more bat sed awk grep rg cut sort strings base64 xxd source .".split()}  # noqa: SIM905

Deed = tuple[str, str]  # a kind of rule, and the command, real path or `server/tool`


def refuse_denied(event: Event) -> Reply | None:
    plain, parsed = _plain(event), filter(None, map(permissions.parse, event.host.denials))
    if not (rules := [rule for rule in parsed if permissions.telltale(rule) in plain]):
        return None
    root = project.find_root(event.cwd) if event.host.is_personal else event.root
    for kind, subject in deeds(event):
        for rule in (rule for rule in rules if rule.kind == kind and _covers(rule, subject, root)):
            return Reply(
                deny=f"everyagent refused this call, and none of it ran: the permissions deny {rule.text}."
                " Do not work around that; if the task needs it, ask the user."
            )
    return None


def _plain(event: Event) -> str:
    names = (name for name, _ in tool_calls.calls_of(event))
    return " ".join([*names, *event.paths, event.cwd, re.sub(r"[\"'\\]", "", str(event.arguments))])


def deeds(event: Event) -> Iterator[Deed]:
    for name, given in tool_calls.calls_of(event):
        if name == "Bash":
            yield from _in_script(event, given["command"], 0)
        elif name in ("Read", "Write", "Edit") and "file_path" in given:
            yield "read" if name == "Read" else "write", given["file_path"]
        elif (rule := permissions.parse(name)) and rule.kind == "mcp":
            yield "mcp", rule.pattern


def _in_script(event: Event, text: str, depth: int) -> Iterator[Deed]:
    from everyagent.hooks import bypass, shell

    script = shell.parse(text)
    yield from (("write", tool_calls.absolute(event, path)) for path in script.outputs)
    for words in filter(None, script.commands):
        is_wrapped = bypass.program_name(words[0]) in WRAPPERS or words[1:2] in (["run"], ["exec"])
        for start in range(min(len(words), MAX_NESTING) if is_wrapped else 1):
            program, arguments = bypass.program_name(words[start]), words[start + 1 :]
            yield from (("command", " ".join([name, *arguments])) for name in {words[start], program})
            yield from (
                ("read", tool_calls.absolute(event, word)) for word in arguments if program in READERS
            )
            yield from (
                ("write", tool_calls.absolute(event, path))
                for path in bypass.changed_files(program, arguments)
            )
            for inner in bypass.inner_scripts(program, arguments, script) if depth < MAX_NESTING else ():
                yield from _in_script(event, inner, depth + 1)


def _covers(rule: Rule, subject: str, root: str) -> bool:
    if rule.kind in ("command", "mcp"):
        return permissions.matches(rule.pattern, subject)
    from everyagent.support import globs

    if not (pattern := permissions.project_glob(rule.pattern)):
        # `~/` starts at the home folder, and `//` at the top of the disk.
        top, _, pattern = rule.pattern.partition("/")
        root = os.path.realpath(os.path.expanduser(top) if top else os.path.splitdrive(subject)[0] + os.sep)
    return any(map(globs.matcher((f"/{pattern.lstrip('/') or '**'}",)), project.inside(root, [subject])))
