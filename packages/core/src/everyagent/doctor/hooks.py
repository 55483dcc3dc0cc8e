"""Hooks, from the config or written by hand in a host's files, that cannot run or that run twice."""

import os
import re
from collections.abc import Iterator

from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.doctor.hook_files import HookEntry, read_hooks
from everyagent.hook_protocol import launcher
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.support import programs

_OUR_COMMAND = re.compile(rf"{re.escape(launcher.PATH)}|everyagent hook ")
# A command that simply starts one program, perhaps as `"$CLAUDE_PROJECT_DIR"/path`. We check no other.
_SIMPLE_COMMAND = re.compile(
    r"""(?P<project_dir>"?\$\{?\w+_PROJECT_DIR\}?"?(?=/))?(?P<program>[\w./-]+)"?(?: [^|]*)?"""
)
_SHELL_BUILTIN = re.compile(
    r"if|for|while|until|case|cd|command|echo|eval|exec|exit|export|read|set|source|test|true|type|\."
)


def unable_to_start(setup: Setup) -> Iterator[Finding]:
    if not setup.config.has("hooks"):
        return
    for name, hook in setup.config.hooks.items():
        if program := _missing_program(setup.root, hook.command):
            yield Finding(
                f"The hook {name} cannot start: there is no program {program}.",
                "Install it or make it executable, or correct the hook's `command`.",
                "hook-program-missing",
                level=setup.missing_program_level(program),
            )


def skipped_events(setup: Setup, host: Host) -> Iterator[Finding]:
    if not setup.config.has("hooks", host.id):
        return
    for name, hook in setup.config.hooks_of(host.id).items():
        when = host.doctor.skipped_events.get(hook.event)
        # The tool events that hosts skip are those of shell commands.
        is_affected = not hook.event.endswith("-tool") or re.fullmatch(hook.matcher or ".*", "Bash")
        if when and is_affected:
            problem = f"The hook {name} does not run {when}."
            yield Finding(
                problem, "Do not rely on it for that in this host.", "hook-event-skipped", level="note"
            )


def written_by_hand(setup: Setup, host: Host) -> Iterator[Finding]:
    # Our own hooks are left out: they act only once, and succeed where everyagent is not installed.
    hooks = [
        hook
        for hook in read_hooks(setup, host, *host.doctor.hook_files)
        if not _OUR_COMMAND.search(hook.command)
    ]
    if host.doctor.repeats_hooks:
        yield from _duplicates(hooks)
    for hook in hooks:
        yield from _misread(host, hook)
        yield from _without_program(setup, hook)


def hidden_by_another_file(setup: Setup, host: Host) -> Iterator[Finding]:
    """For a host in which an event in one file replaces that event's hooks in its main file."""
    if not host.events:
        return
    path = next((path for path in host.events.override_files if setup.data(host, path)), None)
    if not path:
        return
    replaced_events = setup.table(host, path)
    kept = {(hook.event, hook.command) for hook in read_hooks(setup, host, path)}
    events = dict.fromkeys(
        hook.event
        for hook in read_hooks(setup, host, host.events.path)
        if hook.event in replaced_events and (hook.event, hook.command) not in kept
    )
    if events:
        yield Finding(
            f"{path} hides the hooks in {host.events.path} for {', '.join(events)}.",
            f"Run `everyagent sync`, and copy the hooks that are still hidden then into {path}.",
            "hook-file-hidden",
            path=path,
            features=("hooks",),
        )


def _duplicates(hooks: list[HookEntry]) -> Iterator[Finding]:
    first_paths: dict[tuple[str, str, str], str] = {}
    for hook in hooks:
        identity = (_our_event_name(hook.event), (hook.matcher or "").lower(), hook.command)
        first_path = first_paths.setdefault(identity, hook.path)
        if first_path != hook.path:
            yield Finding(
                f"The hook `{hook.command}` runs twice, from {first_path} and from {hook.path}.",
                "Take it out of the file that only this host reads.",
                "hook-twice",
                path=hook.path,
                level="note",
            )


def _misread(host: Host, hook: HookEntry) -> Iterator[Finding]:
    entry = {"event": hook.event, "matcher": hook.matcher or ""} | hook.fields
    for kind in host.doctor.misread_hooks:
        if kind.applies_to(entry, hook.path):
            problem = f"The hook `{hook.command}` in {hook.path} {kind.effect}."
            yield Finding(problem, kind.remedy, "hook-misread", path=hook.path, level=kind.level)


def _without_program(setup: Setup, hook: HookEntry) -> Iterator[Finding]:
    program = _missing_program(setup.root, hook.command)
    if not program:
        return
    level = setup.missing_program_level(program)
    if setup.in_ci and level == "note":
        return  # Which programs a CI job has says nothing about the developers' machines.
    yield Finding(
        f"A hook in {hook.path} cannot start: there is no program {program}.",
        "Install it, or take the hook out: it may block every call.",
        "hook-program-missing",
        path=hook.path,
        level=level,
    )


def _our_event_name(event: str) -> str:
    """Translates any host's name of an event, because some hosts accept the names of others."""
    for host in catalog.every():
        if host.events:
            for ours, theirs in host.events.names.items():
                if theirs == event:
                    return ours
    return event.lower()


def _missing_program(root: str, command: str) -> str | None:
    """Returns the program that a command starts, if we can tell that it does not exist."""
    match = _SIMPLE_COMMAND.fullmatch(command)
    if not match or _SHELL_BUILTIN.fullmatch(match["program"]):
        return None
    program = f".{match['program']}" if match["project_dir"] else match["program"]
    if "/" not in program:
        return None if programs.find(program) else program
    path = os.path.join(root, program)
    # On Windows, the host's shell also runs a script that is not an executable.
    exists = programs.find(path) or (os.name == "nt" and os.path.isfile(path))
    return None if exists else program
