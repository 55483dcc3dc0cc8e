"""The team's and hand-written hooks that run twice, or cannot run."""

import os
import re
from collections.abc import Iterator

from everyagent.doctor.context import Setup, missing_program_level
from everyagent.doctor.finding import Finding
from everyagent.doctor.hook_files import declared
from everyagent.hook_protocol import launcher
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.support import programs

_OURS = re.compile(rf"{re.escape(launcher.PATH)}|everyagent hook ")
# A command that plainly starts with a program; of any other we say nothing.
_PROGRAM = re.compile(r"""(?:"?\$\{?\w+_PROJECT_DIR\}?"?(?=/)(?P<rooted>))?(?P<name>[\w./-]+)"?(?: [^|]*)?""")
_SHELL_WORD = re.compile(
    r"if|for|while|until|setup|cd|command|echo|eval|exec|exit|export|read|set|source|test|true|type|\."
)


def unable_to_start(setup: Setup) -> Iterator[Finding]:
    for name, hook in setup.config.hooks.items() if setup.config.has("hooks") else ():
        if program := _missing_program(setup.root, hook.command):
            problem = f"The hook {name} cannot start: there is no program {program}."
            yield Finding(
                problem,
                "Install it or make it executable, or correct the hook's `command`.",
                level=missing_program_level(setup, program),
            )


def unfired(setup: Setup, host: Host) -> Iterator[Finding]:
    for name, hook in setup.config.hooks_of(host.id).items() if setup.config.has("hooks", host.id) else ():
        is_for_commands = not hook.event.endswith("-tool") or re.fullmatch(hook.matcher or ".*", "Bash")
        if is_for_commands and (when := host.doctor.skipped_events.get(hook.event)):
            problem = f"The hook {name} does not run {when}."
            yield Finding(problem, "Do not rely on it for that in this host.", level="note")


def faulty(setup: Setup, host: Host) -> Iterator[Finding]:
    first: dict[tuple[str, str, str], str] = {}
    for hook in (hook for pattern in host.doctor.hook_files for hook in declared(setup, host, pattern)):
        command, path, matcher = hook.command, hook.path, hook.matcher or ""
        if _OURS.search(command):  # ours act once, and succeed where we are missing
            continue
        other = first.setdefault((_kind(hook.event), matcher.lower(), command), path)
        if other != path and host.doctor.repeats_hooks:
            problem = f"The hook `{command}` runs twice, from {other} and from {path}."
            yield Finding(problem, "Keep one, or declare it under [hooks] in the config.", path=path)
        for slip in host.doctor.misread_hooks:
            if slip.applies_to({"event": hook.event, "matcher": matcher} | hook.entry, path):
                yield Finding(f"The hook `{command}` in {path} {slip.effect}.", slip.remedy, path=path)
        if program := _missing_program(setup.root, command):
            problem = f"A hook in {path} cannot start: there is no program {program}."
            yield Finding(
                problem,
                "Install it, or take the hook out: it may block every call.",
                path=path,
                level=missing_program_level(setup, program),
            )


def overridden(setup: Setup, host: Host) -> Iterator[Finding]:
    if not host.events:
        return
    for path in [path for path in host.events.override_files if setup.data(host, path)][:1]:
        table = setup.table(host, path)
        there = {(hook.event, hook.command) for hook in declared(setup, host, path)}
        hooks = (hook for hook in declared(setup, host, host.events.path) if hook.event in table)
        if events := dict.fromkeys(hook.event for hook in hooks if (hook.event, hook.command) not in there):
            problem = f"{path} hides the hooks in {host.events.path} for {', '.join(events)}."
            remedy = "Move yours there. `everyagent sync` moves ours, unless git ignores that file."
            yield Finding(problem, remedy, path=path, features=("hooks",))


def _kind(event: str) -> str:
    names = (pair for host in catalog.every() if host.events for pair in host.events.names.items())
    return next((kind for kind, name in names if name == event), event.lower())


def _missing_program(root: str, command: str) -> str:
    found = _PROGRAM.fullmatch(command)
    if not found or _SHELL_WORD.fullmatch(found["name"]):
        return ""
    name = found["name"] if found["rooted"] is None else f".{found['name']}"
    path = os.path.join(root, name)
    # On Windows the host's shell runs a script that is no program.
    is_found = programs.find(path) or (os.name == "nt" and os.path.isfile(path))
    return "" if (is_found if "/" in name else programs.find(name)) else name
