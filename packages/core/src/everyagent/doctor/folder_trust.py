"""Whether the user has told a host to trust this project's folder and its subagents."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from everyagent import project
from everyagent.doctor.context import Setup, as_list
from everyagent.doctor.finding import Finding
from everyagent.formats.structured import lookup
from everyagent.hosts.schema.doctor import FolderTrust
from everyagent.hosts.schema.host import Host


def missing(setup: Setup, host: Host) -> Iterator[Finding]:
    trust = host.doctor.folder_trust
    if not trust:
        return
    features = setup.in_use(host, trust.features)
    if not features:
        return
    if not _is_trusted(setup, host, trust):
        yield Finding(
            f"The project is not trusted, so it goes without: {', '.join(features)}.",
            f"Start {host.name} in the project's root, and trust the folder.",
            "folder-untrusted",
            features=features,
        )
    if subagents := _unaccepted_subagents(setup, host, trust):
        yield Finding(
            f"It leaves out the subagents that are not acknowledged as they stand: {', '.join(subagents)}.",
            f"Start {host.name} in the project's root, and accept the subagents.",
            "subagent-untrusted",
            features=("agents",),
        )


def _is_trusted(setup: Setup, host: Host, trust: FolderTrust) -> bool:
    if setup.is_waived(host, trust):
        return True
    answers = dict(_recorded_answers(setup, host, trust))
    root = Path(setup.root)
    other_folders = root.parents if trust.inherited else _checkout_roots(root)
    for folder in (root, *other_folders):
        if folder in answers:
            return answers[folder] in trust.trusted_values
    return False


def _recorded_answers(setup: Setup, host: Host, trust: FolderTrust) -> Iterator[tuple[Path, Any]]:
    """Yields each folder that the host has asked the user about, with the answer."""
    for path in setup.glob(host, trust.path):
        entries = setup.value(host, path, trust.key)
        if not isinstance(entries, dict):  # One trusted folder, or a list of them.
            entries = {str(folder): True for folder in as_list(entries)}
        for folder, entry in entries.items():
            answer = lookup(entry, trust.verdict_key)
            if os.path.isabs(folder) and "\0" not in folder and answer is not None:
                real = Path(os.path.realpath(folder))
                yield (real.parent if answer == trust.parent_value else real), answer


def _checkout_roots(root: Path) -> list[Path]:
    """Returns the top of this checkout and of the main checkout. They differ in a linked worktree."""
    for folder in (root, *root.parents):
        if (folder / ".git").exists():
            return [folder, Path(project.clone_state(str(folder))).parents[1]]
    return []


def _unaccepted_subagents(setup: Setup, host: Host, trust: FolderTrust) -> list[str]:
    if not trust.agent_hashes:
        return []
    accepted = setup.table(host, trust.agent_hashes).get(setup.root)
    hashes = list(accepted.values()) if isinstance(accepted, dict) else []
    paths = [path for place in host.agents for path in setup.files(place)]
    return [path for path in paths if hashlib.sha256(setup.tree.data(path)).hexdigest() not in hashes]
