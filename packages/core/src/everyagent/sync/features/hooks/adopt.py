"""Adopting Claude-style hooks. The original stays, so its host runs it even without everyagent."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from everyagent.config.hooks import LONGEST_TIMEOUT, Hook
from everyagent.config.schema import Config
from everyagent.formats import structured
from everyagent.hook_protocol import native_hooks
from everyagent.hosts.schema.host import Host
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Declared, Result
from everyagent.sync.paths import HOOK
from everyagent.sync.tree.staging import Tree

_CLAUDE_STYLE = ("claude", "codex")


def adopt(tree: Tree, hosts: Iterable[Host], config: Config) -> Iterator[Result]:
    declared = dict(config.hooks)
    for events in (host.events for host in hosts if host.events and host.events.dialect in _CLAUDE_STYLE):
        data = tree.data(events.path) if tree.is_shared(events.path) else b""
        settings = {"hooks": structured.part(data, events.path, ("hooks",))}
        for kind, event_name in events.names.items():
            for matcher, entry in native_hooks.command_hooks(settings, event_name):
                if "everyagent" in entry["command"]:
                    continue
                if not (hook := _hook(kind, matcher, entry)):
                    yield results.left_alone(
                        "hooks", entry["command"], "it uses options that only its host has"
                    )
                elif all(
                    (old.event, old.command) != (kind, hook.command) or old.matcher != hook.matcher
                    for old in declared.values()
                ):
                    name = _name(hook, declared)
                    declared[name] = hook
                    yield from (Adopted("hooks", name), Declared(("hooks", name), msgspec.to_builtins(hook)))
                    yield results.origin(
                        events.path, HOOK + name, max(re.findall(r"[\w./-]*", hook.command), key=len)
                    )


def _hook(kind: str, matcher: str, entry: dict[str, object]) -> Hook | None:
    given = {key: value for key, value in entry.items() if key not in ("type", "statusMessage")}
    # At other events a matcher picks among causes, which only the original's host reports.
    if matcher not in ("", "*") and not kind.endswith("-tool"):
        return None
    if isinstance(timeout := given.get("timeout"), int | float):
        given["timeout"] = min(timeout, LONGEST_TIMEOUT)
    try:
        return msgspec.convert(given | {"event": kind, "matcher": "" if matcher == "*" else matcher}, Hook)
    except msgspec.ValidationError:
        return None


def _name(hook: Hook, taken: dict[str, Hook]) -> str:
    script = re.search(r"([\w-]+)\.(?:sh|py|js|mjs|ts|rb)\b", hook.command)
    stem = script[1] if script else hook.event
    return next(
        name for n in range(1, len(taken) + 2) if (name := f"{stem}-{n}".removesuffix("-1")) not in taken
    )
