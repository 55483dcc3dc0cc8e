"""A quick test that lets an ordinary commit skip the drift check. It imports none of the planning code."""

from everyagent.sync.lockfile import light_reader


def concerns_setup(root: str, paths: list[str]) -> bool:
    """Whether a change to `paths`, which are relative to `root`, could make the setup drift."""
    if any(path.startswith((".everyagent/", ".agents/")) or _may_be_instructions(path) for path in paths):
        return True
    owned = {entry.get(key) for entry in light_reader.shared_entries(root) for key in ("path", "source")}
    return not owned.isdisjoint(paths)


def _may_be_instructions(path: str) -> bool:
    """Hosts name their instruction files in capitals, like `AGENTS.md`."""
    stem, _, suffix = path.rpartition("/")[2].partition(".")
    return suffix == "md" and stem.isupper() and stem not in ("README", "CHANGELOG")
