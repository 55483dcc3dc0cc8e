"""What a host waits for the user to approve in a project. We never approve it for them."""

import hashlib
from collections.abc import Iterator
from typing import Any

import msgspec

from everyagent.doctor import folder_trust, hook_trust
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, for_host
from everyagent.doctor.server_entries import entries_in
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.host import Host

_KEYS_NOT_HASHED = ("scope", "extensionName", "description")


def missing(setup: Setup, host: Host) -> Iterator[Finding]:
    """Runs the checks one by one, so that a file which one of them cannot read does not stop the others."""
    if setup.runs_here(host):
        for check in (folder_trust.missing, hook_trust.in_project, _unapproved_servers):
            yield from for_host(check, setup, host)


def _unapproved_servers(setup: Setup, host: Host) -> Iterator[Finding]:
    """For a host that asks about each server, and asks again whenever the server's entry changes."""
    spec = host.doctor.server_approvals
    if not spec or not setup.delivered(host, "mcp"):
        return
    approvals = setup.table(host, spec.path).get(setup.root)
    place = host.mcp[0]
    entries = entries_in(setup.table(host, place.path), place)
    names = [name for name, entry in entries.items() if not _is_approved(entry, lookup(approvals, (name,)))]
    if names:
        yield Finding(
            f"It leaves out the servers that are not approved as they stand: {', '.join(names)}.",
            f"Run `{spec.command} NAME` in the project's root.",
            "server-unapproved",
            features=("mcp",),
        )


def _is_approved(entry: Table, approval: Any) -> bool:
    if lookup(approval, ("status",)) != "approved":
        return False
    hashed = {key: value for key, value in entry.items() if key not in _KEYS_NOT_HASHED}
    data = msgspec.json.encode(hashed, order="sorted")
    if b"$" in data:
        return True  # The host hashes the variables' values, which we never read, so we cannot compare.
    return bool(lookup(approval, ("hash",)) == hashlib.sha256(data).hexdigest())
