"""Whether git asks the gate, and the gate may run what the config names."""

import os
from collections.abc import Iterator

from everyagent import project
from everyagent.doctor.context import Case
from everyagent.doctor.finding import Finding
from everyagent.gate import formatters, state, trust
from everyagent.gate.git_hooks import hooks, install, program
from everyagent.hosts.schema.host import Host


def unwired(case: Case) -> Iterator[Finding]:
    if not case.config.has("gate"):
        return
    remedy = "Run `everyagent sync`."
    python = next(iter(project.clone_store(case.root).read_lines(state.PROGRAM)), "")
    if project.checkout(case.root) is None:
        yield Finding("There is no git repository, so there is no gate.", f"Run `git init`. {remedy}")
    elif not hooks.is_installed(case.root):
        yield Finding("Git's hooks do not ask the gate.", remedy, features=("gate",), fixable=True)
    elif not os.access(python, os.X_OK):
        problem = "The Python that this clone's hooks start has gone, so they depend on the PATH."
        yield Finding(problem, remedy, fixable=True)


def bypassed(case: Case, host: Host) -> Iterator[Finding]:
    needs_hooks = host.events and host.events.skips_git_hooks and case.delivered(host, "gate")
    if needs_hooks and not case.delivered(host, "hooks"):
        problem = "Its shell switches git's hooks off, and the config leaves out ours, so it has no gate."
        yield Finding(problem, "Take `hooks` out of `without`.", features=("gate",))


def wire(case: Case, _findings: list[Finding]) -> Iterator[str]:
    program.record(case.root)
    install.ensure_installed(case.root)
    if hooks.is_installed(case.root):
        yield "Wired the commit gate's git hooks."


def untrusted(case: Case) -> Iterator[Finding]:
    """Not for `--fix`: only `init` and `sync` grant trust."""
    config, gate = case.config, case.config.gate
    if config.has("gate"):
        commands = [command.run for command in gate.commands.values() if command.mode != "off"]
        for command in (*commands, *formatters.commands_in_use(case.root, gate)):
            if not trust.is_trusted(case.root, command):
                yield Finding(f"The gate does not run `{command}`.", trust.REMEDY)
    for name, hook in config.hooks.items() if config.has("hooks") else ():
        if not trust.is_trusted(case.root, trust.describe_hook(hook.event, hook.command)):
            yield Finding(f"The hook {name} does not run.", trust.REMEDY)
