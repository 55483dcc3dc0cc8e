"""Collecting what a hook needs from the host's descriptor and from the config.

Parsing those files takes longer than a whole hook should, so the result is cached until one of them changes.
"""

import os

from everyagent import hosts, project
from everyagent.hook_protocol.event import HostSettings
from everyagent.hooks import state
from everyagent.support import files
from everyagent.support.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.config.schema import Config
    from everyagent.hosts.catalog import Catalog
    from everyagent.hosts.schema.host import Host


def load(root: str, host_id: str, *, personal: bool = False) -> HostSettings:
    descriptor = os.path.join(hosts.__path__[0], "descriptors", f"{host_id}.toml")
    # This module's own file is part of the key, so that an upgrade of everyagent empties the cache.
    key = [descriptor, files.stamp([descriptor, __file__, os.path.join(root, project.CONFIG)], strict=True)]
    name = f"settings-{state.digest(host_id)}.json"
    return HostSettings(
        **state.store(root).cached(name, key, lambda: vars(_collect(root, host_id, personal)))
    )


def _collect(root: str, host_id: str, personal: bool) -> HostSettings:
    from msgspec.structs import asdict

    from everyagent.config.docs import SERVER_NAME
    from everyagent.hook_protocol import scoped_rules
    from everyagent.hosts import catalog

    host = catalog.find(host_id)
    if not host.events:
        raise UserError(f"{host.name} has no hooks. Git's hooks gate its commits.")
    config, known = config_or_default(root)
    all_events = {other.id: other.events for other in catalog.every() if other.events}
    runners = {name: events for name, events in all_events.items() if host.events.path in events.also_runs}
    not_selected = {
        events.payload_key: name
        for name, events in runners.items()
        if events.payload_key and not personal and name not in config.hosts
    }
    other_runners = runners.values()
    denials = config.denials(host.id)
    denied_servers = [rule.pattern.partition("/")[0] for rule in denials if rule.kind == "mcp"]
    features, replaced = _active_features(config, host.id, personal), _replaced_user_text(host)
    if replaced and "hooks" in features:
        features.append("replaced-user-text")
    return HostSettings(
        id=host.id,
        **asdict(host.events),
        other_hosts_tools=[
            tool for events in other_runners for tool in set(events.tools) - set(host.events.tools)
        ],
        other_hosts_payload_keys=[events.payload_key for events in other_runners if events.payload_key],
        hosts_by_payload_key=not_selected,
        hosts_by_transcript_marker={
            events.transcript_marker: name for name, events in all_events.items() if events.transcript_marker
        },
        replaced_user_text=replaced,
        is_personal=personal,
        features=features,
        team_hooks={
            name: asdict(hook) | {"timeout": hook.seconds} for name, hook in config.hooks_of(host.id).items()
        },
        denials=[rule.text for rule in denials],
        servers=[*config.mcp, SERVER_NAME, *(name for name in denied_servers if "*" not in name)],
        document_folders=list(config.docs.folders),
        waits_for_first_document=config.docs.waits_for_first,
        has_our_server=bool(host.mcp) and host.id in config.hosts and config.has("mcp", host.id),
        gets_rules_by_hook=scoped_rules.delivered_by_hook(host, config, known),
    )


def _replaced_user_text(host: Host) -> list[dict[str, str]]:
    if not host.user:
        return []
    folder = {"folder": host.user.folder, "variable": host.user.variable}
    return [
        {"path": one.path, "own": one.user_path, "key": "".join(one.key), **folder}
        for one in host.doctor.replaced_user_settings
    ]


def config_or_default(root: str) -> tuple[Config, Catalog]:
    """A broken config must not switch the protection off. The gate reports it at the next commit."""
    from everyagent.config.load import load as load_config
    from everyagent.config.schema import Config
    from everyagent.hosts import catalog

    try:
        return load_config(root), catalog.for_project(root)
    except UserError, OSError, ValueError:
        return Config(), catalog.BUILT_IN


def _active_features(config: Config, host_id: str, personal: bool) -> list[str]:
    """Returns the features whose handlers have something to do. The others are not even imported."""
    from typing import get_args

    from everyagent.config.schema import Feature

    if not config.has("hooks", host_id):
        return []
    features = []
    if not personal:
        features = [name for name in get_args(Feature) if name != "permissions" and config.has(name, host_id)]
    if config.denials(host_id):
        features.append("permissions")
    if config.hooks_of(host_id):
        features.append("team-hooks")
    return features
