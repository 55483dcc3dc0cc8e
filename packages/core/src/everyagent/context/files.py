"""Reading the files in a host's places as the host does: also those that git ignores, and broken ones."""

from contextlib import suppress
from functools import cache

from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import Place
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.features.instructions.source import as_text
from everyagent.sync.paths import SKILL_FILE
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Files(Record, frozen=True):
    tree: Tree
    # If false, only the team's files count, so that every clone gets the same result.
    with_personal: bool = False

    def exists(self, path: str) -> bool:
        return self.tree.is_file(path) and (self.with_personal or ".local." not in path)

    def text(self, path: str) -> str:
        return as_text(self.tree.data(path))

    def full_path(self, path: str) -> str:
        """A budget must not depend on where the clone is, so it takes a typical place."""
        store = self.tree.store
        return (
            store.locate(path)
            if self.with_personal and isinstance(store, Disk)
            else f"/home/user/src/project/{path}"
        )

    def in_place(self, place: Place) -> dict[str, str]:
        """Maps each file of the place to its name. For a skill, that is only its `SKILL.md`."""
        folder, has_name, ending = place.path.partition("/{name}")
        if not has_name:
            return {place.path: ""} if self.exists(place.path) else {}
        paths = set(self.tree.under(folder))
        real = self.tree.real(folder)
        if self.with_personal and real and self.tree.store.kind(real) == "folder":
            found = [folder + path.removeprefix(real) for path in self.tree.store.walk(real)]
            paths.update(found, (f"{link}/{SKILL_FILE}" for link in found))
        ending = ending or f"/{SKILL_FILE}"
        return {
            path: path[len(folder) + 1 : -len(ending)]
            for path in sorted(paths)
            if path.endswith(ending) and self.exists(path)
        }

    def document(self, path: str) -> Document:
        if path.endswith(".toml"):
            return Document(self.tree.table(path), "")
        return _parsed(self.tree.data(path))


@cache  # Several hosts read the same file, or copies of it.
def _parsed(data: bytes) -> Document:
    with suppress(UserError):
        return frontmatter.read(data, "")
    return Document({}, as_text(data))
