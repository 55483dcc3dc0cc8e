"""Which hosts the user means, where no flag says."""

import os
from collections.abc import Mapping

from everyagent.hosts.catalog import Catalog
from everyagent.support.errors import UserError

VARIABLE = "EVERYAGENT_HOST"


def from_environment(environment: Mapping[str, str], catalog: Catalog) -> list[str]:
    if named := environment.get(VARIABLE, "").strip():
        return catalog.ids_in([named])
    signals = {
        host.id: (host, found)
        for host in catalog.every()
        if (found := [signal for signal in host.variables if _is_set(signal, environment)])
    }
    explained = {signal for host, _ in signals.values() for signal in host.also_sets}
    callers = {host_id: found for host_id, (_, found) in signals.items() if not explained.issuperset(found)}
    if len(callers) > 1:
        evidence = ", ".join(f"{host_id} ({found[0]})" for host_id, found in callers.items())
        raise UserError(f"The environment points to several hosts: {evidence}. Choose with --host.")
    return list(callers)


def in_repository(root: str, catalog: Catalog) -> list[str]:
    return [
        host.id for host in catalog.every() if any(os.path.lexists(os.path.join(root, m)) for m in host.marks)
    ]


def _is_set(signal: str, environment: Mapping[str, str]) -> bool:
    """A signal is `NAME`, or `NAME=value`."""
    name, _, value = signal.partition("=")
    return environment.get(name) == value if value else bool(environment.get(name))
