"""A choice that the agent leaves to the user must outlive the session."""

import json
import os
import time

from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state
from everyagent.hooks.handlers import documents
from everyagent.hosts import tool_arguments
from everyagent.support import files

TAIL = 2**17  # bytes of a transcript
FLUSH_SECONDS = 2


def have_recorded(event: Event) -> Reply | None:
    held = state.path(event.root, f"choice-{state.digest(event.session)}")
    if follows_hold := os.path.exists(held):
        os.unlink(held)
    if not (message := event.text or _last_reply(event)):
        return None
    from everyagent.documents import choice_detector

    question = choice_detector.find_question(message)
    if not question or _was_raised(event, question) or follows_hold or _is_recorded(event, question):
        return None
    if "stop" not in event.host.context_events:
        from everyagent.sessions import notes

        notes.add(event.root, question, "questions")
        return None
    state.save(held, "")
    how = documents.means(event, "create_document", "new decision TITLE --status open --body TEXT")
    return Reply(
        say=f"everyagent: you put a choice to the user that no open decision records: {question}\n"
        f"Record it as a decision with status `open`, with the options in its body, using {how}."
        " Do not decide it yourself. Then ask the user again, and end your turn."
    )


def _was_raised(event: Event, question: str) -> bool:
    """Remembers it too. Where that fails, a hold could repeat, so there is none."""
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
    """Some payloads have no message, but name a transcript of JSON lines."""
    for line in (line for line in reversed(_flushed_tail(event).splitlines()) if b'"assistant' in line):
        try:
            record = json.loads(line)
        except ValueError:  # cut by the seek, or still being written
            continue
        if tool_arguments.text(record, "message.role type") in ("assistant", "assistant.message"):
            return tool_arguments.text(record, "data.content message.content.0.text")
    return ""


def _flushed_tail(event: Event) -> bytes:
    """Until the host has caught up, the file ends with an earlier turn, or does not exist."""
    deadline = time.monotonic() + FLUSH_SECONDS
    while True:
        tail = files.tail(event.transcript, TAIL) if os.path.isfile(event.transcript) else b""
        if not event.transcript or event.flushed_mark.encode() in tail or time.monotonic() > deadline:
            return tail
        time.sleep(0.02)
