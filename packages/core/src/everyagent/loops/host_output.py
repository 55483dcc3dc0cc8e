"""Reading a host's output as it grows: whether its model refuses it, and the tokens that it used."""

import json
import re
import time
from contextlib import suppress

from everyagent.formats.structured import lookup
from everyagent.hosts.schema.loop import Headless, Usage
from everyagent.loops import processes
from everyagent.loops.model import Outcome, Tokens
from everyagent.sessions.redaction import excerpt

_REFUSALS: dict[Outcome, str] = {
    "usage limit": r"\b(?:429|402)\b|(?:rate|usage).?limit|hit your .{0,20}limit|limit reached|quota"
    r"|too many requests|credit balance|billing",
    "not logged in": r"\b401\b|unauthori[sz]ed|authenticat|auth.?(?:error|method)|api.?key"
    r"|\blog(?:ged)? ?in\b",
}
# Hosts retry a refusal for minutes, or sleep until the limit is lifted.
_MOST_REFUSALS = 3
_PATIENCE_SECONDS = 60


class Listener:
    def __init__(self, dialect: Headless, log: str) -> None:
        self.tokens: Tokens | None = None
        self._dialect, self._log, self._position = dialect, log, 0
        self._failures: list[tuple[float, str]] = []  # since the model last answered

    def is_refused(self) -> bool:
        self._catch_up()
        moments = [moment for moment, _ in self._failures]
        return len(moments) >= _MOST_REFUSALS or any(time.time() - at > _PATIENCE_SECONDS for at in moments)

    def outcome(self, status: int | None) -> tuple[Outcome, str]:
        """How the run ended, with the host's own words if that was badly."""
        self._catch_up()
        if status == 0 and not self._failures:
            return "ended", ""
        reason = self._failures[-1][1] if self._failures else self._last_words() if status else ""
        return _refusal(reason) or ("crashed" if status or reason else "timed out"), excerpt(reason, 400)

    def _last_words(self) -> str:
        lines = [line for line in processes.tail(self._log).splitlines()[-4:] if not line.startswith("{")]
        return "\n".join(lines)

    def _catch_up(self) -> None:
        with open(self._log, "rb") as file:
            file.seek(self._position)
            for line in file:
                if line.endswith(b"\n"):
                    self._position += len(line)
                    self._hear(line.decode(errors="replace").rstrip())

    def _hear(self, line: str) -> None:
        dialect = self._dialect
        if dialect.failed and (failure := re.search(dialect.failed, line)):
            self._failures.append((time.time(), failure[failure.lastindex or 0]))
        elif dialect.answered and re.search(dialect.answered, line):
            self._failures.clear()
        if dialect.usage and f'"{dialect.usage.type}"' in line:
            with suppress(ValueError):
                self._count(dialect.usage, json.loads(line))

    def _count(self, usage: Usage, event: object) -> None:
        if isinstance(event, dict) and event.get("type") == usage.type:
            had = self.tokens or Tokens(0, 0)
            read, written = (sum(_number(event, key) for key in keys) for keys in (usage.input, usage.output))
            self.tokens = Tokens(had.input + read, had.output + written)


def _refusal(reason: str) -> Outcome | None:
    return next((kind for kind, words in _REFUSALS.items() if re.search(words, reason, re.IGNORECASE)), None)


def _number(event: object, dotted: str) -> int:
    return value if isinstance(value := lookup(event, tuple(dotted.split("."))), int) else 0
