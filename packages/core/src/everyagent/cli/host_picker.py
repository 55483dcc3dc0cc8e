"""Asking which hosts a project is for."""

import questionary

from everyagent.hosts import user_level
from everyagent.hosts.catalog import Catalog
from everyagent.hosts.schema.host import Host


def ask(catalog: Catalog, detected: list[str], selected: tuple[str, ...]) -> list[str] | None:
    """Returns the hosts that the user ticks, or None if they cancel.

    The hosts that the repository uses are listed first, then those that are installed on this machine.
    """

    def rank(host: Host) -> tuple[bool, bool, str]:
        return host.id not in detected, not user_level.is_installed(host), host.name.lower()

    hosts = sorted((host for host in catalog.every() if host.id not in selected), key=rank)
    if not hosts:
        return []
    question = questionary.checkbox(
        f"Which hosts, besides {', '.join(selected)}?" if selected else "Which hosts?",
        [questionary.Choice(host.name, host.id, checked=host.id in detected) for host in hosts],
        instruction="(type to search, space ticks, enter confirms)",
        validate=lambda ticked: bool(ticked or selected) or "Tick a host with space, or leave with Ctrl-C.",
        use_search_filter=True,
        use_jk_keys=False,
    )
    answer: list[str] | None = question.ask(kbi_msg="")
    return answer
