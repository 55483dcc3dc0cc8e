"""Generating the launcher script, the commands with which hosts start it, and the JavaScript shims.

Codex ties its trust to a hook's exact definition. If a command here changes, every user must approve the
hooks again.

The `*commands` functions return the same command in several forms. A descriptor's `entry` picks one by name:

    sh                for a POSIX shell
    powershell        for PowerShell
    sh_or_powershell  for a host that uses one of the two, depending on the system
    any_shell         for any shell, cmd.exe included
    plain             for a host that starts the command without a shell (only in the personal setup)
"""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping

from msgspec.structs import asdict

from everyagent import bundled
from everyagent.hook_protocol import dialects, precheck
from everyagent.hook_protocol.event import Event, HostSettings, Reply
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.schema.hooks import Events

PATH = ".everyagent/hook.sh"
ANY_EVENT = "@EVENT@"  # A shim replaces this with the event's name when it runs the command.
# For a host that takes exit status 2 as a refusal. After any other failure, the command still exits 0.
_SH_FORWARD_STATUS_2 = "if [ $? = 2 ]; then exit 2; fi"
_POWERSHELL_FORWARD_STATUS_2 = "if ($LASTEXITCODE -eq 2) { exit 2 }"


def commands(host_id: str, events: Events, kind: str) -> dict[str, str]:
    """Returns the commands for a project's hooks. Each silently succeeds if the launcher is missing."""
    sh_cd, powershell_cd = events.cd_to_root, ""
    if variable := events.root_variable:
        sh_cd = f'if ! cd "${variable}"; then exit 0; fi'
        powershell_cd = f"if ($env:{variable}) {{ Set-Location -LiteralPath $env:{variable} }}"
    # Sourcing the launcher saves starting a second shell. With `command`, a syntax error in it is not fatal.
    launch = f"set -- {host_id} {kind}; if [ -f {PATH} ]; then command . ./{PATH}; fi"
    sh = _then_exit_0(sh_cd, launch)
    # On Windows `sh` is seldom on the PATH, but git runs an alias in the `sh` that it ships with.
    any_shell = f'git -c "alias.everyagent=!{_then_exit_0(launch)}" everyagent'
    forward_status = _POWERSHELL_FORWARD_STATUS_2 if kind in events.stderr_events else ""
    powershell = _then_exit_0(powershell_cd, any_shell, forward_status)
    # PowerShell takes everything from `--%` to the first `|` or `&&` as plain text, and sh stops at `exit`.
    either = f"echo --% >/dev/null; {sh} # | Out-Null; {powershell}"
    return {"sh": sh, "powershell": powershell, "sh_or_powershell": either, "any_shell": any_shell}


def personal_commands(host_id: str, events: Events, kind: str) -> dict[str, str]:
    """Returns the commands for the personal setup's hooks, which start this Python without a launcher."""
    # `-P` keeps Python from importing anything from the folder that the agent works in.
    arguments = f"-P -m everyagent hook {host_id} {kind} --personal"
    plain = f"{shlex.quote(sys.executable)} {arguments}"
    powershell_call = f"& {_powershell_quote(sys.executable)} {arguments}"
    if kind in events.stderr_events:
        sh = _then_exit_0(plain, _SH_FORWARD_STATUS_2)
        powershell = _then_exit_0(powershell_call, _POWERSHELL_FORWARD_STATUS_2)
    else:
        sh, powershell = _then_exit_0(plain), _then_exit_0(powershell_call)
    forms = {"plain": plain, "sh": sh, "powershell": powershell, "sh_or_powershell": sh, "any_shell": sh}
    if os.name == "nt":
        double_quoted = f'"{sys.executable}" {arguments}'
        forms |= {"plain": double_quoted, "sh_or_powershell": powershell, "any_shell": double_quoted}
    return forms


def plugin_commands(path: str, host_id: str, kind: str) -> dict[str, str]:
    """Returns the commands for a plugin's launcher at `path`. They only need to work on this machine."""
    sh = _then_exit_0(shlex.join(["sh", path, host_id, kind]))
    alias = f"alias.everyagent=!{sh}"
    powershell = _then_exit_0(f"git -c {_powershell_quote(alias)} everyagent")
    any_shell = f'git -c "{alias}" everyagent' if os.name == "nt" else sh
    return {"sh": sh, "powershell": powershell, "sh_or_powershell": any_shell, "any_shell": any_shell}


