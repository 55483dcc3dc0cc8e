"""The instruction files that a host loads for one folder, with their imports."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from everyagent.context.files import Files
from everyagent.context.model import Kind, Load, framed, size_of
from everyagent.formats import blocks, structured
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Instructions
from everyagent.support.errors import UserError
from everyagent.sync.features.instructions import loading
from everyagent.sync.features.instructions.source import imported_files
from everyagent.sync.paths import INSTRUCTIONS

_COMMENT = re.compile(r"^<!--(?:(?!<!--).)*?-->\n*", re.DOTALL | re.MULTILINE)


def in_folder(files: Files, host: Host, folder: str) -> list[Load]:
    spec = host.instructions
    if not spec or spec.skill or not _is_switched_on(files, spec):
        return []
    tree = files.tree
    paths = loading.loaded_files(tree, host, folder, files.exists)
    unique = {loading.identity(tree, spec, path, folder): path for path in reversed(paths)}
    loaded: list[tuple[Kind, str]] = []
    for path in reversed(unique.values()):
        loaded.append(("instructions", path))
        if spec.follows_imports and loading.follows_imports_in(spec, path, folder):
            loaded += [("import", imported) for imported in imported_files(tree, path)]
    if spec.copy:  # Such a host loads each file once, however many files name it.
        loaded = list({tree.real(path): (kind, path) for kind, path in reversed(loaded)}.values())
    return [load for kind, path in loaded for load in of_file(files, host, kind, path)]


def of_file(files: Files, host: Host, kind: Kind, path: str) -> Iterator[Load]:
    """Yields the file, and apart from it our hint about documents if it has that."""
    text = files.text(path).strip()
    if host.context.drops_comments:
        text = _COMMENT.sub("", text)
    if not text:
        return
    kept = text[: size_limit(files, host)] if path.endswith(INSTRUCTIONS) else text
    size = framed(host.context.instructions, path, kept, files.full_path(path))
    load = Load(kind, path, kept, size, note="" if kept == text else "cut off at the host's limit")
    hint = _documents_hint(files, path)
    if hint and hint in kept:
        yield Load("everyagent", "the hint about documents", hint, size_of(hint))
        load = replace(load, text=kept.replace(hint, ""), size=size - size_of(hint))
    yield load


def size_limit(files: Files, host: Host) -> int | None:
    """Returns how much of `AGENTS.md` the host passes on."""
    limit = host.doctor.size_limit
    if not limit:
        return None
    configured = (files.tree.table(path).get(limit.key) for path in limit.paths if "{" not in path)
    return next((size for size in configured if isinstance(size, int)), limit.size)


def _documents_hint(files: Files, path: str) -> str:
    with suppress(UserError):
        return blocks.read(files.tree.data(path), path).get("docs", "").strip()
    return ""


def _is_switched_on(files: Files, spec: Instructions) -> bool:
    """Some hosts read `AGENTS.md` only if their config lists it."""
    setting = spec.mention
    if not setting or setting.how != "item":
        return True
    listed = structured.lookup(files.tree.table(setting.path), setting.key)
    return setting.value in (listed if isinstance(listed, list) else [listed])
