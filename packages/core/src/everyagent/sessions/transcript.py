"""A session's conversation in one form for all hosts. The readers fill it in."""

import os
import re

from everyagent import project
from everyagent.support.light_record import LightRecord

# Hosts and hooks add text in these tags to the user's messages.
_INJECTED_TAGS = (
    "system-reminder|system_reminder|session_context|hook_context|state_snapshot|task-notification"
    "|environment_details|local-command-stdout|local-command-stderr|local-command-caveat|command-message"
    "|bash-input|bash-stdout|bash-stderr|ide_opened_file|ide_selection|qwen:user-prompt-submit-context"
    "|teammate-message|system_instruction|user-prompt-submit-hook|turn_aborted"
)
_INJECTED = rf"(?ms)^[ \t]*<({_INJECTED_TAGS})\b[^<>\n]*>.*?(?:</\1>|\Z)"
_HOST_MESSAGE_PREFIXES = (
    "[System:",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "Caveat: The messages below were generated",
    "The user wants to clarify these questions.",
    "Unknown skill:",
    "Unknown slash command:",
)
# Notices from other agents and from background tasks. The host adds its own sentences after the tag.
_NOTICE_PREFIXES = ("<task-notification", "<cross-session-message", "Another Claude session sent a message")
_SUMMARY_PREFIXES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "This session is being continued from")
_INTERRUPT_PREFIX = "[Request interrupted by user"
_OUR_HOOK_PREFIX = "everyagent:"  # Some hosts record a stop hook's message as a prompt.
INTERRUPTED = "The user interrupted it."


def is_single_line(text: str) -> bool:
    """Whether an id, a branch or a path from a transcript is not empty and can be printed on one line."""
    return bool(text) and (text.isprintable() or not re.search(r"[\x00-\x1f\ud800-\udfff]", text))


def is_below(root: str, cwd: str) -> bool:
    return os.path.isabs(cwd) and is_single_line(cwd) and bool(project.inside(root, [os.path.realpath(cwd)]))


class Header(LightRecord):
    """What is known about a session without reading its conversation."""

    id: str
    cwd: str
    started: float
    updated: float | None = None  # None means the time when its file last changed.


class Window(LightRecord):
    """How much of a transcript to read. The defaults read all of it."""

    start: int = 0  # the `Transcript.end` of an earlier reading
    recent_bytes: int = 2**62  # So much of a file's end is read in full.
    skimmed_bytes: int = 2**62  # Of so much before that, only prompts, plans and rewinds are read.
    with_output: bool = True  # Without it, a reader may skip the results of tools, except questions.
    recent_messages: int = 2**62  # In a database, so many are read in full.


WHOLE = Window()


class ToolCall:
    def __init__(self, tool: str, arguments: object) -> None:
        self.tool = tool
        self.arguments = arguments
        self.output: str | None = None  # None until the tool returns
        self.failed = False
        self.refused = False  # The host's record shows that it did not run. It counts as failed too.


class Turn:
    """A prompt, and what the agent did in answer to it."""

    def __init__(self, previous: Turn | None = None, prompt: str = "", number: int = 0) -> None:
        self.previous = previous
        self.prompt = prompt
        self.number = number  # Turns that were undone keep theirs, so a number never changes.
        self.time: object = None  # as the host wrote it
        self.branch: str = previous.branch if previous else ""  # git's branch, if the host records it
        self.steps: list[str | ToolCall] = []  # A string is a reply.
        self.will_continue = False  # The host marked the last reply as a remark between tool calls.
        self.summary = ""  # from a compaction during this turn
        self.error = ""  # why the host gave up

    @property
    def calls(self) -> list[ToolCall]:
        return [step for step in self.steps if isinstance(step, ToolCall)]

    @property
    def replies(self) -> list[str]:
        return [step for step in self.steps if isinstance(step, str)]


class Transcript:
    """The turns form a tree, because a user can rewind and prompt again. Only the current branch counts."""

    def __init__(self, window: Window = WHOLE, turns_before: int = 0) -> None:
        self.window = window
        self.end = 0  # where a later reading can go on; 0 if it has to start again
        self.time: object = None  # of the record that is being read
        self.todos: list[dict[str, object]] = []  # from a host that keeps them outside the conversation
        self.continues = ""  # the id of the session whose plan this one carries out
        self.started_by_program = False
        self.has_user_message = False  # also one that the host wrote
        self.current = Turn(number=turns_before)
        self.all_turns = [self.current]  # in the order in which they were written, with the undone ones
        self.running_calls: dict[str, ToolCall] = {}
        self._turn_of_record: dict[str, Turn] = {}

    def add_prompt(self, text: str) -> None:
        """Starts a new turn, unless the text came from the host or from a hook and not from the user."""
        self.has_user_message = True
        if text.startswith(_NOTICE_PREFIXES):
            return
        text = (re.sub(_INJECTED, "", text) if "<" in text else text).strip()
        number = self.all_turns[-1].number
        is_hook_message = number > 0 and text.startswith(_OUR_HOOK_PREFIX)
        if text.startswith(_SUMMARY_PREFIXES):
            self.set_summary(text)
        elif text.startswith(_INTERRUPT_PREFIX):
            self.set_error(INTERRUPTED)
        elif text and not is_hook_message and not text.startswith(_HOST_MESSAGE_PREFIXES):
            self.current = Turn(self.current, text, number + 1)
            self.current.time = self.time
            self.all_turns.append(self.current)

    def add_reply(self, text: str, *, will_continue: bool = False) -> None:
        if text.strip():
            self._add_step(text.strip())
            self.current.will_continue = will_continue

    def add_call(self, call_id: str, tool: str, arguments: object) -> None:
        call = self.running_calls[call_id] = ToolCall(tool, arguments)
        self._add_step(call)

    def add_result(self, call_id: str, output: str, failed: bool, *, refused: bool = False) -> None:
        if call := self.running_calls.pop(call_id, None):
            call.output, call.failed, call.refused = output, failed or refused, refused

    def add_finished_call(self, tool: str, arguments: object, output: str = "", failed: bool = False) -> None:
        """For a host that records a call and its result together."""
        self.add_call("", tool, arguments)
        self.add_result("", output, failed)

    def set_error(self, text: str) -> None:
        self.current.error = text

    def set_summary(self, text: str) -> None:
        self.current.summary = text.strip() or self.current.summary

    def set_branch(self, name: str) -> None:
        if is_single_line(name):
            self.current.branch = name

    def mark(self, record_id: str) -> None:
        """Remembers that a record belongs to the current turn, so that `continue_from` can return to it."""
        self._turn_of_record.setdefault(record_id, self.current)

    def continue_from(self, record_id: str) -> None:
        """Returns to a record's turn. A record that was skipped is assumed to be in the current turn."""
        self.current = self._turn_of_record.setdefault(record_id, self.current)

    def undo(self, turns: int) -> None:
        while turns > 0 and self.current.previous:
            self.current = self.current.previous
            turns -= 1

    def turns(self) -> list[Turn]:
        """Returns the turns of the current branch, oldest first."""
        turns = []
        turn: Turn | None = self.current
        while turn:
            if turn.prompt or turn.steps or turn.summary:
                turns.append(turn)
            turn = turn.previous
        return turns[::-1]

    def _add_step(self, step: str | ToolCall) -> None:
        self.current.steps.append(step)
        self.current.error = ""  # The host recovered from it.