def script(
    hosts: Mapping[str, Events], trigger_words: Iterable[tuple[str, str]] = (), name: str = "hook.sh"
) -> str:
    """Returns the launcher for these hosts: the template `shared/NAME`, with its placeholders filled in."""
    hosts = dict(sorted(hosts.items()))
    write_tools = sorted({tool for events in hosts.values() for tool in events.write_tools})
    script_calls = [
        f"{host_id}:{_containing(word)}"
        for host_id, events in hosts.items()
        if events.skips_git_hooks
        for word in precheck.SCRIPT_WORDS
    ]
    refusals = [f"2:{host_id}:{kind}" for host_id, events in hosts.items() for kind in events.stderr_events]
    notices = [_notice_case(host_id, hosts) for host_id, events in hosts.items() if not events.uses_hooks_of]
    config_triggers = [f"{kind}:{_containing(word)}" for kind, word in sorted(trigger_words)]
    replacements = {
        "@NEEDS_PYTHON@": bundled.read("needs-python.sh").rstrip(),
        "@FIND_ON_PATH@": bundled.read("on-path.sh").rstrip(),
        "@WRITE_TOOLS@": _any_of(_containing(f'"{tool}"') for tool in write_tools),
        "@TRIGGER_WORDS@": _any_of(map(_containing, precheck.TRIGGER_WORDS)),
        "@SCRIPT_CALLS@": _any_of(script_calls),
        "@NON_COMMITTING@": _any_of(precheck.NON_COMMITTING),
        "@REFUSALS_BY_STATUS@": _any_of(refusals),
        "@NOTICE_CASES@": "\n".join(notices),
        # This comes last, because the user's words might look like placeholders.
        "@CONFIG_TRIGGERS@": _any_of(config_triggers),
    }
    text = bundled.read(name)
    for placeholder, value in replacements.items():
        text = text.replace(placeholder, value)
    return text


def shim(events: Events, subscriptions: Subscriptions, forms: dict[str, str], **more: object) -> str:
    """Returns the JavaScript plugin for a host that has no command hooks. `more` adds to its settings."""
    settings = {"tools": subscriptions.tools, "sh": forms["sh"], "anyShell": forms["any_shell"], **more}
    relay = bundled.read("relay.js").replace("SETTINGS", json.dumps(settings))
    return f"{relay}\n{bundled.read(events.shim)}"


def _then_exit_0(*steps: str) -> str:
    return "; ".join([*filter(None, steps), "exit 0"])


def _powershell_quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _containing(word: str) -> str:
    """Returns a pattern for the shell's `case` that matches any text with the word in it."""
    return f"*{shlex.quote(word)}*"


def _any_of(patterns: Iterable[str]) -> str:
    """Joins patterns for the shell's `case`. It needs at least one, and `-` matches nothing that we test."""
    return "|".join(patterns) or "-"


def _notice_case(host_id: str, hosts: Mapping[str, Events]) -> str:
    """Returns the `case` branch with which the launcher tells this host that everyagent is not installed.

    The notice is sent at the first of the events at which the host passes text to the model.
    """
    events = hosts[host_id]
    template = _notice_template(host_id, events)
    for other_id, other in hosts.items():
        if other.uses_hooks_of == host_id:
            # One reply serves both hosts, because each ignores the other's keys.
            template = json.dumps(json.loads(template) | json.loads(_notice_template(other_id, other)))
    kind = events.context_events[0]
    assignment = "reply=" + '"$notice"'.join(map(shlex.quote, template.split("%s")))
    if kind in events.stderr_events:
        assignment += "; exec >&2; exit_status=2"
    return f"  {host_id}:{kind}) {assignment} ;;"


def _notice_template(host_id: str, events: Events) -> str:
    """Returns a reply in the host's format, with `%s` in place of the message."""
    host = HostSettings(id=host_id, **asdict(events))
    event = Event(kind=events.context_events[0], host=host, root="", cwd="")
    return dialects.encode(event, Reply(message="%s"))
