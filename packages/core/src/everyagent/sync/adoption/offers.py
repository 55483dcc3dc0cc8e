"""What the user has added to one host's folder since `init`."""

from collections.abc import Iterator

from everyagent.config.schema import Config
from everyagent.sync import level
from everyagent.sync.features.prompts import adopt as prompts_adopt
from everyagent.sync.features.skills import adopt as skills_adopt
from everyagent.sync.lockfile import Entry
from everyagent.sync.paths import DOCUMENTS
from everyagent.sync.targets import Note
from everyagent.sync.tree.staging import Tree


def notes(tree: Tree, config: Config, entries: list[Entry]) -> Iterator[Note]:
    command = "everyagent init --global" if level.is_personal(tree) else "everyagent init"
    offer = f"only some hosts get this; `{command}` adopts it for all"
    hosts, owned = [level.host(tree, host_id) for host_id in config.hosts], {entry.path for entry in entries}
    for _, folder, _ in skills_adopt.candidates(tree, hosts, owned) if config.has("skills") else ():
        yield Note("", "skills", offer, names=(folder,))
    for feature in filter(config.has, DOCUMENTS):
        for original in prompts_adopt.candidates(tree, hosts, feature, owned):
            yield Note("", feature, offer, names=(original.path,))
