"""The handoff's handlers: a checkpoint at each pause, and a note on unfinished work at the start."""

from everyagent.hook_protocol.event import Event, Reply


def write_checkpoint(event: Event) -> None:
    from everyagent.sessions import checkpoints

    try:
        checkpoints.write(event.root, event.kind, event.host.id, event.session, event.transcript)
    except OSError:  # The checkout is read-only. A brief can be made without checkpoints.
        return


def mention_unfinished_work(event: Event) -> Reply | None:
    """Tells a new session about work that an earlier one, in any host, left unfinished."""
    if event.source in ("resume", "compact"):
        return None
    from everyagent.sessions import reminder

    # A session that has only just begun has nothing in its transcript that is worth reading.
    empty_transcript = event.transcript if event.source in ("startup", "clear") else ""
    return Reply(message=reminder.text(event.root, event.host.id, event.session, empty_transcript))
