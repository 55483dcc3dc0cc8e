"""Working out which hosts the user means when there is no `--host`."""

import os
from collections.abc import Mapping

from everyagent.hosts.catalog import Catalog
from everyagent.support.errors import UserError

VARIABLE = "EVERYAGENT_HOST"


def from_environment(environment: Mapping[str, str], catalog: Catalog) -> list[str]:
    """Returns the hosts that EVERYAGENT_HOST names, or else the host whose shell we are running in."""
    if named := environment.get(VARIABLE, "").strip():
        return catalog.ids_in([named])
    variables_by_host = {}
    imitated: set[str] = set()  # Some hosts also set another host's variables, to be compatible with it.
    for host in catalog.every():
        if found := [variable for variable in host.variables if _is_set(variable, environment)]:
            variables_by_host[host.id] = found
            imitated.update(host.also_sets)
    callers = {
        host_id: found for host_id, found in variables_by_host.items() if not imitated.issuperset(found)
    }
    if len(callers) > 1:
        evidence = ", ".join(f"{host_id} ({found[0]})" for host_id, found in callers.items())
        raise UserError(f"The environment points to several hosts: {evidence}. Choose with --host.")
    return list(callers)


def in_repository(root: str, catalog: Catalog) -> list[str]:
    """Returns the hosts that have files in the repository."""
    return [
        host.id
        for host in catalog.every()
        if any(os.path.lexists(os.path.join(root, path)) for path in host.marks)
    ]


def _is_set(variable: str, environment: Mapping[str, str]) -> bool:
    """`variable` is either `NAME`, which may have any value, or `NAME=value`."""
    name, _, value = variable.partition("=")
    return environment.get(name) == value if value else bool(environment.get(name))
