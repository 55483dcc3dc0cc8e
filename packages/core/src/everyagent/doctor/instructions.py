"""`AGENTS.md` hidden, cut or refused."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from everyagent.doctor.context import Case, locate
from everyagent.doctor.finding import Finding
from everyagent.formats import text
from everyagent.hosts.schema.doctor import Budget
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Instructions
from everyagent.sync.lockfile import digest
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.staging import Tree

_FEATURES = ("instructions",)
_IMPORT = re.compile(rb"(?<![`\w])@([\w./-]+\.(?:mdc|md|txt|rst))\b")
_SCANNED = 65536  # characters; the scanner looks no further


def hidden(case: Case, host: Host) -> Iterator[Finding]:
    """Or doubled, by a setting of the user's that makes our copy needless."""
    spec, tree, both = host.instructions, case.tree, host.doctor.reads_both
    if not spec:
        return
    copied = {target.source for target in case.outcome.plan.targets if target.host == host.id}
    reads_both = both and case.holds(host, both)
    if both and reads_both and INSTRUCTIONS in copied:
        problem = f"{INSTRUCTIONS} arrives twice: `{both.key[-1]}` loads it beside our copy, {spec.copy}."
        yield Finding(problem, f"Take that key out of {locate(host, both.path)}.", features=_FEATURES)
    for source in (s for s in case.delivered(host, "instructions") if not reads_both and s not in copied):
        # The plan bridges past the host's own files, but only those that teammates have too.
        names = [*spec.hidden_by, *(spec.own if spec.copy else ())]
        folders = _folders_that_hide(spec, posixpath.dirname(source))
        paths = [path for at in folders for name in names if tree.read(path := posixpath.join(at, name))]
        if paths and not any(_carries(tree, path, source, bool(spec.own)) for path in paths):
            remedy = f"Move its text into {source}, and delete it."
            remedy = f"Add the line `@{source}` to it." if spec.own else remedy
            yield Finding(f"{paths[0]} hides {source}.", remedy, path=paths[0], features=_FEATURES)


def _folders_that_hide(spec: Instructions, folder: str) -> list[str]:
    """Where AGENTS.md is only the fallback, a file in the root ends that for every folder."""
    if spec.copy:
        return ["", folder]
    return [folder] if not folder or spec.nested == "at launch" else []


def cut(case: Case, host: Host) -> Iterator[Finding]:
    if not (budget := host.doctor.budget):
        return
    chosen = case.setting(host, budget.paths, (budget.key,))[1]
    limit = chosen if isinstance(chosen, int) else budget.size
    sizes = {source: _size(case, source, budget) for source in case.delivered(host, "instructions")}
    for source, size in sizes.items():
        above = sum(sizes.get(path, 0) for path in _above(source)) if budget.shared else 0
        is_fixed = bool(budget.nested_size and "/" in source)
        room = budget.nested_size if is_fixed else max(limit - above, 0)
        if size <= room:
            continue
        problem = f"{source} is cut to {room:,} of its {size:,} {budget.unit}"
        problem += f", because it shares {limit:,} with the files above it" if above else ""
        depends = budget.grows_with_model and chosen is None and not is_fixed
        problem += " with a small model; larger ones get more." if depends else "."
        remedy = "Move some of it into rules or skills"
        if budget.paths and not is_fixed:
            remedy += f", or set `{budget.key} = {above + size}` in {locate(host, budget.paths[0])}"
        yield Finding(
            problem, f"{remedy}.", path=source, features=_FEATURES, level="note" if depends else "problem"
        )


def unexpanded_imports(case: Case, host: Host) -> Iterator[Finding]:
    when = host.doctor.ignores_imports
    for source in case.delivered(host, "instructions") if when else ():
        for path in filter(case.tree.read, imports_in(case.tree.data(source), source)):
            if when != "always" and (case.folder == "." or path.startswith(f"{case.folder}/")):
                continue
            problem = f"It does not load {path}, which {source} imports with `@`"
            problem += "." if when == "always" else f", when started in {case.folder}."
            remedy = f"Move that text into {source} or a rule, or tell the agent when to read it."
            yield Finding(problem, remedy, path=source, level="note")


def imports_in(data: bytes, path: str) -> list[str]:
    """The text files that a Markdown file names with `@`."""
    names = (found.decode() for found in _IMPORT.findall(data))
    return [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]


def refused(case: Case, host: Host) -> Iterator[Finding]:
    for source in case.delivered(host, "instructions") if host.doctor.refuses else ():
        content = text.decode(case.tree.data(source), source)
        for line, words in refused_parts(host, content):
            problem = f"It drops all of {source}, because line {line} has {words[:80]!a}."
            yield Finding(
                problem, "Say that in other words.", path=source, features=("instructions", "rules")
            )


def refused_parts(host: Host, content: str) -> list[tuple[int, str]]:
    content = unicodedata.normalize("NFKC", content[:_SCANNED])
    patterns = (p.replace(" ", r"\s+").replace("…", r"(\w+\s+){0,8}") for p in host.doctor.refuses)
    matches = filter(None, (re.search(pattern, content, re.IGNORECASE) for pattern in patterns))
    return sorted((text.line_number(content, found.start()), found[0].strip()) for found in matches)


def _carries(tree: Tree, path: str, source: str, imports: bool) -> bool:
    data = tree.data(path)
    return digest(data) == digest(tree.data(source)) or (imports and source in imports_in(data, path))


def _size(case: Case, source: str, budget: Budget) -> int:
    data = case.tree.data(source)
    return len(data if budget.unit == "bytes" else text.decode(data, source))


def _above(source: str) -> list[str]:
    folders = source.split("/")[:-1]
    return ["/".join([*folders[:depth], INSTRUCTIONS]) for depth in range(len(folders))]
