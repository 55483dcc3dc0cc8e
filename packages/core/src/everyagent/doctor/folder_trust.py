"""Whether the user has said yes to a host's questions about this project. We never say it for them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from everyagent import project
from everyagent.doctor.context import Setup, is_on_this_machine
from everyagent.doctor.finding import Finding
from everyagent.formats.structured import lookup
from everyagent.hosts.schema.doctor import Approval, FolderTrust
from everyagent.hosts.schema.host import Host


def missing(setup: Setup, host: Host) -> Iterator[Finding]:
    trust = host.doctor.folder_trust
    if not trust or not is_on_this_machine(host) or not (features := setup.in_use(host, trust.features)):
        return
    start = f"Start {host.name} in the project's root, and"
    if not _is_trusted(setup, host, trust):
        problem = f"The project is not trusted, so it goes without: {', '.join(features)}."
        yield Finding(problem, f"{start} trust the folder.", features=features)
    if agents := trust.agent_hashes and _unacknowledged_agents(setup, host, trust):
        problem = f"It leaves out the subagents that are not acknowledged as they stand: {', '.join(agents)}."
        yield Finding(problem, f"{start} accept the subagents.", features=("agents",))


def is_waived(setup: Setup, host: Host, consent: Approval) -> bool:
    return any(os.environ.get(name) == value for name, value in consent.variables.items()) or any(
        setup.holds(host, waiver) for waiver in consent.waived_by
    )


def _is_trusted(setup: Setup, host: Host, trust: FolderTrust) -> bool:
    if is_waived(setup, host, trust):
        return True
    verdicts = dict(_verdicts(setup, host, trust))
    root = Path(setup.root)
    for folder in (root, *(root.parents if trust.inherited else _checkouts(setup.root))):
        if folder in verdicts:
            return verdicts[folder] in trust.trusted_values
    return False


def _verdicts(setup: Setup, host: Host, trust: FolderTrust) -> Iterator[tuple[Path, Any]]:
    for path in setup.matching(host, trust.path):
        found = lookup(setup.table(host, path), trust.key)
        if not isinstance(found, dict):
            found = {str(folder): True for folder in (found if isinstance(found, list) else [found])}
        for folder, entry in found.items():
            verdict = lookup(entry, trust.verdict_key)
            if os.path.isabs(folder) and "\0" not in folder and verdict is not None:
                real = Path(os.path.realpath(folder))
                yield real.parent if verdict == trust.parent_value else real, verdict


def _checkouts(root: str) -> list[Path]:
    """The top of this checkout and, for a linked worktree, that of the main one."""
    top = next((folder for folder in (Path(root), *Path(root).parents) if (folder / ".git").exists()), None)
    return [top, Path(project.clone_state(str(top))).parents[1]] if top else []


def _unacknowledged_agents(setup: Setup, host: Host, trust: FolderTrust) -> list[str]:
    known = setup.table(host, trust.agent_hashes).get(setup.root)
    hashes = list(known.values()) if isinstance(known, dict) else []
    paths = [path for place in host.agents for path in setup.files(place)]
    return [path for path in paths if hashlib.sha256(setup.tree.data(path)).hexdigest() not in hashes]
