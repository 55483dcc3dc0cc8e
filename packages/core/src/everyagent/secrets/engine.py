"""Kingfisher, with one rule or with all. One loads in 10 ms, all in 250 ms; compiling all takes seconds."""

import os
from functools import cache
from importlib.machinery import PathFinder

from everyagent.secrets import assigned
from everyagent.support.files import write_atomically

TYPE_CHECKING = False  # The message hook has no time for `typing`.
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from kingfisher_sdk import Finding, Scanner

# Shaped like a token, and joined here so that no scanner reports this file.
_BAIT = "_".join(["ghp", "Zx81mQv4TnB7cLp2Wd9KsY3hRf6GjA5eUo0i"]).encode()
# The scanner hides the rules for one half of a pair, such as AWS's. These halves are the secret ones.
_HALVES = ("-secret-access-key", "-api-secret", "-passphrase", "-security-token")
# A rule needs none of these to match. Its `validation` stays, as that also says which URLs are malformed.
_UNUSED = ("revocation", "depends_on_rule", "detection_regex")
_MOST_LOADED_ALONE = 12


def scan(data: bytes, path: str, suspects: "Collection[str] | None" = None) -> "list[Finding]":
    """`suspects` holds every rule that may match. It never validates, which would send a secret away."""
    if suspects is not None and _is_quicker_alone(suspects):
        found = [each for rule_id in suspects for each in _matches(_one_rule(rule_id), data, path)]
    else:
        found = _matches(_all_rules(), data, _seen_as(path))
    providers = {_provider(finding.rule_id) for finding in found if finding.visible}
    lines = data.replace(b"\0", b"").lower().split(b"\n") if found else []

    def holds(finding: "Finding") -> bool:
        if finding.rule_id == assigned.ID:
            return assigned.looks_random(finding.secret)
        # The hidden rules are loose, so their provider's other half or its name must be there too.
        provider, line = _provider(finding.rule_id), finding.location["line"]
        return provider in providers or provider in b"".join(lines[line - 1 : line])

    return [finding for finding in found if _is_used(finding.rule_id, finding.visible) and holds(finding)]


def definitions() -> "list[dict[str, Any]]":
    rules = _all_rules().rules
    return [rules.detail(rule["id"]) for rule in rules.metadata() if _is_used(rule["id"], rule["visible"])]


def store(definition: "dict[str, Any]") -> None:
    """Saves a rule in a file of its own, from which it can be loaded alone."""
    import json

    rule = {key: value for key, value in definition.items() if key not in _UNUSED}
    rule["betterleaks_filter"] = _without_unread(rule["betterleaks_filter"])
    text = json.dumps({"rules": [rule]}, ensure_ascii=False)  # It is read as YAML, which has no surrogates.
    write_atomically(_file(rule["id"]), text.encode())


def _without_unread(node: "Any") -> "Any":
    """Variables that a filter never reads only set a confidence, which we ignore, but are slow to compile."""
    if not isinstance(node, dict):
        return node
    node = {key: _without_unread(value) for key, value in node.items()}
    is_unread = node.get("kind") == "variable_declarator" and repr(node["name"]) not in repr(node["expr"])
    return node["expr"] if is_unread else node


def _is_quicker_alone(rule_ids: "Collection[str]") -> bool:
    return (
        not _all_rules.cache_info().currsize
        and max(_one_rule.cache_info().currsize, len(rule_ids)) <= _MOST_LOADED_ALONE
        and all(os.path.exists(_file(rule_id)) for rule_id in rule_ids)
    )


@cache
def _all_rules() -> "Scanner":
    return _load(os.path.join(os.path.dirname(__file__), "assigned.yml"), builtins=True)


@cache
def _one_rule(rule_id: str) -> "Scanner":
    return _load(_file(rule_id), builtins=False)


def _load(file: str, *, builtins: bool) -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules([file], builtins=builtins, cache_dir=cache_folder()))


def _seen_as(path: str) -> str:
    """Some rules need the path. But at some, as in `node_modules/`, the scanner with all rules is blind."""
    parts = path.split("/") if path else []
    endings = ("/".join(parts[first:]) for first in range(len(parts)))
    return next((ending for ending in endings if _matches(_all_rules(), _BAIT, ending)), "")


def _file(rule_id: str) -> str:
    return os.path.join(cache_folder(), f"{rule_id.replace('/', '.')}.yml")


def _matches(scanner: "Scanner", data: bytes, path: str) -> "list[Finding]":
    """`Scanner.scan` drops a secret when its account's name is not close by. It is leaked all the same."""
    from kingfisher_sdk import Finding

    return [Finding(match) for match in scanner._native.scan_preparation(data, path=path)]


def _is_used(rule_id: str, visible: bool) -> bool:
    return visible or rule_id.endswith(_HALVES)


def _provider(rule_id: str) -> bytes:
    return rule_id.partition(".")[2].partition("-")[0].encode()


@cache
def edition() -> str:
    """Changes when the scanner or our use of it does, and is known without loading either."""
    spec = PathFinder.find_spec("kingfisher_sdk")
    if not spec or not spec.origin:
        raise ImportError("No module named 'kingfisher_sdk'")
    files = [entry for file in (spec.origin, __file__) for entry in os.scandir(os.path.dirname(file))]
    return f"{sum(file.stat().st_size + file.stat().st_mtime_ns for file in files if file.is_file()):x}"


@cache
def cache_folder() -> str:
    """Beside our bytecode, as it is the same for every project and hosts may change HOME; else the user's."""
    if os.access(os.path.dirname(__file__), os.W_OK):
        return os.path.join(os.path.dirname(__file__), "__pycache__", "rules")
    from platformdirs import user_cache_dir

    return os.path.join(user_cache_dir("everyagent"), "rules")
