"""A quick test that lets an ordinary commit skip the drift check. It imports none of the planning code."""

from everyagent import project
from everyagent.sync.lockfile import light_reader

_CONFIG_SUFFIXES = (".json", ".jsonc", ".toml", ".yaml", ".yml")


def concerns_setup(root: str, paths: list[str]) -> bool:
    """Whether a change to `paths`, which are relative to `root`, could make the setup drift."""
    if not paths or any(_is_in_hidden_place(path) or _may_be_instructions(path) for path in paths):
        return bool(paths)
    if not project.worktree_store(root).exists(project.LOCAL_LOCK) and any(map(_may_be_listed, paths)):
        return True
    owned = {entry.get(key) for entry in light_reader.all_entries(root) for key in ("path", "source")}
    return not owned.isdisjoint(paths)


def _is_in_hidden_place(path: str) -> bool:
    """The sources and nearly all of the hosts' files are in such a place."""
    return "/." in f"/{path}" and not path.startswith(".github/workflows/")


def _may_be_instructions(path: str) -> bool:
    """Hosts name their instruction files in capitals, like `AGENTS.md`."""
    stem, _, suffix = path.rpartition("/")[2].partition(".")
    return suffix == "md" and stem.isupper() and stem not in ("README", "CHANGELOG")


def _may_be_listed(path: str) -> bool:
    """A clone has no list of our files before its first `sync`. This may be a host's config, or an import."""
    return path.endswith(".md") or ("/" not in path and path.endswith(_CONFIG_SUFFIXES))
