"""A quick test that lets an ordinary commit skip the plan. It loads none of the engine."""

import json

from everyagent import project


def concerns_setup(root: str, paths: list[str]) -> bool:
    """Whether a change to `paths`, which are relative to `root`, could make the setup drift."""
    if any(path.startswith((".everyagent/", ".agents/")) or _may_instruct(path) for path in paths):
        return True
    lines = project.read(root, project.LOCK).split(b"\n")
    owned = {line.partition(b',"kind"')[0].removeprefix(b'{"path":') for line in lines}
    return any(json.dumps(path, ensure_ascii=False).encode(errors="replace") in owned for path in paths)


def _may_instruct(path: str) -> bool:
    """Hosts name their instruction files in capitals."""
    stem, _, suffix = path.rpartition("/")[2].partition(".")
    return suffix == "md" and stem.isupper() and stem not in ("README", "CHANGELOG")
