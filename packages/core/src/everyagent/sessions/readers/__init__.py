"""One module for each transcript format. Formats change, so a reader skips what it does not know."""

from collections.abc import Iterable
from functools import cache
from typing import Protocol

from everyagent.sessions.transcript import Header, Transcript


class Reader(Protocol):
    def list_sessions(self, path: str) -> Iterable[Header]:
        """Returns the sessions in a file, without those of subagents."""

    def read(self, path: str, session: str, transcript: Transcript) -> None:
        """Adds the conversation of one session in the file to `transcript`."""


@cache
def get(name: str) -> Reader:  # noqa: C901
    """Returns the reader that a descriptor names. Hooks call this, so it imports only that one."""
    match name:
        case "aider":
            from everyagent.sessions.readers import aider

            return aider
        case "claude":
            from everyagent.sessions.readers import claude

            return claude
        case "cline":
            from everyagent.sessions.readers import cline

            return cline
        case "codex":
            from everyagent.sessions.readers import codex

            return codex
        case "copilot":
            from everyagent.sessions.readers import copilot

            return copilot
        case "gemini":
            from everyagent.sessions.readers import gemini

            return gemini
        case "hermes":
            from everyagent.sessions.readers import hermes

            return hermes
        case "kimi":
            from everyagent.sessions.readers import kimi

            return kimi
        case "opencode":
            from everyagent.sessions.readers import opencode

            return opencode
        case "pi":
            from everyagent.sessions.readers import pi

            return pi
        case "qwen":
            from everyagent.sessions.readers import qwen

            return qwen
    raise ValueError(f"There is no transcript reader {name!r}.")
