"""What was added by hand in one host's place, so that a selected host goes without it."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.doctor.context import Case
from everyagent.doctor.finding import Finding
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.sync.adoption import offers
from everyagent.sync.features.hooks import adopt as hooks_adopt
from everyagent.sync.features.mcp import adopt as mcp_adopt
from everyagent.sync.lockfile import Entry
from everyagent.sync.paths import declared, feature_of


def adoptable(case: Case) -> Iterator[Finding]:
    try:
        originals = _originals(case, catalog.every())
    except UserError:  # a file of a host that is not selected may be broken
        originals = _originals(case, case.hosts)
    for host in case.hosts:
        if names := [
            name for (feature, name), paths in originals.items() if _misses(case, host, feature, paths)
        ]:
            problem = f"It does not get {', '.join(names)}."
            yield Finding(problem, "`everyagent init` adopts that for every host.", host.id, level="note")


def _originals(case: Case, hosts: list[Host]) -> dict[tuple[Feature, str], list[str]]:
    """By its feature and a name for the user, the paths of each thing that `init` would adopt."""
    config, entries = replace(case.config, hosts=tuple(host.id for host in hosts)), case.outcome.entries
    notes = offers.notes(case.tree, config, entries)
    found = {(cast(Feature, note.feature), path): [path] for note in notes for path in note.names}
    results = [*hooks_adopt.adopt(case.tree, hosts, config)] if config.has("hooks") else []
    if config.has("mcp"):
        results += mcp_adopt.adopt(case.tree, hosts, config.mcp, {entry.slot for entry in entries})
    for entry in (r for r in results if isinstance(r, Entry) and r.source not in declared(config)):
        found.setdefault((feature_of(entry.source), f"`{entry.source}`"), []).append(entry.path)
    return found


def _misses(case: Case, host: Host, feature: Feature, paths: list[str]) -> bool:
    """Only where adopting would help."""
    if feature == "hooks":
        places = [host.events.path, *host.events.also_runs] if host.events else []
    else:
        places = [place.path.partition("{name}")[0] for place in host.places(feature)]
    instead = host.instructions.hidden_by if host.instructions else ()  # it reads these in place of AGENTS.md
    is_read = any(path.startswith(tuple(places)) or path in instead for path in paths)
    return bool(places) and case.config.has(feature, host.id) and not is_read
