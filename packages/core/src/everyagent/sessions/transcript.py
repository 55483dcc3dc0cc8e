"""One model of a session, which every reader fills: a tree of turns, of which one branch is live."""

import os
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple

from everyagent import project

# What hosts and hooks put into the user's messages.
_INJECTED_TAGS = (
    "system-reminder|system_reminder|session_context|hook_context|state_snapshot|task-notification"
    "|environment_details|local-command-stdout|local-command-stderr|local-command-caveat|command-message"
    "|bash-input|bash-stdout|bash-stderr|ide_opened_file|ide_selection|qwen:user-prompt-submit-context"
)
_INJECTED = re.compile(rf"(?ms)^[ \t]*<({_INJECTED_TAGS})\b[^<>\n]*>.*?(?:</\1>|\Z)")
_FROM_THE_HOST = ("[Request interrupted by user", "[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[System:")
_FROM_OUR_HOOKS = "everyagent:"  # some hosts record the reason for a held turn as a prompt


def is_name(text: str) -> bool:
    """Whether a transcript's text can be an id, a branch or a path, and be printed as one line."""
    return bool(text) and not re.search(r"[\x00-\x1f\ud800-\udfff]", text)


def is_below(root: str, cwd: str) -> bool:
    return os.path.isabs(cwd) and is_name(cwd) and bool(project.inside(root, [os.path.realpath(cwd)]))


class Header(NamedTuple):
    """What is known of a session without reading it."""

    id: str
    cwd: str
    started: float
    updated: float | None = None  # by default, when its file last changed


class Call(SimpleNamespace):
    tool: str
    arguments: object
    output: str | None = None  # None until it returns
    failed: bool = False


class Turn:
    def __init__(self, previous: "Turn | None" = None, prompt: str = "") -> None:
        self.previous, self.prompt = previous, prompt
        self.steps: list[str | Call] = []  # a text is a reply
        self.error = ""  # why the host gave up


class Log:
    def __init__(self) -> None:
        self.turn = Turn()
        self.branch = ""
        self.todos: list[dict[str, object]] = []  # from a host that keeps them outside the transcript
        self._calls: dict[str, Call] = {}
        self._marks: dict[str, Turn] = {}

    def prompt(self, text: str) -> None:
        text = _INJECTED.sub("", text).strip()
        is_feedback = self.turn.steps and text.startswith(_FROM_OUR_HOOKS)
        if text and not is_feedback and not text.startswith(_FROM_THE_HOST):
            self.turn = Turn(self.turn, text)

    def reply(self, text: str) -> None:
        if text.strip():
            self._step(text.strip())

    def call(self, call_id: str, tool: str, arguments: object) -> None:
        self._calls[call_id] = Call(tool=tool, arguments=arguments)
        self._step(self._calls[call_id])

    def result(self, call_id: str, output: str, failed: bool) -> None:
        if call := self._calls.pop(call_id, None):
            call.output, call.failed = output, failed

    def error(self, text: str) -> None:
        self.turn.error = text

    def mark(self, record_id: str) -> None:
        """Names this point, so that a later record can go back to it."""
        self._marks.setdefault(record_id, self.turn)

    def go_to(self, record_id: str) -> None:
        """A record that was skipped or never written is taken to be here."""
        self.turn = self._marks.setdefault(record_id, self.turn)

    def undo(self, turns: int) -> None:
        while turns > 0 and self.turn.previous:
            self.turn, turns = self.turn.previous, turns - 1

    def turns(self) -> list[Turn]:
        """The live branch, oldest first."""
        return [turn for turn in self._backwards() if turn.prompt or turn.steps][::-1]

    def _backwards(self) -> Iterator[Turn]:
        turn: Turn | None = self.turn
        while turn:
            yield turn
            turn = turn.previous

    def _step(self, step: str | Call) -> None:
        self.turn.steps.append(step)
        self.turn.error = ""  # the host went on after all
