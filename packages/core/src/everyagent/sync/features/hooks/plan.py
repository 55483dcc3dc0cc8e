"""Planning the entries in each host's settings that call our hooks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent import project
from everyagent.config.hooks import DEFAULT_TIMEOUT, SHORT_TIMEOUTS
from everyagent.config.schema import Config
from everyagent.hook_protocol import launcher, scripts, subscriptions
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.hooks import Events, Kind
from everyagent.hosts.schema.host import Host
from everyagent.sync.context import Context
from everyagent.sync.features import documents
from everyagent.sync.notes import Note
from everyagent.sync.paths import HOOK_PREFIX
from everyagent.sync.targets import Delivery, File, Item, Key, Planned, Source, Target
from everyagent.sync.tree.staging import Tree

# Given an event, returns our command in the syntax of each shell.
CommandsFor = Callable[[str], dict[str, str]]
_OWN_SECONDS = 5  # What our hook may need besides the time of the team's.


def plan_project_hooks(context: Context) -> Iterator[Planned]:
    """The hosts' entries start the committed launcher, which finds everyagent if it is installed."""
    prefix = project.prefix(context.tree.root)
    commands, loader = partial(launcher.commands, prefix), partial(_shim_loader, prefix)
    yield from _plan(context, partial(_for_features_in_use, context), commands, loader)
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
    return _plan(context, lambda *_: Subscriptions({}), launcher.personal_commands, _personal_shim)


def _for_features_in_use(context: Context, events: Events, host_ids: list[str]) -> Subscriptions:
    features = {name for host_id in host_ids for name in subscriptions.features_of(host_id, context.config)}
    # The documents' handlers also deliver the rules that apply to some paths.
    if not documents.has_started(context) and not context.tree.under(project.RULES):
        features.discard("docs")
    return subscriptions.for_features(events, features)


def _plan(
    context: Context,
    always_needed: Callable[[Events, list[str]], Subscriptions],
    commands: Callable[[str, Events, str], dict[str, str]],
    shim: Callable[[str, Events, Subscriptions], str],
) -> Iterator[Planned]:
    yield from _team_hooks(context)
    for owner, host_ids in _hosts_by_owner(context).items():
        events = _events_of(context, owner)
        needed = always_needed(events, host_ids)
        for host_id in host_ids:
            needed = subscriptions.for_config(host_id, events, context.config, needed)
        if not needed.tools:
            continue
        if events.replaced_by and context.tree.is_shared(events.replaced_by):
            events = replace(events, path=events.replaced_by)
        commands_for = partial(commands, owner, events)
        if events.layout == "shim":
            yield File(shim(owner, events, needed).encode(), path=events.path)
        elif events.layout == "scripts":
            yield from _script_files(events, needed, commands_for)
        else:
            yield from _moved_to_override_file(context.tree, events, settings(events, needed, commands_for))
        for host_id in host_ids:
            yield Delivery(host_id, "hooks", "")
            if events.manual_step:
                yield Note("manual-step", host_id, "hooks", events.manual_step)


def _team_hooks(context: Context) -> Iterator[Planned]:
    if context.config.has("hooks"):
        for name, hook in context.config.hooks.items():
            yield Source("hooks", name, project.CONFIG, hook.hosts, HOOK_PREFIX + name)
    for host in context.hosts("hooks"):
        yield from _report_team_hooks(host, context.config)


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
    yield File(scripts.project_launcher(events_by_host, config).encode(), path=launcher.PATH)


def _report_team_hooks(host: Host, config: Config) -> Iterator[Planned]:
    """Says for each of the team's own hooks whether the host can run it."""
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
        if events and 0 < events.longest_timeout < hook.timeout:
            text = f"the host stops it after {events.longest_timeout} seconds"
            yield Note("changed", host.id, "hooks", text, (name,))


def _moved_to_override_file(tree: Tree, events: Events, targets: Iterable[Target]) -> Iterator[Target]:
    """An override file hides all other hooks for the events that it has, so ours must go in it too."""
    path = next((path for path in events.override_files if tree.read(path)), "")
    overridden_events = tree.table(path) if path and tree.is_shared(path) else {}
    for target in targets:
        if isinstance(target, Item) and target.key[-1] in overridden_events:
            yield Item(target.key[-1:], target.value, path=path)
        else:
            yield target


def settings(events: Events, needed: Subscriptions, commands_for: CommandsFor) -> Iterator[Target]:
    """Yields our hooks for a host that declares them in a settings file."""
    for key, default in events.defaults.items():
        yield Key((key,), default, is_default=True, path=events.path)
    for event, host_event in events.names.items():
        if event not in needed.tools:
            continue
        entry = fill(events.entry, commands_for(event) | {"event": event}) | _longer_timeout(
            events, event, needed
        )
        tools = "|".join(needed.tools[event])
        matcher = {events.matcher_key: events.matcher_prefix + tools} if tools else {}
        if events.layout == "list":
            yield Item(("hooks",), {events.event_key: host_event, **matcher, **entry}, path=events.path)
        elif events.layout == "actions" and event.endswith("-tool"):
            for tool in needed.tools[event] or events.tools:
                if tool.startswith(host_event):
                    yield Item(("hooks", tool), entry, path=events.path)
        else:
            body = {"hooks": [entry]} if events.layout == "groups" else entry
            yield Item(("hooks", host_event), {**matcher, **body}, path=events.path)
        if event in events.mcp_events and not tools:
            yield Item(("hooks", events.mcp_events[event]), entry, path=events.path)


def _longer_timeout(events: Events, event: Kind, needed: Subscriptions) -> dict[str, int]:
    """Our entry must outlast the team's hooks. It stays as it is if it can, since Codex's trust covers it."""
    seconds, usual = needed.timeouts.get(event, 0), events.entry.get(events.timeout_key)
    limit = (
        usual / events.timeout_scale if isinstance(usual, int) else SHORT_TIMEOUTS.get(event, DEFAULT_TIMEOUT)
    )
    # At the end of a session, the usual limit leaves us no time to start.
    if not events.timeout_key or not seconds or (seconds <= limit and limit > _OWN_SECONDS):
        return {}
    wanted = int(seconds) + _OWN_SECONDS
    return {events.timeout_key: min(wanted, events.longest_timeout or wanted) * events.timeout_scale}


def _script_files(events: Events, needed: Subscriptions, commands_for: CommandsFor) -> Iterator[Target]:
    for event, host_event in events.names.items():
        if event in needed.tools:
            # If git checks the file out with CRLF, the CR becomes a harmless part of the comment.
            script = f"{commands_for(event)['sh']} # Written by `everyagent sync`.\n"
            yield File(script.encode(), path=events.path.replace("{name}", host_event))


def _shim_loader(prefix: str, host_id: str, events: Events, _needed: Subscriptions) -> str:
    """The program works out the subscriptions when the host loads the shim."""
    return scripts.shim_loader(prefix, host_id, events)


def _personal_shim(host_id: str, events: Events, needed: Subscriptions) -> str:
    return scripts.shim(events, needed, launcher.personal_commands(host_id, events, launcher.ANY_EVENT))
