"""Installed plugins that no longer do their work."""

from collections.abc import Iterator

from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.plugins import locations, status


def stale(_setup: Setup) -> Iterator[Finding]:
    for found in (found for found in map(status.of, locations.every()) if found.problem):
        problem, remedy = f"The plugin needs attention: {found.problem}.", f"Run `{found.remedy}`."
        yield Finding(problem, remedy, found.host, level="note" if found.state == "off" else "problem")
