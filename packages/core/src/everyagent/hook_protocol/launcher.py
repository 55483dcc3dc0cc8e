"""The launcher, the commands by which hosts start it, and the JavaScript shims.

Codex ties its trust to a hook's exact definition, so a change to a command here ends every user's trust.
"""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping

from everyagent import bundled
from everyagent.hook_protocol import dialects, precheck
from everyagent.hook_protocol.event import Event, Facts, Reply
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.schema.hooks import Events

PATH = ".everyagent/hook.sh"
ANY_EVENT = "@EVENT@"  # a shim puts the event in its place
# For a host that takes a refusal as the status 2. Any other failure still ends in success.
_SH_PASSES_ON = "if [ $? = 2 ]; then exit 2; fi"
_POWERSHELL_PASSES_ON = "if ($LASTEXITCODE -eq 2) { exit 2 }"


def commands(host_id: str, events: Events, kind: str) -> dict[str, str]:
    """Each form succeeds in silence where the launcher is missing."""
    to_root, powershell_to_root = events.cd_to_root, ""
    if name := events.root_variable:
        to_root = f'if ! cd "${name}"; then exit 0; fi'
        powershell_to_root = f"if ($env:{name}) {{ Set-Location -LiteralPath $env:{name} }}"
    # Sourcing spares a second shell, and `command` keeps a damaged launcher from ending this one in failure.
    launch = f"set -- {host_id} {kind}; if [ -f {PATH} ]; then command . ./{PATH}; fi"
    sh = _steps(to_root, launch)
    # On Windows `sh` is seldom on the PATH, but git runs an alias in its own.
    any_shell = f'git -c "alias.everyagent=!{_steps(launch)}" everyagent'
    powershell = _steps(powershell_to_root, any_shell, _POWERSHELL_PASSES_ON * (kind in events.stderr_events))
    # PowerShell takes all from `--%` to the first `|` or `&&` as text, and sh stops at `exit`.
    either = f"echo --% >/dev/null; {sh} # | Out-Null; {powershell}"
    return {"sh": sh, "powershell": powershell, "sh_or_powershell": either, "any_shell": any_shell}


def personal_commands(host_id: str, events: Events, kind: str) -> dict[str, str]:
    """For a person's own hooks. `-P` keeps Python from importing anything from the agent's folder."""
    arguments = f"-P -m everyagent hook {host_id} {kind} --personal"
    plain = f"{shlex.quote(sys.executable)} {arguments}"
    may_fail = kind in events.stderr_events
    called = "& '{}' {}".format(sys.executable.replace("'", "''"), arguments)
    powershell = _steps(called, _POWERSHELL_PASSES_ON * may_fail)
    native, any_shell = _steps(plain, _SH_PASSES_ON * may_fail), f'"{sys.executable}" {arguments}'
    if os.name == "nt":
        return {
            "plain": any_shell,
            "sh": native,
            "powershell": powershell,
            "sh_or_powershell": powershell,
            "any_shell": any_shell,
        }
    return {"plain": plain, "powershell": powershell} | dict.fromkeys(
        ("sh", "sh_or_powershell", "any_shell"), native
    )


def plugin_commands(path: str, host_id: str, kind: str) -> dict[str, str]:
    """For a plugin's launcher at `path`. They are written on the machine that runs them."""
    sh = _steps(shlex.join(["sh", path, host_id, kind]))
    powershell = _steps("git -c 'alias.everyagent=!{}' everyagent".format(sh.replace("'", "''")))
    any_shell = f'git -c "alias.everyagent=!{sh}" everyagent' if os.name == "nt" else sh
    return {"sh": sh, "powershell": powershell, "sh_or_powershell": any_shell, "any_shell": any_shell}


def script(hosts: Mapping[str, Events], alarms: Iterable[tuple[str, str]] = (), name: str = "hook.sh") -> str:
    write_tools = sorted({tool for events in hosts.values() for tool in events.write_tools})
    blanks = {
        "@MATTERS@": bundled.read("matters.sh").rstrip(),
        "@ON_PATH@": bundled.read("on-path.sh").rstrip(),
        "@WRITE_TOOLS@": _holds_any([f'"{tool}"' for tool in write_tools]),
        "@ALARMS@": _holds_any(precheck.ALARMS),
        "@SCRIPTS@": "".join(
            f"{host_id}:{_holds_any([word])}|"
            for host_id, events in sorted(hosts.items())
            for word in precheck.SCRIPT_WORDS * events.skips_git_hooks
        )
        + "-",
        "@QUIET@": "|".join(precheck.QUIET),
        "@FAILING@": "".join(
            f"2:{name}:{kind}|" for name in sorted(hosts) for kind in hosts[name].stderr_events
        )
        + "-",
        "@SHAPES@": "\n".join(
            _notice_case(name, hosts) for name in sorted(hosts) if not hosts[name].uses_hooks_of
        ),
        # Last, because these words are the user's.
        "@ASKED_FOR@": "".join(f"{kind}:{_holds_any([word])}|" for kind, word in sorted(alarms)) + "-",
    }
    text = bundled.read(name)
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    return text


def shim(events: Events, watched: Subscriptions, forms: dict[str, str], **more: object) -> str:
    settings = {"tools": watched.tools, "sh": forms["sh"], "anyShell": forms["any_shell"], **more}
    return (
        bundled.read("relay.js").replace("SETTINGS", json.dumps(settings)) + "\n" + bundled.read(events.shim)
    )


def _steps(*steps: str) -> str:
    return "; ".join([*filter(None, steps), "exit 0"])


def _holds_any(words: Iterable[str]) -> str:
    return "|".join(f"*{shlex.quote(word)}*" for word in words)


def _notice_case(host_id: str, hosts: Mapping[str, Events]) -> str:
    """How the launcher speaks to a host without us: at the first event at which the model hears it."""
    events = hosts[host_id]
    shape = _notice(events)
    for borrower in (other for other in hosts.values() if other.uses_hooks_of == host_id):
        shape = json.dumps(json.loads(shape) | json.loads(_notice(borrower)))  # each ignores the other's keys
    as_failure = "; exec >&2; ending=2" * (events.context_events[0] in events.stderr_events)
    reply = '"$notice"'.join(map(shlex.quote, shape.split("%s")))
    return f"  {host_id}:{events.context_events[0]}) reply={reply}{as_failure} ;;"


def _notice(events: Events) -> str:
    event = Event(kind=events.context_events[0], host=Facts(dialect=events.dialect, names=events.names))
    return dialects.encode(event, Reply(say="%s"))
