"""Refusing a call that would keep git from asking the gate. What is committed is for the gate to judge."""

from everyagent.hook_protocol import precheck
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks.handlers.gate import agents_own

REFUSAL = (
    "everyagent refused this call, and none of it ran: {} would get around git's hooks, which are this"
    " repository's commit gate. Commit the ordinary way and mend what the gate reports. If the gate is wrong,"
    " or the hooks must change, ask the user."
)


def refuse_bypass(event: Event) -> Reply | None:
    for path in event.paths:
        if precheck.is_hook_file(path):
            return Reply(deny=REFUSAL.format(f"changing {path}"))
    for command in event.commands:
        if precheck.may_bypass(command):
            from everyagent.hooks import bypass

            if found := bypass.find(agents_own(event, command), event.root):
                return Reply(deny=REFUSAL.format(found))
    return None
