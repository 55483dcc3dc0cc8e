"""Whether the user has approved each server, in a host that asks again when a server's entry changes."""

import hashlib
from collections.abc import Iterator
from typing import Any

import msgspec

from everyagent.doctor.context import Setup, is_on_this_machine
from everyagent.doctor.finding import Finding
from everyagent.doctor.servers import entries_in
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.host import Host

_UNHASHED = ("scope", "extensionName", "description")


def missing(setup: Setup, host: Host) -> Iterator[Finding]:
    approvals = host.doctor.server_approvals
    if not (approvals and setup.in_use(host, ["mcp"]) and is_on_this_machine(host)):
        return
    given, place = setup.table(host, approvals.path).get(setup.root), host.mcp[0]
    entries = entries_in(setup.table(host, place.path), place)
    if names := [name for name, entry in entries.items() if not _covers(lookup(given, (name,)), entry)]:
        problem = f"It leaves out the servers that are not approved as they stand: {', '.join(names)}."
        yield Finding(problem, f"Run `{approvals.command} NAME` in the project's root.", features=("mcp",))


def _covers(approval: Any, entry: Table) -> bool:
    """The host hashes an entry with its variables filled in, and we read no variable's value."""
    data = msgspec.json.encode({k: v for k, v in entry.items() if k not in _UNHASHED}, order="sorted")
    is_same = b"$" in data or lookup(approval, ("hash",)) == hashlib.sha256(data).hexdigest()
    return bool(is_same and lookup(approval, ("status",)) == "approved")
