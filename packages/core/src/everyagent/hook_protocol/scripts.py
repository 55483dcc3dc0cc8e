"""The launchers and the JavaScript shims: the templates in `shared/`, with their placeholders filled in."""

import json
import re
import shlex
from collections.abc import Mapping

from everyagent import bundled
from everyagent.config.schema import Config
from everyagent.hook_protocol import launcher, notice, precheck
from everyagent.hook_protocol.event import LOAD
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.schema.hooks import Events


def project_launcher(hosts: Mapping[str, Events], config: Config) -> str:
    """Returns the committed `hook.sh`. It only finds everyagent, or says that it is missing."""
    hosts = dict(sorted(hosts.items()))
    refusals = [f"2:{host_id}:{kind}" for host_id, events in hosts.items() for kind in events.stderr_events]
    cases = [
        notice.for_loader(host_id) if events.layout == "shim" else notice.for_host(host_id, hosts)
        for host_id, events in hosts.items()
        if not events.uses_hooks_of
    ]
    return _fill(
        "hook.sh",
        REFUSALS="".join(f"{pattern}) exit 2 ;; " for pattern in refusals),
        CLONE_SCRIPT=precheck.CLONE_SCRIPT,
        FIND_ON_PATH=bundled.read("on-path.sh").rstrip(),
        NOTICE=shlex.quote(notice.text(config)),
        NOTICE_CASES="\n".join(cases),
    )


def clone_script(program: str) -> str:
    """Returns the script in git's folder that `hook.sh` sources. `program` is sh that starts everyagent."""
    return _fill("clone.sh", NEEDS_PYTHON=_needs_python(), PROGRAM=program)


def plugin_launcher(host_id: str, events: Events, program: str) -> str:
    case = notice.for_host(host_id, {host_id: events})
    return _fill("plugin.sh", NEEDS_PYTHON=_needs_python(), PROGRAM=program, NOTICE_CASES=case)


def shim(events: Events, subscriptions: Subscriptions, forms: dict[str, str], root: str | None = None) -> str:
    """Returns the JavaScript plugin for a host that has no command hooks.

    It runs our command in `root`, or without one in the folder that the agent works in.
    """
    settings = {
        "tools": subscriptions.tools,
        "timeouts": subscriptions.timeouts,
        "sh": forms["sh"],
        "anyShell": forms["any_shell"],
        "root": root,
    }
    relay = bundled.read("relay.js").replace("SETTINGS", json.dumps(settings))
    return f"{relay}\n{bundled.read(events.shim)}"


def shim_loader(prefix: str, host_id: str, events: Events) -> str:
    """Returns the few lines that a project commits in place of the shim."""
    alias = launcher.git_alias(prefix, host_id, events, LOAD)
    own_part = bundled.read(events.shim.replace(".js", "-loader.js"))
    return f"{_fill('loader.js', ALIAS=json.dumps(alias))}\n{own_part}"


def _needs_python() -> str:
    return _fill(
        "needs-python.sh",
        TRIGGER_WORDS="|".join(f"*{shlex.quote(word)}*" for word in precheck.TRIGGER_WORDS),
        NON_COMMITTING="|".join(precheck.NON_COMMITTING),
        WORDS_FOLDER=precheck.WORDS_FOLDER,
    ).rstrip()


def _fill(template: str, **values: str) -> str:
    """Replaces each `@NAME@` in one pass, so a user's text that looks like a placeholder stays as it is."""
    return re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], bundled.read(template))
