"""Hooks that a host skips until the user has accepted each of them."""

from collections.abc import Iterator

from everyagent.doctor import codex_hook_hash
from everyagent.doctor.context import Setup, is_user_path, locate
from everyagent.doctor.finding import Finding
from everyagent.doctor.hook_files import HookEntry, read_hooks
from everyagent.formats.structured import lookup
from everyagent.hosts.schema.doctor import HookTrust
from everyagent.hosts.schema.host import Host


def in_project(setup: Setup, host: Host) -> Iterator[Finding]:
    for path in host.doctor.hook_files:
        if not is_user_path(path):
            yield from _in_file(setup, host, path)


def in_user_setup(setup: Setup, host: Host) -> Iterator[Finding]:
    for path in host.doctor.hook_files:
        if is_user_path(path):
            yield from _in_file(setup, host, path)
    if _has_untrusted_plugin(setup, host):
        problem = "It skips our plugin's hooks, which are not trusted."
        yield Finding(problem, _remedy(host), "hook-untrusted")


def _in_file(setup: Setup, host: Host, path: str) -> Iterator[Finding]:
    trust = host.doctor.hook_trust
    if not trust:
        return
    hooks = list(read_hooks(setup, host, path))
    if not hooks or setup.is_waived(host, trust):
        return
    events = dict.fromkeys(hook.event for hook in hooks if not _is_accepted(setup, host, trust, hook))
    if events:
        where = locate(host, path)
        problem = f"It skips the hooks in {where} that are not trusted as they stand: {', '.join(events)}."
        yield Finding(problem, _remedy(host), "hook-untrusted", path=where, features=("hooks",))


def _is_accepted(setup: Setup, host: Host, trust: HookTrust, hook: HookEntry) -> bool:
    records = setup.value(host, trust.path, trust.key)
    if trust.by == "command":
        return isinstance(records, list) and any(
            lookup(record, ("event",)) == hook.event and lookup(record, ("command",)) == hook.command.strip()
            for record in records
        )
    record = lookup(records, (codex_hook_hash.key_of(setup.root, host, hook),))
    recorded_hash = lookup(record, ("trusted_hash",))
    if not recorded_hash or lookup(record, ("enabled",)) is False:
        return False
    # Where we cannot compute the hash, we assume that the recorded one is right.
    return codex_hook_hash.hash_of(host, hook) in (None, recorded_hash)


def _has_untrusted_plugin(setup: Setup, host: Host) -> bool:
    trust = host.doctor.hook_trust
    enabled = host.plugin.enabled if host.plugin else None
    if not (trust and trust.plugin_prefix and enabled and setup.value(host, enabled.path, enabled.key)):
        return False
    records = setup.value(host, trust.path, trust.key)
    return not (isinstance(records, dict) and any(key.startswith(trust.plugin_prefix) for key in records))


def _remedy(host: Host) -> str:
    return f"Start {host.name}, and accept the hooks when it asks."
