"""Files and keys that look as if a host would read them although it does not, and its lists of plugins."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from everyagent.doctor.context import Setup, is_user_path, locate
from everyagent.doctor.finding import Finding
from everyagent.formats import frontmatter, paragraphs
from everyagent.hosts.schema.doctor import IgnoredFile
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.sync.features.instructions.source import as_text
from everyagent.sync.paths import SKILL_FILE

_TEXT_FEATURES = ("instructions", "rules", "skills", "commands", "agents")


def never_read(setup: Setup, host: Host) -> Iterator[Finding]:
    for kind in host.doctor.ignored_files:
        for path in setup.glob(host, *kind.paths):
            # A file in the user's home may be there for another program, and is not the project's loss.
            level = "note" if is_user_path(path) else kind.level
            if kind.key:
                if _has_key(setup, host, kind, path):
                    problem = f"It ignores `{'.'.join(kind.key)}` in {path}."
                    yield Finding(problem, kind.remedy, "ignored-key", path=path, level=level)
            elif setup.data(host, path).strip() and not _arrives_anyway(setup, host, kind, path):
                yield Finding(f"It ignores {path}.", kind.remedy, "ignored-file", path=path, level=level)


def listed_plugins(setup: Setup, host: Host) -> Iterator[Finding]:
    """Both findings are notes: a missing plugin may not be built yet, and a double loses nothing."""
    for config, key in host.doctor.plugin_lists.items():
        for name in setup.strings(host, config, (key,)):
            if not name.startswith("./"):
                continue  # This is a package.
            path = posixpath.normpath(posixpath.join(posixpath.dirname(config), name))
            plugin = f"{name}, which `{key}` in {locate(host, config)} names"
            real = setup.tree.real(path)
            if real and not setup.disk.kind(real):
                problem = f"It skips {plugin}: there is no such file."
                remedy = "Correct the path, or take it out."
                yield Finding(problem, remedy, "listed-plugin-missing", path=config, level="note")
            for copy in _auto_loaded_copies(setup, host, path):
                problem = f"It loads both {plugin}, and its copy {copy}."
                yield Finding(problem, f"Delete {copy}.", "listed-plugin-twice", path=config, level="note")


def _auto_loaded_copies(setup: Setup, host: Host, path: str) -> list[str]:
    data = setup.tree.data(path)
    if not data:
        return []
    # A file that the listed path merely links to is the only copy, and must not be offered for deletion.
    return [
        other
        for other in setup.glob(host, *host.doctor.auto_loaded_plugins)
        if setup.tree.real(other) != setup.tree.real(path) and setup.tree.data(other) == data
    ]


def _has_key(setup: Setup, host: Host, kind: IgnoredFile, path: str) -> bool:
    if not kind.if_relative:
        return setup.value(host, path, kind.key) is not None
    listed = setup.strings(host, path, kind.key)
    return any(not is_user_path(name) and not name.startswith("$") for name in listed)


def _arrives_anyway(setup: Setup, host: Host, kind: IgnoredFile, path: str) -> bool:
    """Whether the host gets the content of an ignored file in another way."""
    data = setup.data(host, path)
    name = posixpath.basename(path).encode(errors="replace")
    loaders = [setup.data(host, other) for other in setup.glob(host, *kind.unless_in)]
    if any(name in loader or loader == data for loader in loaders):
        return True
    if path.endswith(".md"):
        return _text_arrives(setup, host, path)
    if path.endswith(".json"):
        servers = setup.table(host, path).get("mcpServers")
        return isinstance(servers, dict) and servers.keys() <= set(setup.delivered(host, "mcp"))
    return False


def _text_arrives(setup: Setup, host: Host, path: str) -> bool:
    """Whether the texts that the host gets say all that the file says, or tell the model to read it."""
    lacking = paragraphs.statements(_body(setup.data(host, path), path))
    for feature in _TEXT_FEATURES:
        for item in setup.inventory.arriving(host.id, feature):
            if item.path == path and not item.is_source:
                continue  # This is the ignored file itself.
            source = f"{item.path}/{SKILL_FILE}" if feature == "skills" else item.path
            text = _body(setup.outcome.tree.data(source), source)
            if path in text:
                return True
            lacking -= paragraphs.statements(text)
    return not lacking


def _body(data: bytes, path: str) -> str:
    with suppress(UserError):
        return frontmatter.read(data, path).body
    return as_text(data)
