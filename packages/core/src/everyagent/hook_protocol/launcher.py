"""The commands with which hosts start our hooks.

Codex ties its trust to a hook's exact definition. If a command here changes, every user must approve the
hooks again.

The `*commands` functions return the same command in several forms. A descriptor's `entry` picks one by name:

    sh                for a POSIX shell
    powershell        for PowerShell
    sh_or_powershell  for a host that uses one of the two, depending on the system
    any_shell         for any shell, cmd.exe included
    plain             for a host that starts the command without a shell (only in the personal setup)
"""

import os
import re
import shlex
import sys

from everyagent.hosts.schema.hooks import Events

PATH = ".everyagent/hook.sh"
ANY_EVENT = "@EVENT@"  # A shim replaces this with the event's name when it runs the command.
# For a host that takes exit status 2 as a refusal. After any other failure, the command still exits 0.
_SH_FORWARD_STATUS_2 = "if [ $? = 2 ]; then exit 2; fi"
_POWERSHELL_FORWARD_STATUS_2 = "if ($LASTEXITCODE -eq 2) { exit 2 }"


def commands(prefix: str, host_id: str, events: Events, kind: str) -> dict[str, str]:
    """Returns the commands for the hooks of the project at `prefix` in its repository.

    People review these, so each is one short line. Each succeeds if the launcher is missing or broken.
    """
    # On Windows `sh` is seldom on the PATH, but git runs an alias in the `sh` that it ships with.
    # Nothing may follow the command, because Cursor appends the payload to it as a here-document.
    any_shell = f'git -c "{git_alias(prefix, host_id, events, kind)}" everyagent'
    status = "$LASTEXITCODE" if kind in events.stderr_events else "0"
    forms = {
        "sh": _then_exit_0(events.cd_to_root, _launch(PATH, host_id, events, kind)),
        "powershell": f"{any_shell}; exit {status}",
        "sh_or_powershell": any_shell,
        "any_shell": any_shell,
    }
    if events.root_variable:
        path = f"${events.root_variable}/{PATH}"
        forms["sh"] = _as_one_command(events, _then_exit_0(_launch(f'"{path}"', host_id, events, kind)))
        # Windows PowerShell would drop double quotes around the path. An empty IFS keeps it in one piece too.
        alias = f"alias.everyagent=!IFS=; {_launch(path, host_id, events, kind)} || true"
        forms["sh_or_powershell"] = f"git -c '{alias}' everyagent"
    return forms


def git_alias(prefix: str, host_id: str, events: Events, kind: str) -> str:
    """Returns a setting for `git -c`. Git runs the alias at the top of the repository, from any subfolder."""
    command = f"{_launch(PATH, host_id, events, kind)} || true"
    if prefix != ".":
        # No quoting works in every shell, so a wildcard stands for the characters that would need it.
        folder = re.sub(r"[^\w./-]+", "*", prefix)
        command = f"cd ./{folder}; {command}"
    return f"alias.everyagent=!{command}"


def _launch(path: str, host_id: str, events: Events, kind: str) -> str:
    if kind in events.stderr_events:
        # Here status 2 is a refusal, but `sh` also exits 2 for a broken script. When the launcher is sourced,
        # only its own `exit` ends the command early.
        return f"set {host_id} {kind}; command . {path}"
    return f"sh {path} {host_id} {kind}"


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
        sh, powershell = _as_one_command(events, _then_exit_0(plain)), _then_exit_0(powershell_call)
    forms = {"plain": plain, "sh": sh, "powershell": powershell, "sh_or_powershell": sh, "any_shell": sh}
    if os.name == "nt":
        double_quoted = f'"{sys.executable}" {arguments}'
        forms |= {"plain": double_quoted, "sh_or_powershell": powershell, "any_shell": double_quoted}
    return forms


def plugin_commands(path: str, host_id: str, events: Events, kind: str) -> dict[str, str]:
    """Returns the commands for a plugin's launcher at `path`. They only need to work on this machine."""
    sh = _then_exit_0(shlex.join(["sh", path, host_id, kind]))
    alias = f"alias.everyagent=!{sh}"
    powershell = _then_exit_0(f"git -c {_powershell_quote(alias)} everyagent")
    sh = _as_one_command(events, sh)
    any_shell = f'git -c "{alias}" everyagent' if os.name == "nt" else sh
    return {"sh": sh, "powershell": powershell, "sh_or_powershell": any_shell, "any_shell": any_shell}


def _then_exit_0(*steps: str) -> str:
    return "; ".join([*filter(None, steps), "exit 0"])


def _as_one_command(events: Events, steps: str) -> str:
    """Without the braces, a here-document after the steps would be the input of the last one only."""
    return f"{{ {steps}; }}" if events.payload_follows_command else steps


def _powershell_quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
