"""All that a host waits for the user to approve in a project."""

from collections.abc import Iterator

from everyagent.doctor import folder_trust, hook_trust, server_trust
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, for_host
from everyagent.hosts.schema.host import Host


def missing(setup: Setup, host: Host) -> Iterator[Finding]:
    """A file that one check cannot read does not end the others."""
    for find in (folder_trust.missing, hook_trust.of_project, server_trust.missing):
        yield from for_host(find, setup, host)
