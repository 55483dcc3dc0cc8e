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
)
_INJECTED = re.compile(rf"(?ms)^[ \t]*<({_INJECTED_TAGS})\b[^<>\n]*>.*?(?:</\1>|\Z)")
_HOST_MESSAGE_PREFIXES = (
    "[Request interrupted by user",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[System:",
)
_OUR_HOOK_PREFIX = "everyagent:"  # Some hosts record a stop hook's message as a prompt.


def is_single_line(text: str) -> bool:
    """Whether an id, a branch or a path from a transcript is not empty and can be printed on one line."""
    return bool(text) and not re.search(r"[\x00-\x1f\ud800-\udfff]", text)


def is_below(root: str, cwd: str) -> bool:
    return os.path.isabs(cwd) and is_single_line(cwd) and bool(project.inside(root, [os.path.realpath(cwd)]))


class Header(LightRecord):
    """What is known about a session without reading its conversation."""

    id: str
    cwd: str
    started: float
    updated: float | None = None  # None means the time when its file last changed.


class ToolCall:
    def __init__(self, tool: str, arguments: object) -> None:
        self.tool = tool
        self.arguments = arguments
        self.output: str | None = None  # None until the tool returns
        self.failed = False


class Turn:
    """A prompt, and what the agent did in answer to it."""

    def __init__(self, previous: Turn | None = None, prompt: str = "") -> None:
        self.previous = previous
        self.prompt = prompt
        self.steps: list[str | ToolCall] = []  # A string is a reply.
        self.error = ""  # why the host gave up


class Transcript:
    """The turns form a tree, because a user can rewind and prompt again. Only the current branch counts."""

    def __init__(self) -> None:
        self.branch = ""  # git's branch, if the host records it
        self.todos: list[dict[str, object]] = []  # from a host that keeps them outside the conversation
        self._turn = Turn()
        self._running_calls: dict[str, ToolCall] = {}
        self._turn_of_record: dict[str, Turn] = {}

    def add_prompt(self, text: str) -> None:
        """Starts a new turn, unless the text came from the host or from a hook and not from the user."""
        text = _INJECTED.sub("", text).strip()
        is_hook_message = self._turn.steps and text.startswith(_OUR_HOOK_PREFIX)
        if text and not is_hook_message and not text.startswith(_HOST_MESSAGE_PREFIXES):
            self._turn = Turn(self._turn, text)

    def add_reply(self, text: str) -> None:
        if text.strip():
            self._add_step(text.strip())

    def add_call(self, call_id: str, tool: str, arguments: object) -> None:
        call = self._running_calls[call_id] = ToolCall(tool, arguments)
        self._add_step(call)

    def add_result(self, call_id: str, output: str, failed: bool) -> None:
        if call := self._running_calls.pop(call_id, None):
            call.output, call.failed = output, failed

    def add_finished_call(self, tool: str, arguments: object, output: str = "", failed: bool = False) -> None:
        """For a host that records a call and its result together."""
        self.add_call("", tool, arguments)
        self.add_result("", output, failed)

    def set_error(self, text: str) -> None:
        self._turn.error = text

    def mark(self, record_id: str) -> None:
        """Remembers that a record belongs to the current turn, so that `continue_from` can return to it."""
        self._turn_of_record.setdefault(record_id, self._turn)

    def continue_from(self, record_id: str) -> None:
        """Returns to a record's turn. A record that was skipped is assumed to be in the current turn."""
        self._turn = self._turn_of_record.setdefault(record_id, self._turn)

    def undo(self, turns: int) -> None:
        while turns > 0 and self._turn.previous:
            self._turn = self._turn.previous
            turns -= 1

    def turns(self) -> list[Turn]:
        """Returns the turns of the current branch, oldest first."""
        turns = []
        turn: Turn | None = self._turn
        while turn:
            if turn.prompt or turn.steps:
                turns.append(turn)
            turn = turn.previous
        return turns[::-1]

    def _add_step(self, step: str | ToolCall) -> None:
        self._turn.steps.append(step)
        self._turn.error = ""  # The host recovered from it.
