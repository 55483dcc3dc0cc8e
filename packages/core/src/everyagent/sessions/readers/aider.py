"""aider: one Markdown file with all of a project's sessions. It keeps no output of commands."""

import math
import os
import re
from collections.abc import Iterator
from itertools import groupby

from everyagent.sessions.readers.records import seconds
from everyagent.sessions.transcript import Header, Log

SHELL, WRITE = "run", "edit"
_START = "# aider chat started at "
_RESTORED = "> Restored previous conversation history."
_EDIT = r"(?ms)^[^\n]*\n```[^\n]*\n<{7} SEARCH.*?(?:^>{7} REPLACE\n```|\Z)"
_TEST_COMMAND = r"--test-cmd[ =](.*?)(?: --|$)"


def find(path: str) -> Iterator[Header]:
    """A session ended before every later one began, whatever date a stranger's part of the file claims."""
    ended = None
    for moment in reversed([moment for moment, _ in groupby(moment for moment, _ in _lines(path))]):
        yield Header(_id(moment), os.path.dirname(path), seconds(moment), ended)
        ended = min(seconds(moment) - 1, ended or math.inf)


def read(path: str, session: str, log: Log) -> None:
    lines = (line for moment, line in _lines(path) if _id(moment) == session)
    test = "(aider's test command)"
    begun = False
    for kind, group in groupby(lines, _kind):
        block = [line.removeprefix(kind).rstrip() for line in group]
        if kind == "#### ":
            begun = True
            _take_prompt("\n".join(block), log)
        elif not begun:
            given = re.search(_TEST_COMMAND, "\n".join(block).replace("\n", " --"))
            test = given[1] if given else test
        elif kind == "> ":
            for line in block:
                _take_output(line, test, log)
        else:
            log.reply(re.sub(_EDIT, "", "\n".join(block)))


def _lines(path: str) -> Iterator[tuple[str, str]]:
    """Each line, with the time at which its session began. A restored chat is the same session."""
    moment, before, banner = "", "", []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            if line.startswith(_START):
                before, moment, banner = moment, line.removeprefix(_START).strip(), [""]
            elif banner and _kind(line) != "#### ":
                banner.append(line)
                moment = before if before and line.startswith(_RESTORED) else moment
            elif moment:
                yield from ((moment, kept) for kept in [*banner, line])
                banner = []


def _kind(line: str) -> str:
    """aider ends its own lines with two spaces, which tells them from the model's headings and quotes."""
    own = line.rstrip("\n").endswith("  ")
    return next((prefix for prefix in ("#### ", "> ") if own and line.startswith(prefix)), "")


def _id(moment: str) -> str:
    return moment.replace(" ", "T")


def _take_prompt(prompt: str, log: Log) -> None:
    name, _, rest = prompt.partition(" ")
    if name == "/test" and rest:
        log.call("test", SHELL, rest)
    elif name in ("/ask", "/code", "/architect"):
        log.prompt(rest)
    elif not re.fullmatch(r"/[\w-]+|!.*|<blank>", name):
        log.prompt(prompt)


def _take_output(line: str, test: str, log: Log) -> None:
    if line.startswith("Applied edit to "):
        log.call("", WRITE, {"path": line.removeprefix("Applied edit to ")})
        log.result("", "", failed=False)
    elif line.startswith("Attempt to fix test errors?"):
        log.call("", SHELL, test)
        log.result("", "", failed=True)
    elif line.endswith("of output to the chat."):  # `/test` adds it only after a failure
        log.result("test", "", failed=True)
    elif line.startswith("litellm."):
        log.error(line)
