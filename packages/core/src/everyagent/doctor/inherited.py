"""Settings of the project's that an extended setup overrules."""

from collections.abc import Iterator

from everyagent.config import inherited
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.project import CONFIG


def overruled_checks(setup: Setup) -> Iterator[Finding]:
    for item in inherited.overruled(setup.tree.table(CONFIG)):
        problem = f"An inherited check that blocks overrules your {item}."
        yield Finding(
            problem, f'To depart from it, add "{item}" to `skip`.', "overruled", path=CONFIG, level="note"
        )
