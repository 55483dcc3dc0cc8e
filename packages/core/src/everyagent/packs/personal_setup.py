"""What a person's packs put into their own setup: the list in the config, and commands and subagents."""

from everyagent import project
from everyagent.config.packs import ListedPack
from everyagent.formats.structured import Table
from everyagent.packs import vendored
from everyagent.packs.contents import Contents
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.sync import edit_config
from everyagent.sync.levels import read_config
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob


def open_tree() -> Tree:
    return Tree(Home(project.user_root()))


def listed() -> dict[str, ListedPack]:
    return read_config(open_tree()).packs


def stage(tree: Tree, before: dict[str, Pack], after: dict[str, Pack], force: bool) -> dict[str, bytes]:
    """Stages the change from one set of packs to another. Returns the files for the state folder."""
    _stage_list(tree, before, after)
    pinned = {name: pack.hash for name, pack in vendored.installed(tree).items()}
    changes: dict[str, Contents | None] = dict.fromkeys(pinned)
    for name, pack in after.items():
        prompts = {path: Blob(text.encode()) for path, text in pack.prompts.items()}
        contents = Contents(pack.origin, pack.commit, {}, prompts, [])
        if pinned.get(name) == vendored.content_hash(contents):
            del changes[name]
        elif prompts:
            changes[name] = contents
    if not changes:
        return {}
    outcome = vendored.stage(tree, changes, force)
    if outcome.edits:
        path = outcome.edits[0].entry.path
        raise UserError(
            f"{path} was edited by hand. Run `everyagent sync --global` first. Nothing was changed."
        )
    return outcome.state_files


def _stage_list(tree: Tree, before: dict[str, Pack], after: dict[str, Pack]) -> None:
    """A pack that is listed and was never installed on this machine stays in the list."""
    old = read_config(tree).packs
    new = {name: entry for name, entry in old.items() if name not in before or name in after}
    new |= {name: _entry(pack) for name, pack in after.items() if name not in old or pack != before.get(name)}
    if new == old:
        return

    def with_packs(table: Table) -> Table:
        others = {key: value for key, value in table.items() if key != "packs"}
        packs = {name: edit_config.as_table(entry) for name, entry in new.items()}
        return table | {"packs": packs} if packs else others

    edit_config.edit(tree, with_packs)
    if tree.data(project.CONFIG).strip() == edit_config.TEMPLATE.strip() and not tree.read(project.LOCK):
        tree.stage(project.CONFIG, None)


def _entry(pack: Pack) -> ListedPack:
    origin = pack.origin
    return ListedPack(origin.source, origin.ref, origin.subfolder, origin.picked, pack.commit)
