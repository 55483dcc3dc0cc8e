"""Wiring each host's events to us: by the launcher in a project, by this very program for a person."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Config
from everyagent.hook_protocol import launcher, subscriptions
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.host import Host
from everyagent.project import CONFIG
from everyagent.sync.context import Context
from everyagent.sync.notes import Note
from everyagent.sync.paths import HOOK_PREFIX
from everyagent.sync.targets import Delivery, File, Item, Key, Planned, Source, Target
from everyagent.sync.tree.staging import Tree

Forms = Callable[[str], dict[str, str]]  # for an event: our command, in the syntax of each shell


def plan_project_hooks(context: Context) -> Iterator[Planned]:
    """The hosts' entries start the committed launcher, which finds everyagent if it is installed."""
    yield from _plan(context, subscriptions.for_gate, launcher.commands)
    users = {
        host.id: host.events
        for host in context.hosts("hooks")
        if host.events and host.events.layout != "user"
    }
    owners = {owner: _events_of(context, owner) for owner in _hosts_by_owner(context)}
    if users:
        yield from _launcher(users | owners, context.config)


def plan_personal_hooks(context: Context) -> Iterator[Planned]:
    """The hosts' entries start this very program, and only for the person's own hooks and denials."""
    return _plan(context, lambda _: Subscriptions({}), launcher.personal_commands)


def _plan(
    context: Context,
    always_needed: Callable[[Events], Subscriptions],
    commands: Callable[[str, Events, str], dict[str, str]],
) -> Iterator[Planned]:
    if context.config.has("hooks"):
        for name, hook in context.config.hooks.items():
            yield Source("hooks", name, CONFIG, hook.hosts, HOOK_PREFIX + name)
    for host in context.hosts("hooks"):
        yield from _team_hooks(host, context.config)
    for owner, host_ids in _hosts_by_owner(context).items():
        events = _events_of(context, owner)
        needed = always_needed(events)
        for host_id in host_ids:
            needed = subscriptions.for_config(host_id, events, context.config, needed)
        if not needed.tools:
            continue
        if events.replaced_by and context.tree.is_shared(events.replaced_by):
            events = replace(events, path=events.replaced_by)
        entries = {"scripts": _scripts, "shim": _shim}.get(events.layout, settings)
        yield from _past_overrides(
            context.tree, events, entries(events, needed, partial(commands, owner, events))
        )
        for host_id in host_ids:
            yield Delivery(host_id, "hooks", "")
            if events.manual_step:
                yield Note("manual-step", host_id, "hooks", events.manual_step)


def _hosts_by_owner(context: Context) -> dict[str, list[str]]:
    """The selected hosts, by the host whose entries they run. That is mostly the host itself."""
    by_owner: dict[str, list[str]] = {}
    for host in context.hosts("hooks"):
        if host.events and host.events.layout != "user":
            by_owner.setdefault(host.events.uses_hooks_of or host.id, []).append(host.id)
    return by_owner


def _events_of(context: Context, host_id: str) -> Events:
    return cast(Events, context.tree.catalog.find(host_id).events)


def _launcher(events_by_host: dict[str, Events], config: Config) -> Iterator[File]:
    words: set[tuple[str, str]] = set()
    for host_id, events in events_by_host.items():
        words |= subscriptions.for_config(host_id, events, config, Subscriptions({})).trigger_words
    yield File(launcher.script(events_by_host, words).encode(), path=launcher.PATH)
    # A shell cannot run a script that git checked out with CRLF.
    yield File(b"hook.sh text eol=lf\n", path=".everyagent/.gitattributes")


def _team_hooks(host: Host, config: Config) -> Iterator[Planned]:
    events = host.events
    plugin_note = ""
    if events and events.layout == "user":
        plugin_note = f"it takes hooks only in {events.path}; its plugin puts them there"
        yield Note("needs-plugin", host.id, "hooks", plugin_note, tuple(config.hooks_of(host.id)))
    for name, hook in config.hooks_of(host.id).items():
        if not events or hook.event not in events.names:
            text = f"not delivered: the host has no {hook.event} event"
            yield Note("unsupported", host.id, "hooks", text, (name,))
        elif not plugin_note:
            yield Delivery(host.id, "hooks", name, (events.path,))


def _past_overrides(tree: Tree, events: Events, parts: Iterable[Planned]) -> Iterator[Planned]:
    """Ours go where the user has hooks for that event, so that neither hides the other."""
    path = next(filter(tree.read, events.override_files), "")
    taken = tree.table(path) if path and tree.is_shared(path) else {}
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
