"""When an agent ends its turn by asking the user to choose, getting that recorded as an open decision."""

import json
import os
import time

from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state
from everyagent.hooks.handlers import documents
from everyagent.hosts import tool_arguments
from everyagent.support import files

TRANSCRIPT_TAIL_BYTES = 2**17
FLUSH_WAIT_SECONDS = 2


def ask_to_record(event: Event) -> Reply | None:
    """Asks the agent to continue and record the choice. It never asks at two stops in a row."""
    if not documents.has_started(event):
        return None
    store, asked_file = state.store(event.root), state.session_file(event, "choice")
    asked_at_last_stop = store.exists(asked_file)
    store.delete(asked_file)
    message = event.text or _last_reply(event)
    if not message:
        return None
    from everyagent.documents import choice_detector

    question = choice_detector.find_question(message)
    if not question or _was_seen_before(event, question):
        return None
    if asked_at_last_stop or _is_recorded(event, question):
        return None
    if "stop" not in event.host.context_events:
        # This host cannot be made to continue, so the question goes into the next handoff instead.
        from everyagent.sessions import notes

        notes.add(event.root, question, "questions")
        return None
    store.try_write(asked_file, b"")
    how = documents.how_to_call(event, "create_document", "new decision TITLE --status open --body TEXT")
    return Reply(
        message=f"everyagent: you put a choice to the user that no open decision records: {question}\n"
        f"Record it as a decision with status `open`, with the options in its body, using {how}."
        " Do not decide it yourself. Then ask the user again, and end your turn."
    )


def _was_seen_before(event: Event, question: str) -> bool:
    """Also remembers the question. If that fails it returns True, or we might ask again at every stop."""
    from everyagent.documents import choice_detector, index

    folder = index.state_store(event.root).path("raised-v1")
    try:
        os.makedirs(folder, exist_ok=True)
        open(os.path.join(folder, state.digest(sorted(choice_detector.keywords(question)))), "x").close()
    except OSError:
        return True
    return False


def _is_recorded(event: Event, question: str) -> bool:
    from everyagent.documents import choice_detector

    if not (index := documents.open_index(event)):
        return False
    with index:
        waiting = index.select("status = 'open' AND type = 'decision' AND superseded_by = ''")
    return any(choice_detector.is_covered(question, f"{one.title}\n{one.body}") for one in waiting)


def _last_reply(event: Event) -> str:
    """Reads the agent's last message from a transcript of JSON lines, for a payload that lacks it."""
    for line in reversed(_transcript_tail(event).splitlines()):
        if b'"assistant' not in line:
            continue
        try:
            record = json.loads(line)
        except ValueError:  # The tail starts in the middle of this line, or it is still being written.
            continue
        if tool_arguments.text(record, "message.role type") in ("assistant", "assistant.message"):
            return tool_arguments.text(record, "data.content message.content.0.text")
    return ""


def _transcript_tail(event: Event) -> bytes:
    """Waits for the host to write this turn. Until then, the file is missing or ends with an earlier one."""
    deadline = time.monotonic() + FLUSH_WAIT_SECONDS
    while True:
        tail = (
            files.tail(event.transcript, TRANSCRIPT_TAIL_BYTES) if os.path.isfile(event.transcript) else b""
        )
        if not event.transcript or event.flush_marker.encode() in tail or time.monotonic() > deadline:
            return tail
        time.sleep(0.02)
