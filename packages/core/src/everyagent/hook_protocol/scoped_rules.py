"""Which hosts get a path-scoped rule from our hook. The plan and the hook must agree, or it arrives twice."""

from everyagent.config.schema import Config
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host


def delivered_by_hook(host: Host, config: Config) -> bool:
    """Those that get no scoped rules otherwise, and whose hooks from a project are known to run."""
    events = host.events
    return bool(
        events
        and "hooks" in host.verified
        and {"pre-tool", "post-tool"} & {*events.context_events}
        and host.rules
        and host.id in config.hosts
        and config.has("docs", host.id)
        and config.has("hooks", host.id)
        and config.has("rules", host.id)
        and not _scopes_natively(host, config)
    )


def _scopes_natively(host: Host, config: Config) -> bool:
    """In its own folder, or in that of another selected host."""
    scoping = {place.path for place in host.rules if place.globs_key}
    writers = (catalog.find(name) for name in config.hosts if scoping and config.has("rules", name))
    return any(place.path in scoping for writer in writers for place in writer.rules[:1])
