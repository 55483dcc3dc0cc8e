"""The rules and skills that a monorepo's package keeps in its own host folders.

They stay where they are. A host that does not find them there gets a rule that is scoped to the package:
with the text of a rule, or with a skill's description and path.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent.config.schema import Feature
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place, RulePlace
from everyagent.support import globs
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.context import Context
from everyagent.sync.features.front_matter import first_line, with_standard_keys
from everyagent.sync.features.instructions.as_rules import rule_name
from everyagent.sync.features.instructions.source import is_in_scope
from everyagent.sync.features.prompts import translate
from everyagent.sync.features.prompts.source import Prompt, normalised
from everyagent.sync.features.skills import manual
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import SKILL_FILE, SKILL_POLICY

_FEATURES: tuple[Feature, ...] = ("rules", "skills")
# What is in such a folder is about some other project.
_SAMPLES = re.compile(
    r"(^|/)(node_modules|vendor|third_party|testdata|_*fixtures?_*|templates?|examples?)(/|$)"
)


class Found(Record, frozen=True):
    feature: Feature
    folder: str
    name: str
    path: str
    host: Host
    place: Place


def scoped_rules(context: Context) -> Iterator[Prompt]:
    by_name: dict[str, list[Found]] = {}
    for found in _find(context):
        kind = "skill" if found.feature == "skills" else "rule"
        by_name.setdefault(rule_name(f"{found.folder}/{kind}/{found.name}"), []).append(found)
    for name, versions in by_name.items():
        first = versions[0]
        with suppress(UserError, Untranslatable):  # The inventory then lists it as not shared.
            document = _skill_pointer(context, first) if first.feature == "skills" else _rule(context, first)
            readers = tuple(host.id for host in context.selected if _finds_any(host, versions))
            audience = tuple(host.id for host in context.hosts(first.feature) if host.id not in readers)
            source_hash = digest(f"{document.fields}{document.body}".encode())
            yield Prompt("rules", name, first.path, source_hash, document, audience, {}, True, readers)


def _finds_any(host: Host, versions: list[Found]) -> bool:
    paths = {place.path for place in host.places(versions[0].feature) if place.in_subfolders}
    return any(version.place.path in paths for version in versions)


def _find(context: Context) -> Iterator[Found]:
    tree = context.tree
    candidates = [
        path for path in tree.in_hidden_folders() if path[0] != "." and path.endswith((".md", ".mdc"))
    ]
    for feature in _FEATURES:
        if not (candidates and context.config.has(feature)):
            continue
        for host, place in _places(context, feature):
            before, _, after = place.path.partition("{name}")
            ending = f"/{SKILL_FILE}" if feature == "skills" else after
            pattern = re.compile(f"(.+?)/{re.escape(before)}(.+){re.escape(ending)}")
            for match in filter(None, map(pattern.fullmatch, candidates)):
                path, folder, name = match[0], match[1], match[2]
                is_package = is_in_scope(tree, context.config, folder) and not _SAMPLES.search(folder)
                if is_package and tree.is_shared(path):
                    yield Found(feature, folder, name, path, host, place)


def _places(context: Context, feature: Feature) -> list[tuple[Host, Place]]:
    """Each place that some host looks for in subfolders, with the host whose dialect it is."""
    pairs = [(host, place) for host in context.known for place in host.places(feature)]
    wanted = {place.path for _, place in pairs if place.in_subfolders}
    return list(
        {one.path: (host, one) for host, one in pairs if one.path in wanted and one.use == "write"}.values()
    )


def _skill_pointer(context: Context, found: Found) -> Document:
    skill = frontmatter.read_and_repair(context.tree.data(found.path), found.path)[1]
    fields = with_standard_keys(skill.fields)
    policy = context.tree.data(found.path.removesuffix(SKILL_FILE) + SKILL_POLICY)
    if fields.get(manual.KEY) is True or manual.is_asked_for_in(policy) or "hosts" in fields:
        raise Untranslatable("it is not for every model")
    description = " ".join(str(fields.get("description") or first_line(skill.body)).split())
    body = f"When this fits the task, first read the skill `{found.path}`: {description}"
    return Document({"paths": [f"{found.folder}/**"]}, body)


def _rule(context: Context, found: Found) -> Document:
    assert isinstance(found.place, RulePlace)
    data = context.tree.data(found.path)
    rule = translate.from_host(data, found.path, found.host.id, found.place)
    fields = normalised("rules", rule.fields, found.path)
    if fields.get("manual"):
        raise Untranslatable("it is not for the model")
    paths = [_inside(found.folder, glob) for glob in fields.get("paths", ())] or [f"{found.folder}/**"]
    if fields.get("on-demand"):
        topic = " ".join(str(fields["description"]).split())
        return Document({"paths": paths}, f"When this fits the task, first read `{found.path}`: {topic}")
    return Document({"paths": paths}, rule.body)


def _inside(folder: str, glob: str) -> str:
    """Teams write such a glob from the package's folder, or from the root."""
    if glob.startswith("!"):
        return "!" + _inside(folder, glob[1:])
    return glob if glob.startswith(f"{folder}/") else f"{folder}/{globs.from_root(glob)}"
