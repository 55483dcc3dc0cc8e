"""Adopting rules, commands and subagents."""

from collections.abc import Iterable, Iterator
from typing import cast

from everyagent.config.schema import Feature
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import CommandPlace, DocumentPlace
from everyagent.support.record import Record
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Result
from everyagent.sync.features.prompts import source as sources
from everyagent.sync.features.prompts import translate as prompts_translate
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile import digest
from everyagent.sync.model import Text
from everyagent.sync.paths import DOCUMENTS, INSTRUCTIONS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

# Two versions agree only if these are the same in both; any other key may be missing from one.
_BINDING = ("paths", "on-demand", "tools", "disallowedTools")


class Original(Record, frozen=True):
    path: str
    name: str
    host_id: str
    place: DocumentPlace


def candidates(tree: Tree, hosts: Iterable[Host], feature: Feature, owned: set[str]) -> Iterator[Original]:
    seen = set(owned)
    # Longer endings first: `x.agent.md` is not the subagent "x.agent".
    for host, spot in sorted(
        results.places(hosts, feature), key=lambda pair: -len(pair[1].path.partition("}")[2])
    ):
        place = cast(DocumentPlace, spot)
        folder, templated, _ = place.path.partition("/{name}")
        is_skill = isinstance(place, CommandPlace) and place.is_skill
        for path in () if is_skill else tree.under(folder) if templated else [place.path]:
            name = prompts_translate.name_in(place, path)
            if (
                name
                and prompts_translate.path_in(place, name) == path
                and results.is_original(tree, path, seen)
            ):
                seen.add(path)
                if not _is_bridge(tree, path):
                    yield Original(path, name, host.id, place)


def adopt(tree: Tree, hosts: Iterable[Host], feature: Feature, owned: set[str]) -> Iterator[Result]:
    existing = {_key(text.name): text for text in sources.read_all(tree, feature)}
    by_name: dict[str, list[tuple[Original, Document, Text]]] = {}
    for original in candidates(tree, hosts, feature, owned):
        try:
            document, text = _translated(tree, feature, original)
            by_name.setdefault(_key(original.name), []).append((original, document, text))
        except Untranslatable as reason:
            yield results.left_alone(feature, original.path, reason)
    for key, copies in by_name.items():
        source, first = existing.get(key), copies[0][2]
        versions = [*([source] if source else []), *(text for _, _, text in copies)]
        # An existing source is the user's, so it must already say all that the copies say.
        if not all(_agree(one, other) for one in versions for other in versions) or (
            source and not all(_covers(source, text) for text in versions)
        ):
            paths = [*([source.path] if source else []), *(original.path for original, _, _ in copies)]
            yield results.conflict(feature, first.name, paths)
            continue
        if not source:
            yield Adopted(feature, first.name)
            yield results.write_source(tree, first.path, _source_file(tree, copies))
        for original, _, _ in copies:
            yield results.claim(
                original.path, tree.read(original.path), (source or first).path, original.host_id
            )


def _key(name: str) -> str:
    return name.replace("/", "-").lower()


def _is_bridge(tree: Tree, path: str) -> bool:
    """Empty, or the user's own way of bringing in `AGENTS.md`."""
    data = tree.data(path)
    return (
        not data.strip()
        or digest(data) == digest(tree.data(INSTRUCTIONS))
        or f"@{INSTRUCTIONS}".encode() in data
    )


def _translated(tree: Tree, feature: Feature, original: Original) -> tuple[Document, Text]:
    document = prompts_translate.from_host(
        feature, tree.data(original.path), original.path, original.host_id, original.place
    )
    if feature == "agents" and not document.fields.get("description"):
        raise Untranslatable("it has no `description`")
    path = f"{DOCUMENTS[feature]}/{original.name}.md"
    text = sources.read(feature, path, frontmatter.write(b"", path, document))
    prompts_translate.to_host(
        text, original.host_id, original.place
    )  # or we could not keep the original up to date
    return document, text


def _agree(one: Text, other: Text) -> bool:
    ours, theirs = one.document.fields, other.document.fields
    keys = (ours.keys() & theirs.keys()) | {*_BINDING}
    same_text = (one.name, one.document.body, one.hosts) == (other.name, other.document.body, other.hosts)
    return same_text and all(ours.get(key) == theirs.get(key) for key in keys)


def _covers(source: Text, copy: Text) -> bool:
    missing = copy.document.fields.keys() - source.document.fields.keys() - {"name"}
    return not missing and all(source.native.get(host_id) == keys for host_id, keys in copy.native.items())


def _source_file(tree: Tree, copies: list[tuple[Original, Document, Text]]) -> Blob:
    """Made from the first original's own text, so that its comments come along."""
    original, document, text = copies[0]
    fields: Table = {}
    native: Table = {}
    for _, version, _ in reversed(copies):
        fields |= version.fields
        native |= version.fields.get("native", {})
    start = (
        b""
        if original.place.body_key
        else frontmatter.read_and_repair(tree.data(original.path), original.path)[0]
    )
    merged = Document(fields | ({"native": native} if native else {}), document.body)
    return Blob(frontmatter.write(start, text.path, merged))
