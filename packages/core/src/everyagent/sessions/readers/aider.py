"""aider: one Markdown file with all of a project's sessions. It keeps no output of commands."""

import math
import os
import re
from collections.abc import Iterator
from itertools import groupby

from everyagent.sessions.readers.json_records import parse_time
from everyagent.sessions.transcript import Header, Transcript

# aider has no tools. These names stand for running a command and for editing a file.
SHELL_TOOL, WRITE_TOOL = "run", "edit"
_SESSION_START = "# aider chat started at "
_RESTORED = "> Restored previous conversation history."
_PROMPT_PREFIX, _OUTPUT_PREFIX = "#### ", "> "
_EDIT_BLOCK = r"(?ms)^[^\n]*\n```[^\n]*\n<{7} SEARCH.*?(?:^>{7} REPLACE\n```|\Z)"
_TEST_COMMAND = r"--test-cmd[ =](.*?)(?: --|$)"


def list_sessions(path: str) -> Iterator[Header]:
    """A session ends before any later one starts, even if a stranger's part of the file has a later date."""
    starts = [started for started, _ in groupby(started for started, _ in _lines_by_session(path))]
    ended = None
    for started in reversed(starts):
        yield Header(_session_id(started), os.path.dirname(path), parse_time(started), ended)
        ended = min(parse_time(started) - 1, ended or math.inf)


def read(path: str, session: str, transcript: Transcript) -> None:
    lines = (line for started, line in _lines_by_session(path) if _session_id(started) == session)
    test_command = "(aider's test command)"
    is_in_banner = True  # The text before the first prompt shows aider's command line.
    for prefix, group in groupby(lines, _prefix_of):
        block = [line.removeprefix(prefix).rstrip() for line in group]
        if prefix == _PROMPT_PREFIX:
            is_in_banner = False
            _add_prompt("\n".join(block), transcript)
        elif is_in_banner:
            if found := re.search(_TEST_COMMAND, " --".join(block)):
                test_command = found[1]
        elif prefix == _OUTPUT_PREFIX:
            for line in block:
                _add_output(line, test_command, transcript)
        else:
            transcript.add_reply(re.sub(_EDIT_BLOCK, "", "\n".join(block)))


def _lines_by_session(path: str) -> Iterator[tuple[str, str]]:
    """Yields each line with the time at which its session started.

    A restored chat continues the session before it. Only the banner says so, so its lines are held back until
    the first prompt.
    """
    started = previous = ""
    banner: list[str] = []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            if line.startswith(_SESSION_START):
                previous, started = started, line.removeprefix(_SESSION_START).strip()
                banner = [""]
            elif banner and _prefix_of(line) != _PROMPT_PREFIX:
                banner.append(line)
                if previous and line.startswith(_RESTORED):
                    started = previous
            elif started:
                yield from ((started, one) for one in [*banner, line])
                banner = []


def _prefix_of(line: str) -> str:
    """aider ends its own lines with two spaces, which tells them from the model's headings and quotes."""
    if line.rstrip("\n").endswith("  "):
        for prefix in (_PROMPT_PREFIX, _OUTPUT_PREFIX):
            if line.startswith(prefix):
                return prefix
    return ""


def _session_id(started: str) -> str:
    return started.replace(" ", "T")


def _add_prompt(prompt: str, transcript: Transcript) -> None:
    first_word, _, rest = prompt.partition(" ")
    if first_word == "/test" and rest:
        transcript.add_call("test", SHELL_TOOL, rest)
    elif first_word in ("/ask", "/code", "/architect"):
        transcript.add_prompt(rest)
    elif not re.fullmatch(r"/[\w-]+|!.*|<blank>", first_word):  # Other commands are not for the model.
        transcript.add_prompt(prompt)


def _add_output(line: str, test_command: str, transcript: Transcript) -> None:
    if line.startswith("Applied edit to "):
        transcript.add_finished_call(WRITE_TOOL, {"path": line.removeprefix("Applied edit to ")})
        # The edits are part of the reply, so the turn still ends with that.
        transcript.current.steps.sort(key=lambda step: isinstance(step, str))
    elif line.startswith("Attempt to fix test errors?"):
        transcript.add_finished_call(SHELL_TOOL, test_command, failed=True)
    elif line.endswith("of output to the chat."):  # `/test` adds its output only after a failure.
        transcript.add_result("test", "", failed=True)
    elif line.startswith("litellm."):
        transcript.set_error(line)
