"""What everyagent has installed in the user's home: the personal setup, plugins and skill packs."""

import os
from collections.abc import Iterator

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.doctor.drift import remedy_for
from everyagent.doctor.finding import Finding, Level
from everyagent.packs import activation
from everyagent.plugins import locations, status
from everyagent.sync import drift, engine
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


def personal_drift(_setup: Setup) -> Iterator[Finding]:
    root = project.user_root()
    if not os.path.isdir(root):
        return
    tree = Tree(Home(root))
    if not read_lockfiles(tree).stored:
        return
    outcome = engine.stage(tree, checking=True)
    for item in drift.of(outcome):
        remedy = remedy_for(item, outcome, "everyagent sync --global")
        yield Finding(f"{item.path} is {item.problem}.", remedy, "personal-drift", path=item.path)


def stale_plugins(_setup: Setup) -> Iterator[Finding]:
    for plugin in map(status.of, locations.every()):
        if plugin.problem:
            # An older plugin still works, and switching one off is the user's choice.
            level: Level = "note" if plugin.state in ("older", "off") else "problem"
            problem = f"The plugin needs attention: {plugin.problem}."
            yield Finding(problem, f"Run `{plugin.remedy}`.", "plugin-stale", plugin.host, level=level)


def damaged_packs(_setup: Setup) -> Iterator[Finding]:
    damage = activation.verify()
    changed_in_store = activation.changed_in_store() if damage else []
    for found in damage:
        path = found.path or ""
        problem = f"{path}: {found.problem}."
        if path in changed_in_store:  # A repair copies from the store, so it would not help.
            remedy = "Copy out any edit that you want to keep, and run `everyagent pack update`."
            yield Finding(problem, remedy, "pack-store-damaged", path=path)
        else:
            remedy = "Run `everyagent doctor --fix`, which keeps a backup and restores it."
            yield Finding(problem, remedy, "pack-damaged", path=path, fixable=True)


def repair_packs(_setup: Setup, _findings: list[Finding]) -> Iterator[str]:
    for repaired in activation.repair():
        yield f"Repaired {repaired.path}."
