"""The list of checks, and running them."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from everyagent import project
from everyagent.doctor import (
    approvals,
    broken_configs,
    budget,
    drift,
    gate,
    hook_trust,
    hooks,
    ignored_files,
    inherited,
    instructions,
    inventory,
    references,
    servers,
    settings,
    skills_and_prompts,
    user_setup,
)
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, HostCheck, for_host, report_errors
from everyagent.hosts import catalog
from everyagent.support.record import Record

Find = Callable[[Setup], Iterator[Finding]]


class Check(Record, frozen=True):
    name: str
    find: Find
    # Fixes the findings that the user agreed to, and yields a line for each thing that it did.
    fix: Callable[[Setup, list[Finding]], Iterable[str]] | None = None
    needs: Literal["nothing", "project", "plan"] = "plan"


def selected_hosts(check: HostCheck) -> Find:
    """Runs a check for each host that the project has selected."""

    def find(setup: Setup) -> Iterator[Finding]:
        for host in setup.hosts:
            yield from for_host(check, setup, host)

    return find


def all_hosts(check: HostCheck) -> Find:
    """Runs a check of the user's own files, which matter whether or not a project selects the host."""

    def find(setup: Setup) -> Iterator[Finding]:
        for host in catalog.every():
            yield from for_host(check, setup, host)

    return find


# `--fix` goes through them in this order.
CHECKS = (
    Check("config", broken_configs.unparsable, broken_configs.reset, needs="project"),
    Check("reference", references.stale, references.rename),
    Check("drift", drift.in_project, drift.sync),
    Check("personal", user_setup.personal_drift, needs="nothing"),
    Check("plugin", user_setup.stale_plugins, needs="nothing"),
    Check("pack", user_setup.damaged_packs, user_setup.repair_packs, needs="nothing"),
    Check("plan", inventory.undelivered_sources),
    Check("gate", gate.unwired, gate.wire),
    Check("extends", inherited.overruled_checks),
    Check("extends", inherited.unknown_skips),
    Check("bypass", selected_hosts(gate.bypassed)),
    Check("untrusted", gate.untrusted),
    Check("trust", selected_hosts(approvals.missing)),
    Check("trust", all_hosts(hook_trust.in_user_setup), needs="nothing"),
    Check("version", selected_hosts(settings.too_old)),
    Check("setting", selected_hosts(settings.wrong_values)),
    Check("shadow", selected_hosts(settings.replaced_by_project)),
    Check("subfolder", selected_hosts(settings.lost_in_subfolder)),
    Check("strict-json", selected_hosts(broken_configs.not_strict_json)),
    Check("stray", selected_hosts(ignored_files.never_read)),
    Check("stray", selected_hosts(ignored_files.listed_plugins)),
    Check("unshared", inventory.unshared),
    Check("hidden", selected_hosts(instructions.hidden)),
    Check("hidden", selected_hosts(instructions.repeated_by_setting)),
    Check("encoding", instructions.in_utf16),
    Check("cut", selected_hosts(instructions.over_size_limit)),
    Check("budget", budget.exceeded),
    Check("import", selected_hosts(instructions.imports_lost_in_subfolder)),
    Check("refused", selected_hosts(instructions.rejected)),
    Check("rule", selected_hosts(skills_and_prompts.rules_that_repeat_instructions)),
    Check("rule", selected_hosts(skills_and_prompts.clashing_rules)),
    Check("skill", selected_hosts(skills_and_prompts.clashing_skills)),
    Check("skill", selected_hosts(skills_and_prompts.ambiguous_skills)),
    Check("command", selected_hosts(skills_and_prompts.clashing_commands)),
    Check("subagent", selected_hosts(skills_and_prompts.invalid_subagents)),
    Check("server", servers.unable_to_start),
    Check("server", selected_hosts(servers.withheld_secrets)),
    Check("server", selected_hosts(servers.declined)),
    Check("server-file", selected_hosts(servers.misread)),
    Check("hook", hooks.unable_to_start),
    Check("hook", selected_hosts(hooks.skipped_events)),
    Check("hook-file", selected_hosts(hooks.written_by_hand)),
    Check("hook-file", selected_hosts(hooks.hidden_by_another_file)),
)

# These checks are about a developer's clone, machine and home, none of which a CI job has.
NOT_IN_CI = (
    "personal",
    "plugin",
    "pack",
    "gate",
    "untrusted",
    "trust",
    "version",
    "shadow",
    "server",
    "hook",
)


def run(setup: Setup, only: Container[str] | None = None) -> list[Finding]:
    """Runs every check that can run here, or just those whose names are in `only`."""
    checks = [check for check in CHECKS if only is None or check.name in only]
    if setup.in_ci:
        checks = [check for check in checks if check.name not in NOT_IN_CI]
    if not project.is_set_up(setup.root):
        checks = [check for check in checks if check.needs == "nothing"]

    findings = []
    if any(check.needs == "plan" for check in checks):
        findings = _run_one(Check("plan", inventory.planning_errors), setup)
    if findings:
        checks = [check for check in checks if check.needs != "plan"]

    for check in checks:
        findings += _run_one(check, setup)
    return list(dict.fromkeys(findings))


def fix(root: str, user_agrees: Callable[[Finding], bool], *, in_ci: bool) -> Iterator[str]:
    """Fixes what can be fixed, and yields what it did. `user_agrees` answers a finding's question."""
    for check in CHECKS:
        if not check.fix:
            continue
        setup = Setup(root, in_ci=in_ci)  # A new one, because the previous fix may have changed files.
        fixable = [finding for finding in run(setup, [check.name]) if finding.fixable]
        agreed = [finding for finding in fixable if not finding.question or user_agrees(finding)]
        if agreed:
            yield from check.fix(setup, agreed)


def _run_one(check: Check, setup: Setup) -> list[Finding]:
    return [replace(finding, check=check.name) for finding in report_errors(check.find(setup))]
