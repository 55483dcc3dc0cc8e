"""Where a project does not follow the setups that it extends."""

from everyagent.config import inherited, load
from everyagent.config.schema import Config
from everyagent.formats.structured import Table
from everyagent.gate import loosening
from everyagent.project import CONFIG
from everyagent.sync.inherited import pins, state
from everyagent.sync.tree.staging import Tree


def find(tree: Tree, config: Config) -> list[str]:
    """Returns a phrase for each. Those that take protection away come first."""
    if not pins.read(tree).setups:
        return []
    table, origins = tree.table(CONFIG), state.origins(tree)
    phrases = loosening.of_config(load.from_table(_without_exceptions(table), tree.catalog), config)
    for item in state.offered_items(tree):
        feature = item.partition(":")[0]
        if item.startswith(("permissions:deny", "gate:")):
            continue  # `loosening` has said so, if it matters.
        if item in config.skip or feature in config.without:
            phrases.append(f"{item} is switched off")
        elif hosts := config.hosts_that_skip(item):
            phrases.append(f"{item} is switched off for {', '.join(hosts)}")
        elif item not in origins and feature != "permissions":
            phrases.append(f"{item} is the project's own")
    return phrases


def _without_exceptions(table: Table) -> Table:
    """The config as it would be if the project took all that it inherits."""
    inherited_items = {
        item for layer in inherited.layers(table).values() for item in inherited.items_in(layer)
    }
    own_gate = {
        check: setting
        for check, setting in table.get("gate", {}).items()
        if check != "exclude" and f"gate:{check}" not in inherited_items
    }
    return {"hosts": table.get("hosts", []), "gate": own_gate, inherited.KEY: inherited.layers(table)}
