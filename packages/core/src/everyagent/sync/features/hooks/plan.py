"""Wiring each host's events to us: by the launcher in a project, by this very program for a person."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Config
from everyagent.formats import structured
from everyagent.hook_protocol import launcher, subscriptions
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.host import Host
from everyagent.sync import level
from everyagent.sync.context import Context
from everyagent.sync.targets import Delivery, File, Item, Key, Note, Planned, Target
from everyagent.sync.tree.staging import Tree

Forms = Callable[[str], dict[str, str]]  # for an event, the spellings of our command


def plan(context: Context) -> Iterator[Planned]:
    wired: dict[str, Events] = {}
    served: dict[str, list[str]] = {}  # by the host whose entries they run
    for host in context.hosts("hooks"):
        yield from _shortfalls(host, context.config)
        if host.events and host.events.layout != "user":
            wired[host.id] = host.events
            served.setdefault(host.events.uses_hooks_of or host.id, []).append(host.id)
    for owner, names in served.items():
        wired[owner] = cast(Events, level.host(context.tree, owner).events)
        yield from _wiring(context, owner, wired[owner], names)
    if wired and not level.is_personal(context.tree):
        yield from _launcher(wired, context.config)


def _launcher(wired: dict[str, Events], config: Config) -> Iterator[File]:
    watched = (
        subscriptions.for_config(name, events, config, Subscriptions({})) for name, events in wired.items()
    )
    alarms = {alarm for one in watched for alarm in one.trigger_words}
    yield File(launcher.script(wired, alarms).encode(), path=launcher.PATH)
    # A shell cannot run a script that git checked out with CRLF.
    yield File(b"hook.sh text eol=lf\n", path=".everyagent/.gitattributes")


def _shortfalls(host: Host, config: Config) -> Iterator[Note]:
    events = host.events
    for name, hook in config.hooks_of(host.id).items():
        if not events or hook.event not in events.names:
            yield Note(host.id, "hooks", f"not delivered: the host has no {hook.event} event", names=(name,))
    if events and events.layout == "user":
        yield Note(host.id, "hooks", f"it takes hooks only in {events.path}; its plugin puts them there")


def _wiring(context: Context, host_id: str, events: Events, served: list[str]) -> Iterator[Planned]:
    """One host's entries, for those of it and its borrowers that are `served`."""
    is_personal = level.is_personal(context.tree)
    watched = Subscriptions({}) if is_personal else subscriptions.for_gate(events)
    for name in served:
        watched = subscriptions.for_config(name, events, context.config, watched)
    if not watched.tools:
        return
    if events.replaced_by and _is_usable(context.tree, events.replaced_by):
        events = replace(events, path=events.replaced_by)
    forms = partial(launcher.personal_commands if is_personal else launcher.commands, host_id, events)
    parts = {"scripts": _scripts, "shim": _shim}.get(events.layout, settings)(events, watched, forms)
    yield from _past_overrides(context.tree, events, parts)
    for name in served:
        yield Delivery(name, "hooks", "")
        if events.manual_step:
            yield Note(name, "hooks", events.manual_step, is_step=True)


def _is_usable(tree: Tree, path: str) -> bool:
    return bool(tree.read(path)) and (level.is_personal(tree) or tree.is_shared(path))


def _past_overrides(tree: Tree, events: Events, parts: Iterable[Planned]) -> Iterator[Planned]:
    """Ours go where the user has hooks for that event, so that neither hides the other."""
    path = next(filter(tree.read, events.override_files), "")
    taken = structured.read(tree.data(path), path) if path and _is_usable(tree, path) else {}
    for part in parts:
        if isinstance(part, Item) and part.key[-1] in taken:
            yield Item(part.key[-1:], part.value, path=path)
        else:
            yield part


def settings(events: Events, watched: Subscriptions, forms: Forms) -> Iterator[Target]:
    for key, default in events.defaults.items():
        yield Key((key,), default, is_default=True, path=events.path)
    for kind, name in ((kind, name) for kind, name in events.names.items() if kind in watched.tools):
        entry = fill(events.entry, forms(kind) | {"event": kind})
        tools = "|".join(watched.tools[kind])
        matcher = {events.matcher_key: events.matcher_prefix + tools} if tools else {}
        if events.layout == "list":
            yield Item(("hooks",), {events.event_key: name, **matcher, **entry}, path=events.path)
        elif events.layout == "actions" and kind.endswith("-tool"):
            actions = (tool for tool in watched.tools[kind] or events.tools if tool.startswith(name))
            yield from (Item(("hooks", action), entry, path=events.path) for action in actions)
        else:
            body = {"hooks": [entry]} if events.layout == "groups" else entry
            yield Item(("hooks", name), {**matcher, **body}, path=events.path)


def _scripts(events: Events, watched: Subscriptions, forms: Forms) -> Iterator[Target]:
    for kind, name in ((kind, name) for kind, name in events.names.items() if kind in watched.tools):
        # The closing comment takes the CR of a CRLF checkout.
        text = f"{forms(kind)['sh']} # Written by `everyagent sync`.\n"
        yield File(text.encode(), path=events.path.replace("{name}", name))


def _shim(events: Events, watched: Subscriptions, forms: Forms) -> Iterator[Target]:
    yield File(launcher.shim(events, watched, forms(launcher.ANY_EVENT)).encode(), path=events.path)
