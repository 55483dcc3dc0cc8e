"""Adopting hooks in Claude Code's format. The original stays, so its host runs it even without everyagent."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from everyagent.config import matchers
from everyagent.config.hooks import Hook
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hook_protocol import native_hooks
from everyagent.hosts.schema.hooks import Events
from everyagent.support.errors import printable
from everyagent.support.record import Record
from everyagent.sync.adoption import private, results
from everyagent.sync.adoption.results import Adopted, Adoption, Declared, Result, Unshared
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.paths import HOOK_PREFIX

_CLAUDE_STYLE = ("claude", "codex")
_CARRIED = ("command", "if", "timeout")
_WITHOUT_EFFECT = ("type", "statusMessage", "once", "name", "description")  # on what the hook does


class Original(Record, frozen=True):
    """One hook in a host's settings."""

    events: Events
    readers: tuple[str, ...]
    event_name: str
    matcher: str
    entry: Table

    @property
    def label(self) -> str:
        command = self.entry.get("command") or self.entry.get("bash") or self.entry.get("type")
        return printable(f"{self.event_name}: {' '.join(str(command).split())[:60]}")


def adopt_hooks(adoption: Adoption) -> Iterator[Result]:
    declared = dict(adoption.config.hooks)
    new: dict[str, list[Original]] = {}
    for original in _originals(adoption):
        if private.in_commands(adoption.tree, map(str, original.entry.values())):
            path, label = original.events.path, printable(f"a hook at {original.event_name}")
            yield Unshared("hooks", label, path, original.readers, "not-portable", private.REASON)
            continue
        try:
            hook = _translated(original)
        except Untranslatable as reason:
            path, text = original.events.path, f"not adopted: {reason}"
            yield Unshared("hooks", original.label, path, original.readers, "not-portable", text)
            continue
        name = _same_hook(hook, original, declared, new)
        if not name:
            name = _free_name(hook, declared)
            declared[name], new[name] = hook, [original]
        elif name in new:
            declared[name] = replace(declared[name], matcher=_either(declared[name].matcher, hook.matcher))
            new[name].append(original)
    for name, originals in new.items():
        hook, path = declared[name], originals[0].events.path
        readers = tuple(host for one in originals for host in one.readers)
        if kept := adoption.kept_to_host("hooks", name, path, readers):
            yield kept
            continue
        yield Unshared("hooks", name, path, readers)
        yield Adopted("hooks", name)
        yield Declared(("hooks", name), msgspec.to_builtins(hook))
        yield results.origin(path, HOOK_PREFIX + name, hook.command)


def _originals(adoption: Adoption) -> Iterator[Original]:
    tree, seen = adoption.tree, set[str | None]()
    with_hooks = [(host.id, host.events) for host in adoption.hosts_with("hooks") if host.events]
    for _, events in with_hooks:
        if tree.real(events.path) in seen or not tree.is_shared(events.path):
            continue
        seen.add(tree.real(events.path))
        readers = tuple(host for host, other in with_hooks if events.path in (other.path, *other.also_runs))
        for event_name, matcher, entry in native_hooks.all_hooks(tree.table(events.path)):
            if "everyagent" not in str(entry) and adoption.is_wanted(readers):
                yield Original(events, readers, event_name, matcher, entry)


def _translated(original: Original) -> Hook:
    events, entry = original.events, original.entry
    if events.dialect not in _CLAUDE_STYLE:
        raise Untranslatable("it is written for its host's own payloads and replies")
    kind = next((kind for kind, name in events.names.items() if name == original.event_name), None)
    if not kind:
        raise Untranslatable("everyagent does not carry this event")
    if entry.get("type", "command") != "command":
        raise Untranslatable(printable(f"only its host can run a hook of the type `{entry['type']}`"))
    if problem := structured.encoding_error([entry, original.matcher]):
        raise Untranslatable(problem)
    if others := [key for key, value in entry.items() if value and key not in (*_CARRIED, *_WITHOUT_EFFECT)]:
        raise Untranslatable(printable(f"only its host has the option `{others[0]}`"))
    matcher = "" if original.matcher == "*" else original.matcher
    if kind.endswith("-tool"):
        matcher = _in_our_tool_names(matcher, events)
    given = {key: entry[key] for key in _CARRIED if key in entry}
    try:
        return msgspec.convert(given | {"event": kind, "matcher": matcher}, Hook)
    except msgspec.ValidationError as error:
        raise Untranslatable(printable(str(error))) from None


def covers(hook: Hook, matcher: str, events: Events) -> bool:
    """Whether the hook runs for everything that a host's matcher picks."""
    matcher = "" if matcher == "*" else _in_our_tool_names(matcher, events)
    return _either(hook.matcher, matcher) == hook.matcher


def _in_our_tool_names(matcher: str, events: Events) -> str:
    """Our names for tools are Claude Code's."""
    if events.dialect == "claude" or not (names := _tool_names(matcher)):
        return matcher
    ours = (
        events.claude_names
        | dict.fromkeys(events.shell_tools, "Bash")
        | dict.fromkeys(events.read_tools, "Read")
    )
    ours |= {tool: "Edit|Write" for tool in events.write_tools if tool not in ("Edit", "Write")}
    return "|".join(dict.fromkeys("|".join(ours.get(name, name) for name in names).split("|")))


def _tool_names(matcher: str) -> list[str]:
    """The tools in a matcher that only lists some, such as `Edit|Write` or `^(Edit|Write)$`."""
    anchored = re.fullmatch(r"\^\(?([\w|]+)\)?\$", matcher)
    return matchers.names(anchored[1] if anchored else matcher)


def _same_hook(
    hook: Hook, original: Original, declared: dict[str, Hook], new: dict[str, list[Original]]
) -> str:
    """The name of the declared hook that this is another spelling of; empty if there is none."""
    for name, other in declared.items():
        if (other.event, other.condition) != (hook.event, hook.condition) or not native_hooks.same_command(
            other.command, hook.command
        ):
            continue
        is_covered = _either(other.matcher, hook.matcher) == other.matcher
        # Two entries in one file are meant to be two hooks. In two files, they are one hook for two hosts.
        is_for_other_host = name in new and all(one.events != original.events for one in new[name])
        if is_covered or is_for_other_host:
            return name
    return ""


def _either(one: str, other: str) -> str:
    """A matcher for the tools of both. An empty one matches every tool."""
    if not one or not other:
        return ""
    known = _tool_names(one) or one.split("|")
    more = [name for name in _tool_names(other) or other.split("|") if name not in known]
    return "|".join([*(matchers.names(one) or [one]), *more]) if more else one


def _free_name(hook: Hook, taken: dict[str, Hook]) -> str:
    """Names a hook after its script, or else after its event."""
    script = re.search(r"([\w-]+)\.(?:sh|py|js|mjs|ts|rb)\b", hook.command)
    stem = script[1] if script else hook.event
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
