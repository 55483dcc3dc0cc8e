"""Checking a push. Rebase, cherry-pick and `--no-verify` make commits that the gate has not seen."""

from functools import partial

from msgspec.structs import replace

from everyagent.config.gate import Gate, Secrets, as_table
from everyagent.gate import history, policy, scope
from everyagent.support.finding import Finding

_CHECKS = ("secrets", "conflicts")


def findings(root: str, updates: str) -> list[Finding]:
    """Returns what blocks in the commits that no remote has. `updates` is the input of git's `pre-push`."""
    found: list[Finding] = []
    rows = [fields for fields in map(str.split, updates.splitlines()) if len(fields) >= 4]
    known = ["--remotes", *(remote_id for *_, remote_id in rows if remote_id.strip("0"))]
    with policy.Configs(root) as configs:
        for *_, local_id, _remote_ref, _remote_id in rows:
            if not local_id.strip("0"):  # The ref is being deleted.
                continue
            current = policy.for_range(root, local_id, local_id).gate
            commits = history.commits(root, "--ignore-missing", local_id, "--not", *known)
            gate_of = partial(_gate_of, configs, current)
            found += history.check(scope.for_project(root, current), commits, (), _CHECKS, gate_of)
            known.append(local_id)
    return [finding for finding in found if finding.level == "block"]


def _gate_of(configs: policy.Configs, current: Gate, commit: history.Commit) -> Gate:
    """Returns the settings that the commit would have been checked by, with today's accepted secrets."""
    versions = [configs.at(revision) for revision in (*commit.parents[:1], commit.id)]
    gate = policy.strictest(*versions) if any(versions) else current
    then, now = as_table(gate.secrets, Secrets), as_table(current.secrets, Secrets)
    return replace(gate, secrets=replace(then, accept=then.accept + now.accept))
