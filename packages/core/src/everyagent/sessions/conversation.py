"""The parts of a brief that come from what was said: the request, what led to it, and what was learned."""

import re

from everyagent.hosts import tool_arguments as arguments
from everyagent.sessions import brief_markers, session_facts, tool_calls, user_words
from everyagent.sessions.brief_model import Message
from everyagent.sessions.session_facts import Session
from everyagent.sessions.transcript import ToolCall, Turn
from everyagent.support.light_record import LightRecord

_MAX_STEPS = 60
_MAX_REPLIES_SEARCHED = 150
_SENTENCE_LENGTHS = range(25, 400)
_FINDING = re.compile(
    r"(?i)\b(?:root cause\b.{15}|the (?:real |actual |underlying )?(?:cause|issue|problem|bug|culprit|reason)"
    r"(?: here)?(?: is| was|:) .{10}|turns out|caused by|fail(?:s|ed|ing) because|found (?:it|that)\b.{15})"
)
_DEAD_END = re.compile(
    r"(?i)\b(?:(?:did(?: not|n't)|won't) (?:work|help|fix)|does(?: not|n't) help|made no difference|no luck"
    r"|still fail(?:s|ing)|dead end|ruled? out|red herring|I was wrong|wrong approach|(?:I|let me) revert)"
)


class Conversation(LightRecord):
    earlier: list[Message]  # before the request, oldest first
    request: str
    steps: list[str]  # since the request, without the last reply
    ends_with_reply: bool  # The last thing since the request is a reply.


def of(sessions: list[Session]) -> Conversation:
    turns = [(session, turn) for session in sessions for turn in session.turns]
    at = position_of_request([turn for _, turn in turns])
    # A brief stands in for the sessions whose transcripts are gone.
    inherited = brief_markers.user_messages(sessions[0].brief) if sessions else []
    earlier = [Message("user", text) for text in inherited]
    if at is None:
        request = earlier.pop().text if earlier else ""
    else:
        earlier += [message for _, turn in turns[:at] for message in _messages(turn)]
        request = "\n".join(session_facts.user_messages(turns[at][1])[:1])
    since = [(session, step) for session, turn in turns[at:] for step in turn.steps]
    ends_with_reply = bool(since) and isinstance(since[-1][1], str)
    if ends_with_reply:
        since.pop()  # It has a section of its own.
    steps = [line for session, step in since[-_MAX_STEPS:] if (line := _describe(session, step))]
    unrepeated = [line for position, line in enumerate(steps) if steps[position + 1 : position + 2] != [line]]
    return Conversation(earlier, request, unrepeated, ends_with_reply)


def position_of_request(turns: list[Turn]) -> int | None:
    """The request is the last prompt that asks for something. "Yes" does so only in answer to a reply."""
    prompts = [brief_markers.without_brief(turn.prompt) for turn in turns]
    said = [position for position, prompt in enumerate(prompts) if prompt]
    for position in reversed(said):
        is_answer = position > 0 and session_facts.has_ended(turns[position - 1])
        if not user_words.is_filler(prompts[position]):
            return position
        if is_answer and user_words.is_agreement(prompts[position]):
            return position
    # There are only fillers. Beside a brief, that has the request.
    return said[0] if said and prompts[said[0]] == turns[said[0]].prompt else None


def findings_and_dead_ends(sessions: list[Session]) -> tuple[list[str], list[str]]:
    """Returns the agent's sentences that name a cause, and those that say what did not work."""
    replies = [reply for session in sessions for turn in session.turns for reply in turn.replies]
    prose = re.sub(r"(?s)```.*?```", "", "\n".join(replies[-_MAX_REPLIES_SEARCHED:]))
    pieces = (piece.strip("-*# ") for piece in re.split(r"\n|(?<=[.!?]) +(?=[A-Z])", prose))
    sentences = [
        piece
        for piece in dict.fromkeys(pieces)
        if len(piece) in _SENTENCE_LENGTHS and not piece.endswith((":", "?")) and not piece.startswith("|")
    ]
    dead_ends = [sentence for sentence in sentences if _DEAD_END.search(sentence)]
    return [one for one in sentences if _FINDING.search(one) and one not in dead_ends], dead_ends


def open_questions(session: Session) -> list[str]:
    """Returns the last turn's unanswered questions, and those that close its reply."""
    last = session.turns[-1] if session.turns else Turn()
    unanswered = [call for call in last.calls if call.failed or not call.output]
    closing_lines = last.replies[-1].splitlines()[-10:] if session.ended else []
    in_reply = [line.strip() for line in closing_lines if line.rstrip("*_ ").endswith(("?", "\uff1f"))]
    return [question for call in unanswered for question in tool_calls.questions_in(call)] + in_reply


def _messages(turn: Turn) -> list[Message]:
    messages = [Message("user", text) for text in session_facts.user_messages(turn)]
    if turn.replies:
        unfinished = "" if session_facts.has_ended(turn) else "\n(It had not finished this turn.)"
        messages.append(Message("agent", turn.replies[-1] + unfinished))
    return messages


def _describe(session: Session, step: str | ToolCall) -> str:
    if isinstance(step, str):
        return f"Said: {step}"
    if step.tool in session.tools.shell_tools:
        return _describe_command(step)
    if answer := tool_calls.answer_in(step):
        return f"The user answered: {answer}"
    files = ", ".join(tool_calls.files_of([step], session.source.root, session.source.cwd))
    if step.tool in session.tools.write_tools:
        verb = "Changed" if tool_calls.has_succeeded(step) else "Did not get to change"
        return f"{verb} {files}" if files else ""
    if step.tool in session.tools.read_tools:
        return f"Read {files}" if files else ""
    subject = arguments.text(step.arguments, tool_calls.SUBJECT)
    return f"{step.tool}: {subject}" if subject and not step.failed else ""


def _describe_command(call: ToolCall) -> str:
    """A command that did not run is never quoted, because the next agent might run it."""
    if call.output is None:
        return "Asked to run a command; no result is recorded."
    if not tool_calls.has_run(call):
        return "A command was refused or stopped. It is left out here."
    return f"Ran{' (it failed)' if call.failed else ''}: {tool_calls.command_of(call)}"
