"""What one session's log says about the work. Its texts are not yet redacted."""

import os
import re
from typing import NamedTuple

from everyagent.hosts import tool_arguments as arguments
from everyagent.sessions import brief_markers, plans
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.readers import aider
from everyagent.sessions.readers.records import objects
from everyagent.sessions.transcript import Call, Turn, is_name

_ASKING = ("askuserquestion", "ask_user_question", "ask_user", "ask_question", "question", "clarify")
# These exit with 1 to say "no".
_LOOKING = re.compile(r"(?:git )?(?:grep|rg|diff|cmp|test|which|pgrep|\[) [^;&]*")
_GOING_ON = re.compile(
    r"(?i)(?:please )?(?:continue|go on|go ahead|carry on|proceed|ok|okay|yes|thanks|hi|hello)\W*"
)


class Session(NamedTuple):
    source: Source
    branch: str
    prompts: list[str]
    plan: list[tuple[str, plans.State]]
    outline: str
    files: list[str]
    outcomes: dict[str, str | None]  # the output of each command's last run if that failed, oldest first
    reply: str
    questions: list[str]
    error: str
    ended: bool  # its last turn closed with a reply
    brief: str  # the brief that it was given
    is_asking: bool  # it has only just begun, and is waiting for a brief


def read(finder: Finder, source: Source) -> Session:
    log, tools = finder.read(source), finder.formats[source.host]
    # A command that the model never answered, such as `/model`, was for the host.
    turns = [turn for turn in log.turns() if turn.steps or turn.error or not _is_command(turn.prompt)]
    steps = [step for turn in turns for step in turn.steps]
    calls = [step for step in steps if isinstance(step, Call)]
    last = turns[-1] if turns else Turn()
    ended = bool(last.steps) and _is_closing(last.steps[-1]) and not last.error
    reply = next((step for step in reversed(steps) if isinstance(step, str)), "")
    return Session(
        source=source,
        branch=log.branch if is_name(log.branch) else "",
        prompts=[said for turn in turns for said in _user_words(turn)],
        plan=plans.steps(calls, log.todos),
        outline=plans.prose(calls),
        files=_files([call for call in calls if call.tool in tools.write_tools], source),
        outcomes=_outcomes([call for call in calls if call.tool in tools.shell_tools]),
        reply=reply,
        questions=_open_questions(last, reply if ended else ""),
        error=last.error,
        ended=ended,
        brief=_brief_given(turns),
        is_asking=len(turns) == 1 and any(map(_fetches_brief, calls[-1:])) and calls[-1].output is None,
    )


def is_filler(prompt: str) -> bool:
    return bool(_GOING_ON.fullmatch(prompt))


def _is_command(prompt: str) -> bool:
    return bool(re.match(r"/[\w:-]+(?:\s|$)", prompt))


def _is_closing(step: str | Call) -> bool:
    """A host without tools edits as part of its reply."""
    return isinstance(step, str) or (step.tool == aider.WRITE and step.output == "")


def _user_words(turn: Turn) -> list[str]:
    said = [brief_markers.without_brief(turn.prompt)]
    for call in turn.steps:
        if isinstance(call, Call) and call.output and not call.failed and (asked := _asked(call)):
            said.append(f"(Asked: {' '.join(asked)}) {call.output}")
    return list(filter(None, said))


def _asked(call: Call) -> list[str]:
    if call.tool.lower() not in _ASKING:
        return []
    parts = [call.arguments, *objects(arguments.first(call.arguments, "questions"))]
    return list(filter(None, (arguments.text(part, "question") for part in parts)))


def _open_questions(last: Turn, reply: str) -> list[str]:
    unanswered = [step for step in last.steps if isinstance(step, Call) and (step.failed or not step.output)]
    closing = [
        line.strip() for line in reply.splitlines()[-10:] if line.rstrip("*_ ").endswith(("?", "\uff1f"))
    ]
    return [question for call in unanswered for question in _asked(call)] + closing


def _files(writes: list[Call], source: Source) -> list[str]:
    done = [call for call in writes if call.output is not None and not call.failed]
    paths = dict.fromkeys(path for call in done for path in arguments.paths(call.arguments))
    inside = os.path.join(source.root, "")
    whole = (os.path.realpath(os.path.join(source.cwd, path)) for path in paths if is_name(path))
    return [path.removeprefix(inside).replace(os.sep, "/") for path in whole]


def _outcomes(runs: list[Call]) -> dict[str, str | None]:
    outcomes: dict[str, str | None] = {}
    for call in runs:
        command = "\n".join(arguments.commands(call.arguments)).strip()
        if call.output is not None and not _LOOKING.fullmatch(command):
            outcomes.pop(command, None)
            outcomes[command] = call.output if call.failed else None
    return outcomes


def _brief_given(turns: list[Turn]) -> str:
    """In a prompt, or fetched by the agent as the first thing that it did."""
    opening = [step for turn in turns[:1] for step in turn.steps if isinstance(step, Call)]
    texts = [
        *(turn.prompt for turn in turns),
        *(call.output or "" for call in opening if _fetches_brief(call)),
    ]
    return next(filter(None, map(brief_markers.brief_in, texts)), "")


def _fetches_brief(call: Call) -> bool:
    commands = arguments.commands(call.arguments)
    return call.tool.endswith("handoff") or any("everyagent handoff" in command for command in commands)
