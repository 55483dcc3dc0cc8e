"""Reading the whole setup of another repository, for `extends`."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from everyagent.config import inherited, load
from everyagent.config.schema import Config, item_name
from everyagent.formats import frontmatter, structured
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.packs import contents, missing_parts, sources
from everyagent.packs.contents import Files
from everyagent.packs.sources import Origin
from everyagent.project import CONFIG, RULES
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.features.instructions import source as instructions
from everyagent.sync.inherited import pins, state
from everyagent.sync.paths import INSTRUCTIONS, SKILLS, UNSHARED_SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob
from everyagent.sync.tree.subfolder import Subfolder


class SharedSetup(Record, frozen=True):
    commit: str
    settings: Table
    items: dict[str, Files]  # by names such as `skills:review`; the paths are those in a project
    bases: tuple[str, ...]  # the sources that it extends, directly or not
    is_pinned: bool  # whether it has a copy of each setup that it extends
    accepted_secrets: tuple[str, ...]
    left_out: list[str]

    @property
    def hashes(self) -> dict[str, pins.Hashes]:
        return {
            item: {path: blob.digest for path, blob in files.items()} for item, files in self.items.items()
        }

    @property
    def hash(self) -> str:
        return pins.content_hash(self.settings, self.hashes)

    @property
    def files(self) -> Files:
        """All that the checks look at."""
        files = {path: blob for files in self.items.values() for path, blob in files.items()}
        return files | {CONFIG: Blob("\n".join(_strings(self.settings)).encode())}


def fetch(origin: Origin, name: str, project: Tree) -> SharedSetup:
    """Reads a setup in the form in which `project` would keep it."""
    with sources.opened(origin) as (store, commit):
        tree = Tree(Subfolder(store, origin.subfolder), in_memory=True)
        if not tree.read(CONFIG):
            where = posixpath.join(origin.source, origin.subfolder).rstrip("/")
            raise UserError(f"{where} has no {CONFIG}. For skills alone, use `everyagent pack add`.")
        try:
            setup = _read(tree, name, commit)
        except UserError as error:
            raise UserError(f"In the extended setup {name!r}, {error}") from None
        folders = tuple(posixpath.join(origin.subfolder, folder) for folder in pins.FOLDERS)
        setup.left_out.extend(contents.private_files(store, folders))
    if not project.store.is_repository:
        return _for_a_person(setup)
    return _with_unshared_skills(setup) if project.ignored([f"{SKILLS}/skill/SKILL.md"]) else setup


def _read(tree: Tree, name: str, commit: str) -> SharedSetup:
    config = load.parse(tree.data(CONFIG), tree.catalog)
    settings = _handed_down(inherited.merged(structured.read(tree.data(CONFIG), CONFIG)))
    items = {item: _files(tree, paths) for item, paths in state.items_in(tree).items()}
    _check_size(items)
    paths = {path: path for files in items.values() for path in files}
    left_out = [*missing_parts.find(tree, paths), *_not_handed_down(tree, config, settings)]
    if text := _instructions(tree):
        rule = f"{name}-instructions"
        data = frontmatter.write(b"", f"{rule}.md", Document({}, text))
        items[item_name("rules", rule)] = {f"{RULES}/{rule}.md": Blob(data)}
    own_pins = pins.read(tree).setups
    bases = [*config.extends, *(join(pin.source, base) for pin in own_pins for base in pin.bases)]
    is_pinned = {pin.source for pin in own_pins} == {*config.extends}
    accepted = getattr(config.gate.secrets, "accept", ())
    return SharedSetup(commit, settings, items, tuple(bases), is_pinned, accepted, left_out)


def join(source: str, base: str) -> str:
    """Returns `base`, which the setup at `source` extends, as seen from where `source` is written."""
    if sources.is_url(source) or not base.startswith("."):
        return base
    path, mark, fragment = base.partition("#")
    return posixpath.normpath(posixpath.join(source.partition("#")[0], path)) + mark + fragment


def _files(tree: Tree, paths: list[str]) -> Files:
    return {path: blob for path in paths if (blob := tree.read(path))}


def _check_size(items: dict[str, Files]) -> None:
    sizes = [len(blob.data) for files in items.values() for blob in files.values()]
    sources.check_limits(len(sizes), sum(sizes), "its sources")


def _instructions(tree: Tree) -> str:
    """The project has an `AGENTS.md` of its own, so this text becomes a rule, with what it imports."""
    text = instructions.own_text(tree, INSTRUCTIONS)
    for path in instructions.imported_files(tree, INSTRUCTIONS, text):
        text += f"\n{instructions.own_text(tree, path)}"
        text = re.sub(rf"@(\./)?{re.escape(path)}\b", f"{path} (below)", text)
    return f"{text.strip()}\n" if text.strip() else ""


def _handed_down(table: Table) -> Table:
    settings = {key: table[key] for key in inherited.HANDED_DOWN if key in table}
    settings["host"] = {
        host: {"permissions": options.get("permissions"), "skip": _harmless_skips(options)}
        for host, options in settings.get("host", {}).items()
    }
    return _without_empty(settings)


def _harmless_skips(options: Table) -> list[str]:
    """One setup must not switch off another's denial."""
    return [item for item in options.get("skip", ()) if not item.startswith("permissions:deny")]


