"""Extracting what matters for a handoff from one session's transcript. The texts are NOT redacted yet."""

import os
import re

from everyagent.hosts import tool_arguments as arguments
from everyagent.sessions import brief_markers, todos
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.readers import aider
from everyagent.sessions.readers.json_records import objects_in
from everyagent.sessions.transcript import ToolCall, Turn, is_single_line
from everyagent.support.light_record import LightRecord

_QUESTION_TOOLS = ("askuserquestion", "ask_user_question", "ask_user", "ask_question", "question", "clarify")
# These commands exit with 1 to answer "no", which is not a failure.
_QUERY_COMMAND = re.compile(r"(?:git )?(?:grep|rg|diff|cmp|test|which|pgrep|\[) [^;&]*")
_FILLER = re.compile(
    r"(?i)(?:please )?(?:continue|go on|go ahead|carry on|proceed|ok|okay|yes|thanks|hi|hello)\W*"
)


class Session(LightRecord):
    source: Source
    branch: str  # empty unless the transcript records it
    prompts: list[str]
    todo_list: list[todos.Todo]
    outline: str  # a plan in prose
    files: list[str]  # written by the agent's tools
    # For each command's last run, oldest first: its output if it failed, and None if it passed.
    command_results: dict[str, str | None]
    reply: str  # the agent's last one
    questions: list[str]  # not answered yet
    error: str  # why the host stopped
    ended: bool  # Its last turn ended with a reply.
    brief: str  # the brief that it was given
    is_waiting_for_brief: bool  # It has only just started, and its `handoff` call has not returned yet.


def read(finder: Finder, source: Source) -> Session:
    transcript, tools = finder.read(source), finder.formats[source.host]
    # A command that the model never answered, such as `/model`, was for the host.
    turns = [
        turn for turn in transcript.turns() if turn.steps or turn.error or not _is_slash_command(turn.prompt)
    ]
    steps = [step for turn in turns for step in turn.steps]
    calls = [step for step in steps if isinstance(step, ToolCall)]
    last = turns[-1] if turns else Turn()
    ended = bool(last.steps) and _ends_a_turn(last.steps[-1]) and not last.error
    reply = next((step for step in reversed(steps) if isinstance(step, str)), "")
    return Session(
        source=source,
        branch=transcript.branch if is_single_line(transcript.branch) else "",
        prompts=[message for turn in turns for message in _user_messages(turn)],
        todo_list=todos.current_list(calls, transcript.todos),
        outline=todos.proposed_plan(calls),
        files=_written_files([call for call in calls if call.tool in tools.write_tools], source),
        command_results=_command_results([call for call in calls if call.tool in tools.shell_tools]),
        reply=reply,
        questions=_open_questions(last, reply if ended else ""),
        error=last.error,
        ended=ended,
        brief=_brief_given(turns),
        is_waiting_for_brief=len(turns) == 1 and bool(calls) and _is_waiting_for_brief(calls[-1]),
    )


def is_filler(prompt: str) -> bool:
    """Whether a prompt, such as "continue", says nothing about the work."""
    return bool(_FILLER.fullmatch(prompt))


def _is_slash_command(prompt: str) -> bool:
    return bool(re.match(r"/[\w:-]+(?:\s|$)", prompt))


def _ends_a_turn(step: str | ToolCall) -> bool:
    """A turn ends with a reply. aider has no tools, and its edits are part of its reply."""
    return isinstance(step, str) or (step.tool == aider.WRITE_TOOL and step.output == "")


def _user_messages(turn: Turn) -> list[str]:
    """Returns the prompt, and the user's answers to the agent's question tool."""
    messages = [brief_markers.without_brief(turn.prompt)]
    for call in turn.steps:
        if not isinstance(call, ToolCall) or call.failed or not call.output:
            continue
        if questions := _questions_in(call):
            messages.append(f"(Asked: {' '.join(questions)}) {call.output}")
    return list(filter(None, messages))


def _questions_in(call: ToolCall) -> list[str]:
    if call.tool.lower() not in _QUESTION_TOOLS:
        return []
    parts = [call.arguments, *objects_in(arguments.first(call.arguments, "questions"))]
    return list(filter(None, (arguments.text(part, "question") for part in parts)))


def _open_questions(last: Turn, reply: str) -> list[str]:
    unanswered = [
        step for step in last.steps if isinstance(step, ToolCall) and (step.failed or not step.output)
    ]
    in_reply = [
        line.strip() for line in reply.splitlines()[-10:] if line.rstrip("*_ ").endswith(("?", "\uff1f"))
    ]
    return [question for call in unanswered for question in _questions_in(call)] + in_reply


def _written_files(writes: list[ToolCall], source: Source) -> list[str]:
    """Returns paths from the checkout's root. A file outside it keeps its absolute path."""
    succeeded = [call for call in writes if call.output is not None and not call.failed]
    paths = dict.fromkeys(path for call in succeeded for path in arguments.paths(call.arguments))
    root_prefix = os.path.join(source.root, "")
    absolute = (os.path.realpath(os.path.join(source.cwd, path)) for path in paths if is_single_line(path))
    return [path.removeprefix(root_prefix).replace(os.sep, "/") for path in absolute]


def _command_results(runs: list[ToolCall]) -> dict[str, str | None]:
    results: dict[str, str | None] = {}
    for call in runs:
        command = "\n".join(arguments.commands(call.arguments)).strip()
        if call.output is not None and not _QUERY_COMMAND.fullmatch(command):
            results.pop(command, None)  # A repeated command moves to the end.
            results[command] = call.output if call.failed else None
    return results


def _brief_given(turns: list[Turn]) -> str:
    """Returns the brief that was in a prompt, or that the agent fetched in its first turn."""
    first_turn_calls = [step for turn in turns[:1] for step in turn.steps if isinstance(step, ToolCall)]
    texts = [
        *(turn.prompt for turn in turns),
        *(call.output or "" for call in first_turn_calls if _fetches_brief(call)),
    ]
    return next(filter(None, map(brief_markers.find_brief, texts)), "")


def _is_waiting_for_brief(call: ToolCall) -> bool:
    return _fetches_brief(call) and call.output is None


def _fetches_brief(call: ToolCall) -> bool:
    commands = arguments.commands(call.arguments)
    return call.tool.endswith("handoff") or any("everyagent handoff" in command for command in commands)
