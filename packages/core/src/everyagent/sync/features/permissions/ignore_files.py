"""`.cursorignore` and its kin: their lines are read denials, and read denials are written to them."""

import re
from collections.abc import Iterator

from everyagent.config import path_rules, permissions
from everyagent.config.permissions import Rule
from everyagent.formats import blocks
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import printable
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Adoption, Declared, Result, Unshared
from everyagent.sync.context import Context
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE, SKILLS, permission_source
from everyagent.sync.targets import Block, Delivery
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree

_BLOCK = "denials"
_CATCH_ALL = r"/?(\*\*/)?(\*\*?|\*\.\*)/?"


def wanted(context: Context) -> dict[str, list[Rule]]:
    """Returns the read denials for each ignore file of the selected hosts."""
    found: dict[str, list[Rule]] = {}
    if isinstance(context.tree.store, Home):
        return found
    for host in context.hosts("permissions"):
        rules = [rule for rule in context.config.denials(host.id) if rule.kind == "read" and _line(rule)]
        for file in host.ignore_files:
            if rules and file.use != "read":
                found.setdefault(file.path, []).extend(rules)
    return found


def delivery(host: Host, rule: Rule, rules_by_path: dict[str, list[Rule]]) -> Delivery | None:
    """For a host that has no other way to refuse a read."""
    paths = [file.path for file in host.ignore_files if file.use == "write"]
    if not (paths and rule in rules_by_path.get(paths[0], ())):
        return None
    return Delivery(host.id, "permissions", f"deny {rule.text}", tuple(paths))


def plan(tree: Tree, rules_by_path: dict[str, list[Rule]]) -> Iterator[Block]:
    """Our block has what the user's own lines lack."""
    for path, rules in rules_by_path.items():
        own = [_rule(line) for line in _own_lines(tree, path)]
        own_lines = set(map(_line, own))
        # An exception of ours must not open a file that the user's lines hide.
        missing = [rule for rule in rules if not (rule.is_exception and _covers(own, _sample(rule)))]
        lines = [line for line in dict.fromkeys(map(_line, missing)) if line not in own_lines]
        if lines:
            text = "".join(f"{line}\n" for line in lines)
            yield Block(_BLOCK, text, path=path)


def adopt(adoption: Adoption, denials: list[Rule]) -> Iterator[Result]:
    """The files stay as they are. `denials` are those that the config has, or is about to get."""
    if isinstance(adoption.tree.store, Home):
        return
    readers_by_path: dict[str, tuple[str, ...]] = {}
    for host in adoption.hosts_with("permissions"):
        for file in host.ignore_files:
            if file.use != "search" and adoption.tree.is_shared(file.path):
                readers_by_path[file.path] = (*readers_by_path.get(file.path, ()), host.id)
    known = [rule for rule in denials if rule.kind == "read"]
    for path, readers in readers_by_path.items():
        if adoption.is_wanted(readers):
            yield from _adopt_file(adoption, path, readers, known)


def _adopt_file(
    adoption: Adoption, path: str, readers: tuple[str, ...], known: list[Rule]
) -> Iterator[Result]:
    """Adds the new rules to `known`."""
    lines, earlier = _own_lines(adoption.tree, path), list(known)
    if any(re.fullmatch(_CATCH_ALL, line) for line in lines):
        reason = "not adopted: it hides everything but some files"
        yield Unshared("permissions", f"the lines of {path}", path, readers, "not-portable", reason)
        return
    known_lines = {_line(rule) for rule in known}
    for line in lines:
        rule = _rule(line)
        name = f"deny {rule.text}"
        if _line(rule) in known_lines:
            continue
        known_lines.add(_line(rule))
        if problem := _objection(adoption, rule, earlier, known):
            yield Unshared(
                "permissions", printable(name), path, readers, "not-portable", f"not adopted: {problem}"
            )
        elif kept := adoption.kept_to_host("permissions", name, path, readers):
            yield kept
        else:
            known.append(rule)
            yield Unshared("permissions", name, path, readers)
            yield Adopted("permissions", name)
            yield Declared(("permissions", "deny"), [rule.text])
            yield results.origin(path, permission_source("deny", rule.text), line)


def _objection(adoption: Adoption, rule: Rule, earlier: list[Rule], known: list[Rule]) -> str:
    """`earlier` are the rules from elsewhere. `known` also has those of this file so far."""
    if not rule.text.isprintable() or re.search(r"[\\{}]|^!?(~|//)|^!$", rule.pattern):
        return "other hosts would read it differently"
    if rule.is_exception:
        opened = [_sample(rule), *(_sample(other) for other in earlier if not other.is_exception)]
        inverse = [rule.replace(pattern=rule.pattern[1:])]
        if any(_covers(earlier, name) and _covers(inverse, name) for name in opened):
            return "it would open a file that another rule denies"
        return "" if _covers(known, _sample(rule), is_folder=True) else "it is an exception to no shared rule"
    # A team hides one host's setup from another, so that it is not loaded twice. Its own host needs it.
    setup = {
        INSTRUCTIONS,
        f"{SKILLS}/a/{SKILL_FILE}",
        *(mark for host in adoption.hosts for mark in host.marks),
    }
    if any(_covers([rule], name, is_folder=True) for name in setup):
        return "it would hide the agents' own setup from them"
    return ""


def _covers(rules: list[Rule], name: str, *, is_folder: bool = False) -> bool:
    return bool(path_rules.covering_name(rules, name, is_folder=is_folder))


def _sample(rule: Rule) -> str:
    """Returns the name of one file that the rule is about."""
    return re.sub(r"\*+|\?", "x", permissions.project_glob(rule.pattern.removeprefix("!")).replace("**/", ""))


def _own_lines(tree: Tree, path: str) -> list[str]:
    text = blocks.strip(tree.data(path), path).decode("utf-8-sig", errors="replace")
    return [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]


def _rule(line: str) -> Rule:
    negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    folder = pattern.removesuffix("/**").removesuffix("/")
    # A slash in the middle ties a line to the root. In a rule, the one of `name/**` does not.
    if "/" in folder.lstrip("/"):
        pattern = pattern.removeprefix("/")
    elif pattern.endswith("/**") and folder != "**":
        pattern = f"/{pattern.removeprefix('/')}"
    pattern = negation + (f"{pattern}**" if pattern.endswith("/") else pattern)
    return Rule(f"Read({pattern})", "read", pattern)


def _line(rule: Rule) -> str:
    """It is empty for a rule about files outside the project."""
    pattern = rule.pattern.removeprefix("!")
    glob = permissions.project_glob(pattern)
    if not glob:
        return ""
    is_folder = glob.endswith("/**") or pattern.endswith("/")
    glob = glob.removesuffix("/**")
    line = glob.removeprefix("**/") if glob.count("/") == 1 else glob
    if "/" not in glob:
        line = f"/{line}"
    line = re.sub(r"^#", r"\\#", line) + ("/" if is_folder else "")
    return f"!{line}" if rule.is_exception else line
