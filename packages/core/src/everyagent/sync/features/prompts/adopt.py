"""Adopting rules, commands and subagents."""

import re
from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import CommandPlace, PromptPlace
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.adoption import conflicts, other_tools, private, results
from everyagent.sync.adoption.conflicts import Version, comparable
from everyagent.sync.adoption.results import Adopted, Adoption, Result, Unshared
from everyagent.sync.features.instructions.source import own_bytes
from everyagent.sync.features.prompts import commands, rules, source, translate
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.paths import INSTRUCTIONS, PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

# Two versions are the same only if these keys are. The others, such as a description, are only hints.
_BINDING_KEYS = ("paths", "on-demand", "manual", "tools", "disallowedTools")


class Original(Record, frozen=True):
    """A file in one of the hosts' places."""

    path: str
    name: str
    host_id: str
    place: PromptPlace
    readers: tuple[str, ...]


class Content(Record, frozen=True):
    text: Prompt
    data: bytes  # the source file that it would become


def adopt_prompts(adoption: Adoption, feature: Feature) -> Iterator[Result]:
    by_name: dict[str, list[Version[Content]]] = {}
    for original in _originals(adoption, feature):
        found = Unshared(feature, original.name, original.path, original.readers)
        if kept := adoption.kept_to_host(feature, original.name, original.path, original.readers):
            yield kept
            continue
        if private_reason := private.in_files(
            adoption.tree, {original.path: Blob(adoption.tree.data(original.path))}
        ):
            yield replace(found, code="not-portable", reason=private_reason)
            continue
        try:
            content = _translated(adoption.tree, feature, original)
        except Untranslatable as reason:
            yield replace(found, code="not-portable", reason=f"not adopted: {reason}")
        except UserError as error:
            yield replace(found, code="unreadable", reason=f"not adopted: {error.reason}")
        else:
            version = Version(content, original.path, original.host_id, original.readers)
            by_name.setdefault(source.name_key(original.name), []).append(version)
    existing = (
        {source.name_key(text.name): text for text in source.read_all(adoption.tree, feature)}
        if by_name
        else {}
    )
    for key, versions in by_name.items():
        if text := existing.get(key):
            versions.insert(0, Version(Content(text, adoption.tree.data(text.path)), text.path))
        yield from _adopt_one(adoption, feature, versions)


def _originals(adoption: Adoption, feature: Feature) -> list[Original]:
    """A link and the file that it leads to count as one, in the dialect of the file's own place."""
    tree = adoption.tree
    # rulesync keeps the main instructions among its rules.
    main_texts = {path for texts in other_tools.instructions(tree).values() for path in texts}
    by_real_path: dict[str, Original] = {}
    for original in sorted(
        _files_in_places(adoption, feature), key=lambda one: tree.real(one.path) != one.path
    ):
        real = None if original.path in main_texts else adoption.new_real_path(original.path)
        if real and not real.startswith(PROMPT_FOLDERS[feature]) and not is_bridge(tree, original.path):
            first = by_real_path.setdefault(real, original)
            by_real_path[real] = replace(first, readers=(*first.readers, *original.readers))
    return list(by_real_path.values())


def _files_in_places(adoption: Adoption, feature: Feature) -> Iterator[Original]:
    places = adoption.places(feature, other_tools.as_hosts(adoption.tree))
    # The other tools' sources come first. Then longer endings: `x.agent.md` is not the subagent "x.agent".
    places.sort(key=lambda pair: (pair[0].id not in other_tools.IDS, -len(pair[1].path.partition("}")[2])))
    for host, any_place in places:
        place = cast(PromptPlace, any_place)
        folder, has_name, _ = place.path.partition("/{name}")
        if not has_name or (isinstance(place, CommandPlace) and place.is_skill):
            continue
        paths = adoption.tree.under(folder)
        readers = adoption.readers(feature, place) if paths else ()
        for path in paths:
            name = translate.name_in(place, path)
            if name and translate.path_in(place, name) == path:
                yield Original(path, name, host.id, place, readers)


