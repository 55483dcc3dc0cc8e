"""Reading a host's output as it grows: failed requests to its model, and the tokens that it used."""

import json
import re
import time
from contextlib import suppress

from everyagent.formats.structured import lookup
from everyagent.headless import host_errors
from everyagent.hosts.schema.loop import Headless, Usage
from everyagent.loops import processes
from everyagent.loops.model import Outcome, Tokens
from everyagent.sessions.redaction import excerpt

# A host retries a failed request for minutes, or sleeps until its usage limit resets. We give up sooner.
_MAX_FAILURES = 3
_MAX_WAIT_SECONDS = 60


class OutputReader:
    def __init__(self, patterns: Headless, log: str) -> None:
        self.tokens: Tokens | None = None
        self.resets_at: float | None = None  # the last time that a failure since the last answer stated
        self._patterns = patterns
        self._log = log
        self._position = 0
        self._failures: list[tuple[float, str]] = []  # the time and message of each since the last answer

    def keeps_failing(self) -> bool:
        self._read_new_lines()
        if not self._failures:
            return False
        first_failed_at = self._failures[0][0]
        return len(self._failures) >= _MAX_FAILURES or time.time() - first_failed_at > _MAX_WAIT_SECONDS

    def must_wait_long(self) -> bool:
        self._read_new_lines()
        return (self.resets_at or 0) - time.time() > _MAX_WAIT_SECONDS

    def outcome(self, status: int | None) -> tuple[Outcome, str]:
        """Returns how the run ended, and the host's error message. `status` is None if we ended it."""
        self._read_new_lines()
        if status == 0 and not self._failures:
            return "ended", ""
        reason = ""
        if self._failures:
            reason = self._failures[-1][1]
        elif status:
            reason = self._last_lines()
        otherwise: Outcome = "crashed" if status or reason else "timed out"
        # Some hosts state the reset only in the message that they end with.
        self.resets_at = self.resets_at or host_errors.reset_time(self._last_lines(), time.time())
        return host_errors.kind_of(reason) or otherwise, excerpt(reason, 400)

    def _last_lines(self) -> str:
        lines = [line for line in processes.log_tail(self._log).splitlines()[-4:] if not line.startswith("{")]
        return "\n".join(lines)

    def _read_new_lines(self) -> None:
        with open(self._log, "rb") as file:
            file.seek(self._position)
            for line in file:
                if line.endswith(b"\n"):
                    self._position += len(line)
                    self._read_line(line.decode(errors="replace").rstrip())

    def _read_line(self, line: str) -> None:
        patterns = self._patterns
        if patterns.failure_pattern and (failure := re.search(patterns.failure_pattern, line)):
            self._failures.append((time.time(), failure[failure.lastindex or 0]))
            self.resets_at = host_errors.reset_time(line, time.time()) or self.resets_at
        elif patterns.answer_pattern and re.search(patterns.answer_pattern, line):
            self._failures.clear()
            self.resets_at = None
        if patterns.usage and f'"{patterns.usage.type}"' in line:
            with suppress(ValueError):
                self._add_tokens(patterns.usage, json.loads(line))

    def _add_tokens(self, usage: Usage, event: object) -> None:
        if isinstance(event, dict) and event.get("type") == usage.type:
            before = self.tokens or Tokens(0, 0)
            self.tokens = Tokens(
                input=before.input + sum(_number(event, key) for key in usage.input),
                output=before.output + sum(_number(event, key) for key in usage.output),
            )


def _number(event: object, dotted: str) -> int:
    value = lookup(event, tuple(dotted.split(".")))
    return value if isinstance(value, int) else 0
