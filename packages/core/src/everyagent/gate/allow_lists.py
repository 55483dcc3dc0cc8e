"""The findings that a team has already accepted for gitleaks or detect-secrets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha1
from typing import Any

from everyagent import project
from everyagent.formats import structured
from everyagent.secrets import assigned, scan
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Found(Record, frozen=True):
    """A secret, with all that an allow-list can refer to."""

    secret: scan.Secret
    path: str  # From the top of the worktree.
    value: str
    line_text: str


def accepting_file(top: str, revision: str | None, found: Found) -> str | None:
    """Returns the name of the list that accepts the secret in a commit or, without one, on disk.

    A rule for whole paths counts only once it is committed, like our own `exclude`.
    """
    if _in_gitleaks_ignore(top, _read(top, revision, ".gitleaksignore"), found):
        return ".gitleaksignore"
    for name in (".gitleaks.toml", ".secrets.baseline"):
        # These belong to other tools, and one that we cannot understand accepts nothing.
        with suppress(UserError, re.error, TypeError, AttributeError):
            table = structured.read(_read(top, revision, name), name)
            if name == ".secrets.baseline" and _in_baseline(table, found):
                return name
            if name == ".gitleaks.toml" and _in_gitleaks_config(table, found, is_committed=bool(revision)):
                return name
    return None


@cache
def _read(top: str, revision: str | None, name: str) -> bytes:
    if not revision:
        return project.read(top, name)
    return git.run(top, "cat-file", "blob", f"{revision}:{name}", ok=(0, 128))


def _in_gitleaks_ignore(top: str, text: bytes, found: Found) -> bool:
    """An entry is `[COMMIT:]PATH:RULE:LINE`. With a commit, it stands for the value that was there then."""
    entry = rf"(?m)^\s*(?:([0-9a-f]{{40,64}}):)?{re.escape(found.path)}:([\w.-]+):(\d+)\s*$"
    for commit, rule, line in re.findall(entry, text.decode("utf-8-sig", errors="replace")):
        candidates = scan.find(_read(top, commit, found.path), found.path) if commit else [found.secret]
        is_there = any(
            (each.line, each.fingerprint) == (int(line), found.secret.fingerprint) for each in candidates
        )
        if is_there and (commit or _is_same_rule(rule, found)):
            return True
    return False


def _in_baseline(baseline: dict[str, Any], found: Found) -> bool:
    """detect-secrets stores a hash of what its own pattern matched, which may be only a part of the value."""
    parts = {found.value, found.value.strip("\"'"), *re.findall(r"[^\s:/@\"']+", found.value)}
    hashes = {_sha1(part) for part in parts}
    for entry in baseline.get("results", {}).get(found.path, ()):
        if entry.get("is_secret"):  # An audit found it to be real.
            continue
        if entry.get("hashed_secret") in hashes:
            return True
        # For some tokens it hashes only the prefix or the header, which all tokens of that kind share.
        prefixes = {_sha1(found.value[:length]) for length in range(3, min(len(found.value), 200))}
        if entry.get("line_number") == found.secret.line and entry.get("hashed_secret") in prefixes:
            return True
    return False


def _sha1(text: str) -> str:
    return sha1(text.encode(), usedforsecurity=False).hexdigest()


def _in_gitleaks_config(config: dict[str, Any], found: Found, *, is_committed: bool) -> bool:
    for allow_list in _gitleaks_allow_lists(config, found):
        results = _criteria(allow_list, found)
        needs_all = allow_list.get("condition", "").upper() == "AND"
        if not is_committed and (not needs_all or results.keys() == {"paths"}):
            results.pop("paths", None)
        if results and (all if needs_all else any)(results.values()):
            return True
    disabled = config.get("extend", {}).get("disabledRules", ())
    return is_committed and any(_is_same_rule(rule, found) for rule in disabled)


def _gitleaks_allow_lists(config: dict[str, Any], found: Found) -> Iterator[dict[str, Any]]:
    rules = [rule for rule in config.get("rules", ()) if _is_same_rule(rule.get("id", ""), found)]
    for owner in (config, *rules):
        for allow_list in (owner.get("allowlist", {}), *owner.get("allowlists", ())):
            targets = allow_list.get("targetRules")
            if not targets or any(_is_same_rule(rule, found) for rule in targets):
                yield allow_list


def _criteria(allow_list: dict[str, Any], found: Found) -> dict[str, bool]:
    """Returns whether each criterion that the list has is met."""
    target = found.line_text if allow_list.get("regexTarget") in ("line", "match") else found.value
    results = {
        "paths": any(_search(pattern, found.path) for pattern in allow_list.get("paths", ())),
        "regexes": any(_search(pattern, target) for pattern in allow_list.get("regexes", ())),
        "stopwords": any(word.lower() in found.value.lower() for word in allow_list.get("stopwords", ())),
        "commits": False,
    }
    return {key: result for key, result in results.items() if allow_list.get(key)}


def _search(go_pattern: str, text: str) -> bool:
    """Go allows `(?i)` in the middle of a pattern, and Python does not."""
    flags = re.IGNORECASE if "(?i)" in go_pattern else re.NOFLAG
    return bool(re.search(go_pattern.replace("(?i)", ""), text, flags))


def _is_same_rule(gitleaks_rule: str, found: Found) -> bool:
    """The rules for one provider have had several names."""
    if gitleaks_rule == "generic-api-key":
        return found.secret.rule in (assigned.NAME, "generic-credential-uri")
    return gitleaks_rule.partition("-")[0] == found.secret.rule.partition("-")[0]