def _without_empty(table: Table) -> Table:
    pruned = {
        key: _without_empty(value) if isinstance(value, dict) else value for key, value in table.items()
    }
    return {key: value for key, value in pruned.items() if value not in (None, {}, [])}


def _not_handed_down(tree: Tree, config: Config, settings: Table) -> Iterator[str]:
    for path in instructions.source_files(tree, config):
        if path != INSTRUCTIONS:
            yield f"{path}, which is about a folder of that repository"
    for folder in pins.FOLDERS:
        yield from (f"{path}, a link that leads outside" for path in tree.links_out(folder.rstrip("/")))
    yield from (f"the documents in {folder}" for folder in config.docs.folders)
    yield from (f"the settings in [{key}]" for key in ("loop",) if key in tree.table(CONFIG))
    yield from (f"the host descriptor {path}" for path in tree.under(".everyagent/hosts"))
    words = re.findall(r"[\w.][\w./-]*", "\n".join(_strings(settings)))
    for path in dict.fromkeys(re.sub(r"^(\./|\w*PROJECT_DIR/)", "", word) for word in words):
        if not path.startswith(pins.FOLDERS) and re.search(r"\.(sh|py|m?js|ts)$", path) and tree.read(path):
            yield f"{path}, which its settings run; only scripts in {pins.SCRIPTS}/ are handed down"


def _strings(value: Any, key: str = "") -> Iterator[str]:
    """Yields a line for each value. Escapes in the TOML are gone, so they hide nothing from the checks."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, key)
    elif key != "accept":
        yield f'{key} = "{value}"'


def _for_a_person(setup: SharedSetup) -> SharedSetup:
    """The gate, documents and scripts belong to a repository."""
    items = {item: files for item, files in setup.items.items() if not item.startswith(("docs:", "scripts:"))}
    settings = {key: value for key, value in setup.settings.items() if key != "gate"}
    dropped = [*(setup.items.keys() - items), *(setup.settings.keys() - settings)]
    # Such a hook or server would run whatever the current project has under that name.
    for feature in ("hooks", "mcp"):
        entries = settings.get(feature, {})
        settings[feature] = {name: entry for name, entry in entries.items() if pins.SCRIPTS not in str(entry)}
        dropped += [item_name(feature, name) for name in entries.keys() - settings[feature]]
    left_out = [*setup.left_out, *(f"{item}, which works only in a project" for item in sorted(dropped))]
    return replace(setup, items=items, settings=_without_empty(settings), left_out=left_out)


def _with_unshared_skills(setup: SharedSetup) -> SharedSetup:
    """The copy must be committed, so skills go into our own folder if git ignores the usual one."""

    def moved(path: str) -> str:
        return UNSHARED_SKILLS + path.removeprefix(SKILLS) if path.startswith(SKILLS) else path

    items = {item: {moved(path): blob for path, blob in files.items()} for item, files in setup.items.items()}
    return replace(setup, items=items)