def is_bridge(tree: Tree, path: str) -> bool:
    """Whether the file is empty, or is the team's own way of giving `AGENTS.md` to a host."""
    data = tree.data(path).strip()
    body = re.sub(rb"\A---(?s:.*?)\n---|\s+", b"", data)
    main = re.sub(rb"\A---(?s:.*?)\n---|\s+", b"", own_bytes(tree, INSTRUCTIONS).strip())
    is_import = len(body) < 400 and re.search(rb"@[./]*AGENTS\.md", body)
    return (
        not data
        or tree.real(path) == tree.real(INSTRUCTIONS)
        or bool(body and body == main)
        or bool(is_import)
    )


def _translated(tree: Tree, feature: Feature, original: Original) -> Content:
    path, place = f"{PROMPT_FOLDERS[feature]}/{original.name}.md", original.place
    data, host_id = tree.relinked(tree.data(original.path), original.path, path), original.host_id
    if host_id in other_tools.IDS:
        data = other_tools.in_claude_dialect(host_id, data, original.path)
        document = _read_tool_file(feature, data, original)
    else:
        document = translate.from_host(data, original.path, host_id, place)
    if feature == "agents" and not document.fields.get("description"):
        raise Untranslatable("it has no `description`")
    # Starting from the original's own text keeps its comments.
    start = b"" if place.body_key else frontmatter.read_and_repair(data, original.path)[0]
    data = frontmatter.write(start, original.path, document)
    text = source.read(feature, path, data, tree.catalog)
    # If this fails, we could not keep the original up to date.
    translate.to_host(text, host_id, rules.for_original(place))
    return Content(text, data)


def _read_tool_file(feature: Feature, data: bytes, original: Original) -> Document:
    document = frontmatter.read(data, original.path)
    return Document(source.normalised(feature, document.fields, original.path), document.body)


def _adopt_one(adoption: Adoption, feature: Feature, versions: list[Version[Content]]) -> Iterator[Result]:
    tree, name = adoption.tree, versions[0].content.text.name
    decision = conflicts.decide(adoption, name, versions, _mean_the_same)
    yield from conflicts.report(feature, name, versions, decision)
    if not (winner := decision.winner):
        return
    path = versions[0].path if versions[0].is_source else winner.content.text.path
    for version in decision.replaced:
        yield results.move_to_originals(tree, tree.real(version.path) or version.path, path)
    if not winner.is_source:
        yield Adopted(feature, name)
        yield results.write_source(tree, path, _source_file(winner, decision.matching))
    for version in decision.matching:
        if version.host_id in other_tools.IDS:
            yield results.origin(version.path, path)
        else:
            real = tree.real(version.path) or version.path
            yield results.claim(real, tree.read(real), path, version.host_id)


def _mean_the_same(winner: Version[Content], other: Version[Content]) -> bool:
    if winner.is_source and not _covers(winner.content.text, other.content.text):
        return False
    return _meaning(winner.content.text) == _meaning(other.content.text)


def _meaning(text: Prompt) -> object:
    fields, body = dict(text.document.fields), text.document.body
    if text.feature == "rules" and "paths" in fields:
        fields["paths"] = [rules.comparable_glob(glob) for glob in fields["paths"]]
    if text.feature == "commands":
        body = commands.with_indexed_arguments(body)
    binding = [
        sorted(value) if isinstance(value := fields.get(key), list) else value for key in _BINDING_KEYS
    ]
    return comparable(body), text.hosts, binding


def _covers(source_text: Prompt, copy: Prompt) -> bool:
    """An existing source is the user's, and is not added to. So it must have all the keys of the copy."""
    missing = copy.document.fields.keys() - source_text.document.fields.keys() - {"name"}
    return not missing and all(source_text.native.get(host) == keys for host, keys in copy.native.items())


def _source_file(winner: Version[Content], matching: list[Version[Content]]) -> Blob:
    """The winner's file, with the keys that only the other hosts' versions have."""
    data, path = winner.content.data, winner.content.text.path
    if winner.host_id in other_tools.IDS:
        return Blob(data)
    fields: Table = {}
    native: Table = {}
    for version in [*reversed(matching), winner]:
        written = frontmatter.read(version.content.data, path).fields
        fields |= written
        native |= written.get("native", {})
    if native:
        fields["native"] = native
    return Blob(frontmatter.write(data, path, Document(fields, winner.content.text.document.body)))
