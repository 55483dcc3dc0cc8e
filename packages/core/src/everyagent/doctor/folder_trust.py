"""Whether the user has said yes to a host's questions about this project. We never say it for them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from everyagent import project
from everyagent.doctor.context import Case, is_on_this_machine
from everyagent.doctor.finding import Finding
from everyagent.formats.structured import lookup
from everyagent.hosts.schema.doctor import Consent, Trust
from everyagent.hosts.schema.host import Host


def missing(case: Case, host: Host) -> Iterator[Finding]:
    trust = host.doctor.trust
    if not trust or not is_on_this_machine(host) or not (features := case.in_use(host, trust.covers)):
        return
    start = f"Start {host.name} in the project's root, and"
    if not _is_trusted(case, host, trust):
        problem = f"The project is not trusted, so it goes without: {', '.join(features)}."
        yield Finding(problem, f"{start} trust the folder.", features=features)
    if agents := trust.agent_hashes and _unacknowledged_agents(case, host, trust):
        problem = f"It leaves out the subagents that are not acknowledged as they stand: {', '.join(agents)}."
        yield Finding(problem, f"{start} accept the subagents.", features=("agents",))


def is_waived(case: Case, host: Host, consent: Consent) -> bool:
    return any(os.environ.get(name) == value for name, value in consent.variables.items()) or any(
        case.holds(host, waiver) for waiver in consent.waived_by
    )


def _is_trusted(case: Case, host: Host, trust: Trust) -> bool:
    if is_waived(case, host, trust):
        return True
    verdicts = dict(_verdicts(case, host, trust))
    root = Path(case.root)
    for folder in (root, *(root.parents if trust.inherited else _checkouts(case.root))):
        if folder in verdicts:
            return verdicts[folder] in trust.grants
    return False


def _verdicts(case: Case, host: Host, trust: Trust) -> Iterator[tuple[Path, Any]]:
    for path in case.matching(host, trust.path):
        found = lookup(case.table(host, path), trust.key)
        if not isinstance(found, dict):
            found = {str(folder): True for folder in (found if isinstance(found, list) else [found])}
        for folder, entry in found.items():
            verdict = lookup(entry, trust.verdict_key)
            if os.path.isabs(folder) and "\0" not in folder and verdict is not None:
                real = Path(os.path.realpath(folder))
                yield real.parent if verdict == trust.grants_parent else real, verdict


def _checkouts(root: str) -> list[Path]:
    """The top of this checkout and, for a linked worktree, that of the main one."""
    top = next((folder for folder in (Path(root), *Path(root).parents) if (folder / ".git").exists()), None)
    return [top, Path(project.clone_state(str(top))).parents[1]] if top else []


def _unacknowledged_agents(case: Case, host: Host, trust: Trust) -> list[str]:
    known = case.table(host, trust.agent_hashes).get(case.root)
    hashes = list(known.values()) if isinstance(known, dict) else []
    paths = [path for place in host.agents for path in case.files(place)]
    return [path for path in paths if hashlib.sha256(case.tree.data(path)).hexdigest() not in hashes]
