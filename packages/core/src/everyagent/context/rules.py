"""The rules that a host loads at the start, and those that it adds for a path."""

import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent.context.files import Files
from everyagent.context.model import Load, framed, intro
from everyagent.documents import scopes
from everyagent.formats import structured
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import RulePlace
from everyagent.support.errors import UserError
from everyagent.sync.features.prompts import rules


def at_start(files: Files, host: Host) -> list[Load]:
    whole, listed = [], []
    for path, text, scope in _rules(files, host):
        if "paths" in scope:
            if row := host.context.scoped_rules:
                size = framed(row, path, ",".join(scope["paths"]), "")
                listed.append(Load("rule", path, "", size, note="only its name and globs"))
        elif scope.get("on-demand"):
            whole.append(_load(files, host, path, str(scope.get("description", "")), "only its description"))
        elif not scope.get("manual"):
            whole.append(_load(files, host, path, text))
    return [
        *whole,
        *listed,
        *(intro(host.context.scoped_rules, "rules", listed) if host.context.scoped_rules else ()),
    ]


def for_path(files: Files, host: Host, target: str) -> list[Load]:
    return [
        _load(files, host, path, text) for path, text, scope in _rules(files, host) if _applies(scope, target)
    ]


def _applies(scope: Table, target: str) -> bool:
    return any(re.match(one.expression, target) for one in scopes.from_patterns(scope.get("paths", ())))


def _load(files: Files, host: Host, path: str, text: str, note: str = "") -> Load:
    return Load("rule", path, text, framed(host.context.rules, path, text, files.full_path(path)), note=note)


def _rules(files: Files, host: Host) -> Iterator[tuple[str, str, Table]]:
    """Yields each rule's file, its text, and the front matter that says when it applies."""
    for place in host.rules:
        if place.name or place.gathers == "index":
            continue  # These are among the instruction files.
        for path, name in files.in_place(place).items():
            if place.key:
                if text := structured.lookup(files.tree.table(path), place.key):
                    yield path, str(text), {}
            elif "/" not in name or place.nested or host.context.reads_rule_subfolders:
                document = files.document(path)
                if not (place.skipped_with and place.skipped_with.items() <= document.fields.items()):
                    yield path, document.body, _scope(host, place, path, document)


def _scope(host: Host, place: RulePlace, path: str, document: Document) -> Table:
    if any(one.globs_key for one in host.rules) and not host.context.loads_every_rule:
        with suppress(UserError):
            return rules.from_host(Document(document.fields, ""), place, path).document.fields
    return {}
