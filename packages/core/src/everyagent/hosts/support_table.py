"""The support table: what each host takes from a project, and how we know."""

from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record

FEATURES = ("instructions", "rules", "skills", "commands", "agents", "mcp", "permissions", "hooks")
LEGEND = (
    "verified: a test shows it on the real program. documented: its maker says so. -: not from a project."
)


class Support(Record, frozen=True):
    id: str
    name: str
    features: dict[str, str]
    version: str  # The version of the program that the tests run.
    limits: dict[str, str]
    docs: tuple[str, ...]


def of(host: Host) -> Support:
    features = {feature: _evidence(host, feature) for feature in FEATURES}
    return Support(
        host.id, host.name, features, host.run.package.version if host.run else "", host.limits, host.docs
    )


def _evidence(host: Host, feature: str) -> str:
    if feature == "hooks":
        is_supported = bool(host.events) and "hooks" not in host.limits
    else:
        is_supported = bool(getattr(host, feature))
    if not is_supported:
        return "-"
    return "verified" if feature in host.verified else "documented"
