"""The list of checks, and running it."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from everyagent import project
from everyagent.doctor import (
    approvals,
    configs,
    gate,
    hook_trust,
    hooks,
    ignored_files,
    instructions,
    packs,
    plan,
    plugins,
    servers,
    settings,
    skills_and_prompts,
)
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, for_host, tried
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record

Find = Callable[[Setup], Iterable[Finding]]


class Check(Record, frozen=True):
    name: str
    find: Find
    # Gets the fixable findings that the user agreed to, and says what it did.
    mend: Callable[[Setup, list[Finding]], Iterable[str]] | None = None
    needs: Literal["nothing", "project", "plan"] = "plan"


def each_host(find: Callable[[Setup, Host], Iterable[Finding]]) -> Find:
    return lambda setup: [finding for host in setup.hosts for finding in for_host(find, setup, host)]


def every_host(find: Callable[[Setup, Host], Iterable[Finding]]) -> Find:
    """For the user's own files, which count whether or not a project selects the host."""
    return lambda setup: [finding for host in catalog.every() for finding in for_host(find, setup, host)]


# They are mended in this order.
CHECKS = (
    Check("config", configs.unparsable, configs.reset, needs="project"),
    Check("drift", plan.drifted, plan.sync),
    Check("personal", plan.personal_drift, needs="nothing"),
    Check("plugin", plugins.stale, needs="nothing"),
    Check("pack", packs.damaged, packs.repair, needs="nothing"),
    Check("plan", plan.undelivered_sources),
    Check("gate", gate.unwired, gate.wire),
    Check("bypass", each_host(gate.bypassed)),
    Check("untrusted", gate.untrusted),
    Check("trust", each_host(approvals.missing)),
    Check("trust", every_host(hook_trust.of_user), needs="nothing"),
    Check("version", each_host(settings.too_old)),
    Check("setting", each_host(settings.unwanted)),
    Check("shadow", each_host(settings.shadowed)),
    Check("subfolder", each_host(settings.lost_in_subfolder)),
    Check("strict-json", each_host(configs.too_lenient)),
    Check("stray", each_host(ignored_files.ignored)),
    Check("stray", each_host(ignored_files.badly_listed)),
    Check("unshared", plan.unshared),
    Check("hidden", each_host(instructions.hidden)),
    Check("cut", each_host(instructions.cut)),
    Check("import", each_host(instructions.unexpanded_imports)),
    Check("refused", each_host(instructions.refused)),
    Check("rule", each_host(skills_and_prompts.faulty_rules)),
    Check("skill", each_host(skills_and_prompts.clashing_skills)),
    Check("skill", each_host(skills_and_prompts.ambiguous_skills)),
    Check("command", each_host(skills_and_prompts.clashing_commands)),
    Check("subagent", each_host(skills_and_prompts.faulty_agents)),
    Check("server", servers.unable_to_start),
    Check("server", each_host(servers.withheld)),
    Check("server", each_host(servers.declined)),
    Check("server-file", each_host(servers.misread)),
    Check("hook", hooks.unable_to_start),
    Check("hook", each_host(hooks.unfired)),
    Check("hook-file", each_host(hooks.faulty)),
    Check("hook-file", each_host(hooks.overridden)),
)


# These are about the machine on which the hosts run.
NOT_IN_CI = ("gate", "untrusted", "trust", "version", "server", "hook", "shadow")


def examine(setup: Setup, only: Container[str] | None = None) -> list[Finding]:
    """Outside a project, only the checks that need none are made."""
    checks = [check for check in CHECKS if only is None or check.name in only]
    if setup.in_ci:
        checks = [check for check in checks if check.name not in NOT_IN_CI]
    possible = {"nothing", "project", "plan"} if project.is_set_up(setup.root) else {"nothing"}
    found = []
    if "plan" in possible and any(check.needs == "plan" for check in checks):
        found = [replace(finding, check="plan") for finding in tried(plan.can_be_made, setup)]
        possible -= {"plan"} if found else set()
    for check in (check for check in checks if check.needs in possible):
        found += [replace(finding, check=check.name) for finding in tried(check.find, setup)]
    return list(dict.fromkeys(found))


def fix(root: str, agrees: Callable[[Finding], bool]) -> Iterator[str]:
    """Mends what can be mended. `agrees` is asked about each finding that has a question."""
    for check in CHECKS:
        if check.mend:
            setup = Setup(root)
            fixable = [finding for finding in examine(setup, [check.name]) if finding.fixable]
            if wanted := [finding for finding in fixable if not finding.question or agrees(finding)]:
                yield from check.mend(setup, wanted)
