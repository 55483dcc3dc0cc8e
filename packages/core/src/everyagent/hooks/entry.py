"""`everyagent hook HOST EVENT`, from the payload to the printed reply."""

import json
import sys

from everyagent import project
from everyagent.hook_protocol import dialects
from everyagent.hook_protocol.event import KINDS, Event, Reply
from everyagent.hooks import handlers, payload, settings_cache, state
from everyagent.support.errors import UserError, did_you_mean


def run(host: str, kind: str, *, plugin: bool, personal: bool = False) -> int:
    """The exit status. Hosts read a failure as a denial, so a fault of ours gives none."""
    try:
        if kind not in KINDS:
            raise UserError(f"There is no event {kind!r}. {did_you_mean(kind, list(KINDS))}")
        given = json.loads(sys.stdin.buffer.read())
        text, is_failure = answer(host, kind, given, plugin=plugin, personal=personal)
        print(text, end="", file=sys.stderr if is_failure else sys.stdout, flush=True)
        return 2 if is_failure else 0
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except Exception as error:
        print(f"everyagent: the {kind} hook did NOT run: {type(error).__name__}: {error}", file=sys.stderr)
    return 0


def answer(
    host: str, kind: str, given: object, *, plugin: bool = False, personal: bool = False
) -> tuple[str, bool]:
    """The text, and whether the host takes it only as a failure."""
    root = project.user_root() if personal else payload.find_root(given)
    if not root:
        return "", False
    known = settings_cache.load(root, host, personal=personal)
    route = f"{known.id}-plugin" if plugin else known.id
    if borrower := payload.borrower(given, known):
        known = settings_cache.load(root, borrower, personal=personal)
    if not known.features or kind not in known.names:
        return "", False
    event = payload.decode(given, kind, known, root)
    if event.tool in known.borrowers_tools or state.is_twin(event, route):
        return "", False
    text = dialects.encode(event, _timed(event, handlers.respond(event)))
    return text, bool(text) and kind in known.stderr_events


def _timed(event: Event, reply: Reply) -> Reply:
    """Moves text for the model to the first event at which this host passes it on."""
    if event.kind in event.host.context_events and not reply.deny:
        return Reply(say=f"{state.take_postponed(event)}\n{reply.say}".strip(), command=reply.command)
    # What a session starts with is no reason to hold its turn.
    is_too_late = event.kind == "session-start" and set(event.host.context_events) == {"stop"}
    if reply.say and not is_too_late:
        state.postpone(event, reply.say)
    return Reply(deny=reply.deny, command=reply.command)
