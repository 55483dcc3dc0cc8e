"""The handoff's part in a session: facts at each pause, and word of unfinished work at the start."""

from everyagent.hook_protocol.event import Event, Reply


def checkpoint(event: Event) -> None:
    from everyagent.sessions import checkpoints

    try:
        checkpoints.write(event.root, event.kind, event.host.id, event.session, event.transcript)
    except OSError:  # a read-only checkout; a brief needs no checkpoint
        return


def remind(event: Event) -> Reply | None:
    if event.source in ("resume", "compact"):
        return None
    from everyagent.sessions import reminder

    empty = event.transcript if event.source in ("startup", "clear") else ""
    return Reply(say=reminder.text(event.root, event.host.id, event.session, empty))


def notified(host: str, given: str) -> int:
    """For a host's `notify` setting, which takes no reply, so that no other handler may run."""
    import json

    from everyagent.hooks import payload, settings_cache

    try:
        parsed = json.loads(given)
    except ValueError:
        return 2
    if (root := payload.find_root(parsed)) and "handoff" in (
        known := settings_cache.load(root, host)
    ).features:
        checkpoint(payload.decode(parsed, "stop", known, root))
    return 0
