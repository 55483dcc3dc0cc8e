"""What a hook needs of the descriptor and the config.

Parsing those takes longer than a whole hook may, so each checkout keeps the result until either changes.
"""

import json
import os

from everyagent import hosts, project
from everyagent.hook_protocol.event import Facts
from everyagent.hooks import state
from everyagent.support.errors import UserError

VERSION = 1


def load(root: str, name: str, *, personal: bool = False) -> Facts:
    stamp = _stamp(root, name)
    cache = state.path(root, f"facts-{state.digest(name)}.json")
    try:
        with open(cache, "rb") as file:
            kept = json.load(file)
        if kept["stamp"] == stamp:
            return Facts(**kept["facts"])
    except (OSError, ValueError, LookupError, TypeError):
        pass
    facts = _gather(root, name, personal)
    state.save(cache, json.dumps({"stamp": stamp, "facts": vars(facts)}))
    return facts


def _stamp(root: str, name: str) -> list[object]:
    descriptor = os.path.join(hosts.__path__[0], "descriptors", f"{name}.toml")
    stamp: list[object] = [VERSION, descriptor]
    for path in filter(os.path.exists, (descriptor, __file__, os.path.join(root, project.CONFIG))):
        status = os.stat(path)
        stamp.append([status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    return stamp


def _gather(root: str, name: str, personal: bool) -> Facts:
    from typing import get_args

    from msgspec.structs import asdict

    from everyagent.config.docs import SERVER_NAME
    from everyagent.config.load import load as load_config
    from everyagent.config.schema import Config, Feature
    from everyagent.hook_protocol import scoped_rules, subscriptions
    from everyagent.hosts import catalog

    host = catalog.find(name)
    if not host.events:
        raise UserError(f"{host.name} has no hooks. Git's hooks gate its commits.")
    try:
        config = load_config(root)
    except (UserError, OSError, ValueError):
        # A broken config must not switch the guard off. The gate names the fault at the next commit.
        config = Config()
    # A plugin's launcher serves every project, so it reads here what a project's own has written into it.
    alarms = subscriptions.for_config(
        host.id, host.events, config, subscriptions.Subscriptions({})
    ).trigger_words
    state.save(state.path(root, f"asked-for-{host.id}"), "".join(f"{kind}:{word}\n" for kind, word in alarms))
    features = [feature for feature in get_args(Feature) if config.has(feature, host.id)]
    hooks, denials = config.hooks_of(host.id), config.denials(host.id)
    # A handler with nothing to do is not even imported.
    features = [feature for feature in features if feature != "permissions" and not personal]
    features += ["permissions"] * bool(denials) + ["own-hooks"] * bool(hooks)
    return Facts(
        id=host.id,
        features=features if config.has("hooks", host.id) else [],
        is_personal=personal,
        own_hooks={name: asdict(hook) for name, hook in hooks.items()},
        denials=[rule.text for rule in denials],
        servers=[*config.mcp, SERVER_NAME],
        document_folders=list(config.docs.folders),
        has_our_server=bool(host.mcp) and host.id in config.hosts and config.has("mcp", host.id),
        scopes_rules=scoped_rules.delivered_by_hook(host, config),
        borrowers_tools=[
            tool
            for other in catalog.every()
            if other.events and host.events.path in other.events.also_runs
            for tool in {*other.events.tools} - {*host.events.tools}
        ],
        borrowers={
            other.events.transcript_marker: other.id
            for other in catalog.every()
            if other.events and other.events.transcript_marker
        },
        **asdict(host.events),
    )
