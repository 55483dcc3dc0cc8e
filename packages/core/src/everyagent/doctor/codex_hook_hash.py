"""How Codex records that the user trusts a hook: a hash of its definition, under a key for its position."""

import hashlib
import json
import re
from pathlib import Path

from everyagent.doctor.context import locate
from everyagent.doctor.hook_files import HookEntry
from everyagent.hosts.schema.host import Host

_KNOWN_FIELDS = {"type", "command", "timeout", "statusMessage"}
_DEFAULT_FIELDS = {"async": False, "timeout": 600}
_EVENTS_WITHOUT_MATCHER = ("Stop", "UserPromptSubmit")


def key_of(root: str, host: Host, hook: HookEntry) -> str:
    group_index, index = hook.position
    return f"{Path(root, locate(host, hook.path))}:{_snake_case(hook.event)}:{group_index}:{index}"


def hash_of(host: Host, hook: HookEntry) -> str | None:
    """Returns None for a hook with an event or a field of which we do not know how Codex hashes it."""
    if not host.events or hook.event not in host.events.names.values() or hook.fields.keys() - _KNOWN_FIELDS:
        return None
    definition = {"event_name": _snake_case(hook.event), "hooks": [_DEFAULT_FIELDS | hook.fields]}
    if hook.matcher is not None and hook.event not in _EVENTS_WITHOUT_MATCHER:
        definition["matcher"] = hook.matcher
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _snake_case(name: str) -> str:
    return re.sub(r"\B([A-Z])", r"_\1", name).lower()
