"""A document, and the ways to refer to one."""

from everyagent.project import DOCS
from everyagent.support.light_record import LightRecord

TYPES = ("decision", "spec", "guide", "note")
STATUSES = ("accepted", "open", "draft", "superseded", "rejected", "deprecated")
# A proposal replaces nothing yet. A replaced document stays replaced when its successor is retired too.
SUPERSEDING_STATUSES = ("accepted", "superseded", "deprecated")
RELATIONS = ("supersedes", "depends-on", "related")
# The type of a rule from `.everyagent/rules`. Rules are indexed because the same hook gives them to an agent.
RULE = "rule"


class Document(LightRecord):
    path: str
    revision: str  # a hash of the file
    type: str = "note"
    status: str = "draft"  # as the file states it; see `effective_status`
    title: str = ""
    paths: tuple[str, ...] | list[str] = ()  # patterns of the files that it constrains
    relations: dict[str, list[str]] = {}  # references to other documents, by relation
    # What its status says of others; see `adr.links`. They are not checked, as they may lead anywhere.
    status_links: tuple[tuple[str, str], ...] | list[tuple[str, str]] = ()
    body: str = ""
    errors: tuple[str, ...] | list[str] = ()  # in its front matter
    hosts: tuple[str, ...] | list[str] = ()  # the hosts that a rule is for; empty means all
    superseded_by: str = ""  # the path of its successor; only the index fills this in

    @property
    def id(self) -> str:
        return id_of(self.path)

    @property
    def effective_status(self) -> str:
        """Its status, or "superseded" if another document replaces it."""
        return "superseded" if self.superseded_by else self.status

    @property
    def is_in_force(self) -> bool:
        return self.effective_status == "accepted"

    def references(self) -> list[tuple[str, str]]:
        """Returns its relations as pairs, such as `("supersedes", "use-sqlite")`."""
        return [(kind, reference) for kind, listed in self.relations.items() for reference in listed]


def id_of(path: str) -> str:
    return path.removeprefix(f"{DOCS}/").rpartition(".")[0]


def base_name(reference: str) -> str:
    """Returns the file name, in lower case and without `.md`, of an id, a file name or a path."""
    return _path_suffix(reference).rpartition("/")[2]


def resolve(reference: str, paths: list[str]) -> list[str]:
    """Returns those of `paths` that `reference` may mean. An exact id or path wins over a partial one."""
    wanted = _path_suffix(reference)
    exact = [path for path in paths if wanted in (_path_suffix(path), _path_suffix(f"{id_of(path)}.md"))]
    return exact or [path for path in paths if _path_suffix(path).endswith(wanted)]


def with_parents(path: str) -> list[str]:
    """Returns `a/b`, `a` and the empty string for `a/b`: the anchors of the patterns that may match it."""
    paths = [path]
    while path:
        path = path.rpartition("/")[0]
        paths.append(path)
    return paths


def _path_suffix(reference: str) -> str:
    """Normalises a reference for comparing with the end of a path: `../ADR/One.md` gives `/adr/one`."""
    parts = reference.strip().casefold().replace("\\", "/").removesuffix(".md").split("/")
    return "/" + "/".join(part for part in parts if part not in ("", ".", ".."))
