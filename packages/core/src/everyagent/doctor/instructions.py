"""`AGENTS.md` hidden, cut or refused."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from everyagent.doctor.context import Setup, locate
from everyagent.doctor.finding import Finding
from everyagent.formats import text
from everyagent.hosts.schema.doctor import SizeLimit
from everyagent.hosts.schema.host import Host
from everyagent.sync.features.instructions import loading
from everyagent.sync.features.instructions.source import as_text, imported_files, statements, with_parents
from everyagent.sync.paths import INSTRUCTIONS

_FEATURES = ("instructions",)
_SCANNED = 65536  # characters; the scanner looks no further


def hidden(setup: Setup, host: Host) -> Iterator[Finding]:
    """Or doubled, by a setting of the user's that makes our copy needless."""
    spec, both = host.instructions, host.doctor.always_reads_agents_md
    if not spec:
        return
    copied = {target.source for target in setup.outcome.plan.targets if target.host == host.id}
    reads_both = both and setup.holds(host, both)
    if both and reads_both and INSTRUCTIONS in copied:
        problem = f"{INSTRUCTIONS} arrives twice: `{both.key[-1]}` loads it beside our copy, {spec.copy}."
        yield Finding(problem, f"Take that key out of {locate(host, both.path)}.", features=_FEATURES)
    for source in [] if reads_both or spec.skill else setup.delivered(host, "instructions"):
        # This looks at all files on this machine, and so finds a person's own that hide the team's.
        folder, future = posixpath.dirname(source), setup.outcome.tree
        if statements(future, [source]) and not loading.carriers(future, host, folder, source, future.read):
            loaded = [
                path for at in (folder, "") for path in loading.loaded_files(future, host, at, future.read)
            ]
            remedy = f"Move its text into {source}, and then delete it."
            if spec.own:
                remedy = f"Add the line `@{source}` to it."
            for path in loaded[:1]:
                yield Finding(f"{path} hides {source}.", remedy, path=path, features=_FEATURES, code="hidden")


def cut(setup: Setup, host: Host) -> Iterator[Finding]:
    if not (budget := host.doctor.size_limit):
        return
    chosen = setup.setting(host, budget.paths, (budget.key,))[1]
    limit = chosen if isinstance(chosen, int) else budget.size
    sizes = {source: _size(setup, source, budget) for source in setup.delivered(host, "instructions")}
    for source, size in sizes.items():
        above = sum(sizes.get(path, 0) for path in with_parents(source)[:-1]) if budget.shared else 0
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


def unexpanded_imports(setup: Setup, host: Host) -> Iterator[Finding]:
    """Hosts that follow no imports at all get the text as a rule, which the inventory reports on."""
    if not host.doctor.loses_imports_in_subfolder or setup.folder == ".":
        return
    for source in setup.delivered(host, "instructions"):
        for path in imported_files(setup.tree, source):
            if not path.startswith(f"{setup.folder}/"):
                problem = f"Started in {setup.folder}, it does not load {path}, which {source} imports."
                remedy = f"Move that text into {source} or a rule, or start the host in the project's root."
                yield Finding(problem, remedy, path=source, level="note", code="import-lost")


def refused(setup: Setup, host: Host) -> Iterator[Finding]:
    for source in setup.delivered(host, "instructions") if host.doctor.rejected_text else ():
        content = as_text(setup.tree.data(source))
        for line, words in refused_parts(host, content):
            problem = f"It drops all of {source}, because line {line} has {words[:80]!a}."
            yield Finding(
                problem, "Say that in other words.", path=source, features=("instructions", "rules")
            )


def refused_parts(host: Host, content: str) -> list[tuple[int, str]]:
    content = unicodedata.normalize("NFKC", content[:_SCANNED])
    patterns = (p.replace(" ", r"\s+").replace("…", r"(\w+\s+){0,8}") for p in host.doctor.rejected_text)
    matches = filter(None, (re.search(pattern, content, re.IGNORECASE) for pattern in patterns))
    return sorted((text.line_number(content, found.start()), found[0].strip()) for found in matches)


def _size(setup: Setup, source: str, budget: SizeLimit) -> int:
    data = setup.tree.data(source)
    return len(data if budget.unit == "bytes" else as_text(data))
