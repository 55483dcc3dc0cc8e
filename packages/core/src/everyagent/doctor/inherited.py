"""Settings about the extended setups that have no effect."""

from collections.abc import Iterator

from everyagent.config import inherited
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.project import CONFIG
from everyagent.support.errors import did_you_mean
from everyagent.sync.inherited import state


def overruled_checks(setup: Setup) -> Iterator[Finding]:
    for item in inherited.overruled(setup.tree.table(CONFIG)):
        problem = f"An inherited check that blocks overrules your {item}."
        yield Finding(
            problem, f'To depart from it, add "{item}" to `skip`.', "overruled", path=CONFIG, level="note"
        )


def unknown_skips(setup: Setup) -> Iterator[Finding]:
    offered = state.offered_items(setup.tree) if setup.config.skip else []
    for item in setup.config.skip:
        if item not in offered:
            problem = f"`skip` names {item}, which no extended setup has."
            remedy = did_you_mean(item, offered) if offered else "Take it out."
            yield Finding(problem, remedy, "unknown-skip", path=CONFIG, level="note")
