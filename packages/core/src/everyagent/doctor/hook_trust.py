"""Hooks that a host skips until the user has accepted each one."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from everyagent.doctor.context import Setup, is_on_this_machine, is_own, locate
from everyagent.doctor.finding import Finding
from everyagent.doctor.folder_trust import is_waived
from everyagent.doctor.hook_files import Declared, declared
from everyagent.formats.structured import lookup
from everyagent.hosts.schema.host import Host

_HASHED = {"type", "command", "timeout", "statusMessage"}
_WITHOUT_MATCHER = ("Stop", "UserPromptSubmit")
_DEFAULTS = {"async": False, "timeout": 600}


def of_project(setup: Setup, host: Host) -> Iterator[Finding]:
    return _skipped(setup, host, lambda path: not is_own(path))


def of_user(setup: Setup, host: Host) -> Iterator[Finding]:
    yield from _skipped(setup, host, is_own)
    trust, switch = host.doctor.hook_trust, host.plugin and host.plugin.enabled
    if trust and trust.plugin_prefix and switch and setup.setting(host, [switch.path], switch.key)[1]:
        states = setup.setting(host, [trust.path], trust.key)[1]
        if not (isinstance(states, dict) and any(key.startswith(trust.plugin_prefix) for key in states)):
            yield Finding("It skips our plugin's hooks, which are not trusted.", _remedy(host))


def _skipped(setup: Setup, host: Host, is_wanted: Callable[[str], bool]) -> Iterator[Finding]:
    trust = host.doctor.hook_trust
    if not trust or not is_on_this_machine(host):
        return
    for path in filter(is_wanted, host.doctor.hook_files):
        hooks, where = list(declared(setup, host, path)), locate(host, path)
        if hooks and not is_waived(setup, host, trust):
            record = setup.setting(host, [trust.path], trust.key)[1]
            is_accepted = _is_listed if trust.by == "command" else _has_hash
            if events := [hook.event for hook in hooks if not is_accepted(setup, host, hook, record)]:
                problem = f"It skips the hooks in {where} that are not trusted as they stand"
                problem += f": {', '.join(dict.fromkeys(events))}."
                yield Finding(problem, _remedy(host), path=where, features=("hooks",))


def _remedy(host: Host) -> str:
    return f"Start {host.name}, and accept the hooks when it asks."


def _is_listed(_setup: Setup, _host: Host, hook: Declared, approvals: object) -> bool:
    return isinstance(approvals, list) and any(
        (lookup(approval, ("event",)), lookup(approval, ("command",))) == (hook.event, hook.command.strip())
        for approval in approvals
    )


def _has_hash(setup: Setup, host: Host, hook: Declared, states: object) -> bool:
    """Where we cannot tell the hash, any will do."""
    key, digest = identity(setup, host, hook)
    recorded = lookup(states, (key, "trusted_hash"))
    return bool(recorded) and digest in ("", recorded) and lookup(states, (key, "enabled")) is not False


def identity(setup: Setup, host: Host, hook: Declared) -> tuple[str, str]:
    """Codex's key and hash: it ties trust to the hook's place and its definition."""
    event = re.sub(r"\B([A-Z])", r"_\1", hook.event).lower()
    key = f"{Path(setup.root, locate(host, hook.path))}:{event}:{hook.position[0]}:{hook.position[1]}"
    if not host.events or hook.event not in host.events.names.values() or hook.entry.keys() - _HASHED:
        return key, ""
    matcher = {} if hook.matcher is None or hook.event in _WITHOUT_MATCHER else {"matcher": hook.matcher}
    definition = {"event_name": event, "hooks": [_DEFAULTS | hook.entry], **matcher}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return key, f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
