"""Running the Kingfisher scanner, with a few of its rules or with all of them.

One rule loads in 10 ms, and all rules in 250 ms. Compiling them all takes seconds, so the result is cached.
"""

import os
from functools import cache
from importlib.machinery import PathFinder
from zlib import crc32

from everyagent import project
from everyagent.secrets import assigned
from everyagent.support import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from kingfisher_sdk import Finding, Scanner

# A made-up token. It is joined from two parts so that no scanner reports this file.
_TEST_TOKEN = "_".join(["ghp", "Zx81mQv4TnB7cLp2Wd9KsY3hRf6GjA5eUo0i"]).encode()
# For a credential of two parts, such as AWS's, the scanner hides the rule for one part. We use a hidden rule
# if its id ends in one of these, because that part is the secret one.
_SECRET_PART_SUFFIXES = ("-secret-access-key", "-api-secret", "-passphrase", "-security-token")
# These providers' rules match any long value after `key` or `secret`, and rely on a second rule that we do
# not require. So the text must show the provider's name, or the start of one of its key ids.
_LOOSE_RULES = {b"alibaba": (b"alibaba", b"aliyun", b"ltai")}
# A rule matches without these keys. It keeps `validation`, which also says which URLs are malformed.
_UNUSED_RULE_KEYS = ("revocation", "depends_on_rule", "detection_regex")
_MAX_SINGLE_RULES = 12  # With more, it is quicker to load all rules together.


def scan(data: bytes, path: str, candidate_rules: Collection[str] | None = None) -> list[Finding]:
    """Returns the scanner's matches. `candidate_rules`, if given, has the file of every rule that may match.

    Matches are never validated, because that would send them to their provider.
    """
    if candidate_rules is not None and _is_quicker_singly(candidate_rules):
        matches = [match for rule in candidate_rules for match in _matches(_one_rule(rule), data, path)]
    else:
        matches = _matches(_all_rules(), data, _scannable_path(path))
    if not matches:
        return []
    providers = {_provider(match.rule_id) for match in matches if match.visible}
    lines = data.replace(b"\0", b"").lower().split(b"\n")
    return [match for match in matches if _is_secret(match, providers, lines)]


def definitions() -> list[dict[str, Any]]:
    """Returns the definition of each rule that we use."""
    rules = _all_rules().rules
    return [rules.detail(rule["id"]) for rule in rules.metadata() if _is_used(rule["id"], rule["visible"])]


def as_rule_file(definition: dict[str, Any]) -> bytes:
    """Returns a file with this rule alone, so that it can be loaded without the others."""
    import json

    rule = {key: value for key, value in definition.items() if key not in _UNUSED_RULE_KEYS}
    rule["betterleaks_filter"] = _without_unused_variables(rule["betterleaks_filter"])
    # The scanner reads it as YAML, which cannot escape a character as a pair of surrogates.
    return json.dumps({"rules": [rule]}, ensure_ascii=False).encode()


@cache
def cache_key() -> str:
    """Returns text that changes when the scanner or this package does, and is the same on every machine."""
    spec = PathFinder.find_spec("kingfisher_sdk")
    if not spec or not spec.origin:
        raise ImportError("No module named 'kingfisher_sdk'")
    libraries, own = os.path.dirname(os.path.dirname(spec.origin)), os.path.dirname(__file__)
    # The name of the scanner's metadata folder has its version.
    parts = [os.fsencode(name) for name in os.listdir(libraries) if name.startswith("kingfisher")]
    parts += [files.read(os.path.join(own, name)) for name in os.listdir(own)]
    return f"{crc32(b''.join(sorted(parts))):08x}"


@cache
def cache_folder() -> str:
    """Returns the folder for the compiled rules."""
    return project.installation_store().path("rules")


def _is_secret(match: Finding, providers: set[bytes], lines: list[bytes]) -> bool:
    """`providers` are those that a visible rule matched somewhere in the text."""
    if not _is_used(match.rule_id, match.visible):
        return False
    provider, number = _provider(match.rule_id), match.location["line"]
    line = b"".join(lines[number - 1 : number])
    if match.rule_id == assigned.VARIABLE_ID and assigned.is_public(
        match.secret.lower(), line.decode(errors="replace")
    ):
        return False
    if match.rule_id.startswith("everyagent."):
        return assigned.looks_random(match.secret)
    if signs := _LOOSE_RULES.get(provider):
        return any(sign in each for each in lines for sign in signs)
    # Hidden rules match loosely, so the credential's other part, or the provider's name, must be there too.
    return provider in providers or provider in line


def _without_unused_variables(node: Any) -> Any:
    """In a rule's filter, such variables only set a confidence, which we ignore, and compile slowly."""
    if not isinstance(node, dict):
        return node
    node = {key: _without_unused_variables(value) for key, value in node.items()}
    is_unused = node.get("kind") == "variable_declarator" and repr(node["name"]) not in repr(node["expr"])
    return node["expr"] if is_unused else node


def _is_quicker_singly(rule_files: Collection[str]) -> bool:
    all_are_loaded = _all_rules.cache_info().currsize > 0
    loaded_singly = _one_rule.cache_info().currsize
    if all_are_loaded or max(loaded_singly, len(rule_files)) > _MAX_SINGLE_RULES:
        return False
    return all(map(os.path.exists, rule_files))


@cache
def _all_rules() -> Scanner:
    return _load(os.path.join(os.path.dirname(__file__), "assigned.yml"), builtins=True)


@cache
def _one_rule(file: str) -> Scanner:
    return _load(file, builtins=False)


def _load(file: str, *, builtins: bool) -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules([file], builtins=builtins, cache_dir=cache_folder()))


def _scannable_path(path: str) -> str:
    """Returns the longest end of the path at which the scanner still finds a test token.

    Some rules need the path, but with all rules loaded the scanner skips folders such as `node_modules/`.
    """
    parts = path.split("/") if path else []
    for first in range(len(parts)):
        ending = "/".join(parts[first:])
        if _matches(_all_rules(), _TEST_TOKEN, ending):
            return ending
    return ""


def _matches(scanner: Scanner, data: bytes, path: str) -> list[Finding]:
    """The public `Scanner.scan` drops a secret whose account name is not nearby, although it is still leaked.

    So this calls a private method, and `pyproject.toml` pins Kingfisher to one exact version.
    """
    from kingfisher_sdk import Finding

    return [Finding(match) for match in scanner._native.scan_preparation(data, path=path)]


def _is_used(rule_id: str, visible: bool) -> bool:
    return visible or rule_id.endswith(_SECRET_PART_SUFFIXES)


def _provider(rule_id: str) -> bytes:
    """Returns `aws` for an id such as `SOURCE.aws-access-token`."""
    return rule_id.partition(".")[2].partition("-")[0].encode()
