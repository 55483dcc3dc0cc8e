"""Whether git asks the gate, and the gate may run what the config names."""

import os
from collections.abc import Iterator

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.gate import formatters, state, trust
from everyagent.gate.git_hooks import hooks
from everyagent.hosts.schema.host import Host


def unwired(setup: Setup) -> Iterator[Finding]:
    if not setup.config.has("gate"):
        return
    remedy = "Run `everyagent sync`."
    python = next(iter(project.clone_store(setup.root).read_lines(state.PROGRAM)), "")
    if project.checkout(setup.root) is None:
        yield Finding(
            "There is no git repository, so there is no gate.",
            f"Run `git init`. {remedy}",
            code="no-repository",
        )
        return
    gaps = hooks.gaps(setup.root)
    yield from dict.fromkeys(_gap_finding(gap) for gap in gaps if gap.remedy or not gap.needs_old_git)
    if python and not os.access(python, os.X_OK):
        problem = "The Python that this clone's hooks start has gone, so they depend on the PATH."
        yield Finding(problem, remedy, fixable=True, code="gate-python-missing")


def _gap_finding(gap: hooks.Gap) -> Finding:
    if not gap.remedy:
        problem, remedy = "Git's hooks do not ask the gate.", "Run `everyagent sync`."
        return Finding(problem, remedy, features=("gate",), fixable=True, code="gate-not-installed")
    if gap.needs_old_git:
        problem = f"With a git before 2.54, such as an editor's own, the gate does not check {gap.subject}."
        return Finding(problem, gap.remedy, level="note", code="gate-needs-line")
    features = ("gate",) if gap.subject == "commits" else ()
    problem = f"The gate does not check {gap.subject}."
    return Finding(problem, gap.remedy, features=features, code="gate-needs-line")


def bypassed(setup: Setup, host: Host) -> Iterator[Finding]:
    needs_hooks = host.events and host.events.skips_git_hooks and setup.delivered(host, "gate")
    if needs_hooks and not setup.delivered(host, "hooks"):
        problem = "Its shell switches git's hooks off, and the config leaves out ours, so it has no gate."
        yield Finding(problem, "Take `hooks` out of `without`.", features=("gate",), code="gate-bypassed")


def wire(setup: Setup, _findings: list[Finding]) -> Iterator[str]:
    hooks.install(setup.root)
    if hooks.is_installed(setup.root):
        yield "Installed the commit gate's git hooks."


def untrusted(setup: Setup) -> Iterator[Finding]:
    """Not for `--fix`: only `init` and `sync` grant trust."""
    config, gate = setup.config, setup.config.gate
    if config.has("gate"):
        commands = [command.run for command in gate.commands.values() if command.mode != "off"]
        for command in (*commands, *formatters.commands_in_use(setup.root, gate)):
            if not trust.is_trusted(setup.root, command):
                yield Finding(f"The gate does not run `{command}`.", trust.REMEDY, code="command-untrusted")
    for name, hook in config.hooks.items() if config.has("hooks") else ():
        if not trust.is_trusted(setup.root, trust.describe_hook(hook.event, hook.command)):
            yield Finding(f"The hook {name} does not run.", trust.REMEDY, code="command-untrusted")
