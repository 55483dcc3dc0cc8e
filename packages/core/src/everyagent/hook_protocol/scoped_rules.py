"""Deciding whether our hook gives a host the rules that apply only to some paths.

`sync` and the hook both ask here. If they disagreed, a rule would arrive twice or not at all.
"""

from everyagent.config.schema import Config
from everyagent.hosts.catalog import Catalog
from everyagent.hosts.schema.host import Host


def delivered_by_hook(host: Host, config: Config, catalog: Catalog) -> bool:
    """True if the host gets such rules in no other way, and its project hooks are known to run."""
    events = host.events
    return bool(
        events
        and "hooks" in host.verified
        and ("pre-tool" in events.context_events or "post-tool" in events.context_events)
        and host.rules
        and host.id in config.hosts
        and config.has("docs", host.id)
        and config.has("hooks", host.id)
        and config.has("rules", host.id)
        and not _scopes_natively(host, config, catalog)
    )


def _scopes_natively(host: Host, config: Config, catalog: Catalog) -> bool:
    """Whether the host reads rules with globs from a folder that we write, for it or for another host."""
    folders = {place.path for place in host.rules if place.globs_key}
    if not folders:
        return False
    selected = [catalog.find(name) for name in config.hosts if config.has("rules", name)]
    # We write a host's rules to the first of its places.
    return any(other.rules and other.rules[0].path in folders for other in selected)
