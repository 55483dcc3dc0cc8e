"""An `AGENTS.md` that does not arrive whole and once: it is hidden, garbled, repeated, cut or rejected."""

import codecs
import posixpath
import re
import unicodedata
from collections.abc import Iterator

from everyagent.doctor.context import Setup, locate
from everyagent.doctor.finding import Finding
from everyagent.formats import text
from everyagent.hosts.schema.doctor import SizeLimit
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Instructions, Setting
from everyagent.sync.features.instructions import loading
from everyagent.sync.features.instructions.source import as_text, imported_files, statements, with_parents
from everyagent.sync.paths import INSTRUCTIONS

_FEATURES = ("instructions",)
_SCANNED_CHARACTERS = 65536  # The host's scanner looks no further than this.


def hidden(setup: Setup, host: Host) -> Iterator[Finding]:
    """Unlike the inventory, this counts the files that git ignores, such as a person's `CLAUDE.local.md`."""
    spec = host.instructions
    if not spec or spec.skill or _always_reads_agents_md(setup, host):
        return
    tree = setup.outcome.tree
    for source in setup.delivered(host, "instructions"):
        folder = posixpath.dirname(source)
        if not statements(tree, [source]) or loading.carriers(tree, host, folder, source, tree.read):
            continue
        loaded_beside_it = loading.loaded_files(tree, host, folder, tree.read)
        loaded = loaded_beside_it or loading.loaded_files(tree, host, "", tree.read)
        if loaded:
            path = loaded[0]
            remedy = _remedy_for_hidden(spec, source, path, is_beside_it=bool(loaded_beside_it))
            yield Finding(f"{path} hides {source}.", remedy, "hidden", path=path, features=_FEATURES)


def _remedy_for_hidden(spec: Instructions, source: str, hiding: str, *, is_beside_it: bool) -> str:
    if not (spec.own and spec.follows_imports):
        return f"Move its text into {source}, and then delete it."
    if is_beside_it:  # An import is relative to the file that it is in.
        return f"Add the line `@{posixpath.relpath(source, posixpath.dirname(hiding) or '.')}` to it."
    new_file = posixpath.join(posixpath.dirname(source), posixpath.basename(hiding))
    return f"Create {new_file} with the line `@{INSTRUCTIONS}`."


def in_utf16(setup: Setup) -> Iterator[Finding]:
    """Windows PowerShell's `>` writes UTF-16. Hosts read it as UTF-8, with a zero byte after each letter."""
    for source in sorted({path for host in setup.hosts for path in setup.delivered(host, "instructions")}):
        if is_utf16(setup.tree.data(source)):
            problem = f"{source} is in UTF-16, which reaches the model garbled."
            yield Finding(
                problem, "Save it as UTF-8.", "instructions-garbled", path=source, features=_FEATURES
            )


def is_utf16(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def repeated_by_setting(setup: Setup, host: Host) -> Iterator[Finding]:
    """Finds a setting of the user's that makes the host read `AGENTS.md` as well as our copy of it."""
    spec, setting = host.instructions, _always_reads_agents_md(setup, host)
    if not (spec and setting):
        return
    if any(target.host == host.id and target.source == INSTRUCTIONS for target in setup.outcome.plan.targets):
        yield Finding(
            f"{INSTRUCTIONS} arrives twice: `{setting.key[-1]}` loads it beside our copy, {spec.copy}.",
            f"Take that key out of {locate(host, setting.path)}.",
            "setting-repeats-instructions",
            features=_FEATURES,
            level="note",
        )


def _always_reads_agents_md(setup: Setup, host: Host) -> Setting | None:
    return next((one for one in host.doctor.always_reads_agents_md if setup.has_setting(host, one)), None)


def over_size_limit(setup: Setup, host: Host) -> Iterator[Finding]:
    limit = host.doctor.size_limit
    if not limit:
        return
    _, configured = setup.first_value(host, limit.paths, (limit.key,))
    total = configured if isinstance(configured, int) else limit.size
    sizes = {source: _size(setup, source, limit) for source in setup.delivered(host, "instructions")}
    for source, size in sizes.items():
        used_above = sum(sizes.get(path, 0) for path in with_parents(source)[:-1]) if limit.shared else 0
        has_fixed_limit = bool(limit.nested_size) and "/" in source
        room = limit.nested_size if has_fixed_limit else max(total - used_above, 0)
        if size <= room:
            continue
        problem = f"{source} is cut to {room:,} of its {size:,} {limit.unit}"
        if used_above:
            problem += f", because it shares {total:,} with the files above it"
        depends_on_model = limit.grows_with_model and configured is None and not has_fixed_limit
        if depends_on_model:
            problem += " with a small model; larger ones get more"
        remedy = "Move some of it into rules or skills"
        if limit.paths and not has_fixed_limit:
            remedy += f", or set `{limit.key} = {used_above + size}` in {locate(host, limit.paths[0])}"
        yield Finding(
            f"{problem}.",
            f"{remedy}.",
            "instructions-cut",
            path=source,
            features=_FEATURES,
            level="note" if depends_on_model else "problem",
        )


def _size(setup: Setup, source: str, limit: SizeLimit) -> int:
    data = setup.tree.data(source)
    return len(data) if limit.unit == "bytes" else len(as_text(data))


def imports_lost_in_subfolder(setup: Setup, host: Host) -> Iterator[Finding]:
    """A host that follows no imports at all is not concerned, because it gets the text as a rule."""
    if not host.doctor.loses_imports_in_subfolder or setup.folder == ".":
        return
    for source in setup.delivered(host, "instructions"):
        for path in imported_files(setup.tree, source):
            if not path.startswith(f"{setup.folder}/"):
                problem = f"Started in {setup.folder}, it does not load {path}, which {source} imports."
                remedy = f"Move that text into {source} or a rule, or start the host in the project's root."
                yield Finding(problem, remedy, "import-lost", path=source, level="note")


def rejected(setup: Setup, host: Host) -> Iterator[Finding]:
    if not host.doctor.rejected_text:
        return
    for source in setup.delivered(host, "instructions"):
        for line, words in rejected_passages(host, as_text(setup.tree.data(source))):
            yield Finding(
                f"It drops all of {source}, because line {line} has {words[:80]!a}.",
                "Say that in other words.",
                "instructions-rejected",
                path=source,
                features=("instructions", "rules"),
            )


def rejected_passages(host: Host, content: str) -> list[tuple[int, str]]:
    """Returns the passages that the host takes for an attack, each with its line number."""
    content = unicodedata.normalize("NFKC", content[:_SCANNED_CHARACTERS])
    passages = []
    for shorthand in host.doctor.rejected_text:
        pattern = shorthand.replace(" ", r"\s+").replace("…", r"(\w+\s+){0,8}")
        if match := re.search(pattern, content, re.IGNORECASE):
            passages.append((text.line_number(content, match.start()), match[0].strip()))
    return sorted(passages)
