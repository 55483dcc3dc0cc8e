"""Looking up a source by the name that the lockfile has for it."""

from functools import lru_cache

from everyagent.config.load import parse
from everyagent.hosts.catalog import Catalog
from everyagent.project import CONFIG, RULES
from everyagent.support.errors import UserError
from everyagent.sync.paths import PERMISSION_PREFIX, config_sources, is_config_source
from everyagent.sync.tree.staging import Tree

# The names for all rules and for all permissions, in a file that gathers them.
GATHERED = (RULES, PERMISSION_PREFIX)


def source_exists(tree: Tree, source: str) -> bool:
    """If the config cannot be read, all that it may declare counts as being there."""
    if source in GATHERED:
        return True
    if not is_config_source(source):
        return tree.is_file(source) or tree.is_folder(source)
    declared = _declared(tree.data(CONFIG), tree.catalog)
    return declared is None or source in declared


def file_of(source: str) -> str:
    """Returns the file or folder that holds a source."""
    return CONFIG if is_config_source(source) else source


@lru_cache(maxsize=4)
def _declared(config: bytes, catalog: Catalog) -> set[str] | None:
    try:
        return config_sources(parse(config, catalog))
    except UserError:
        return None
