"""One session, with the facts that tell whether its work is finished. The texts are NOT redacted yet."""

import re

from everyagent.sessions import brief_markers, todos, tool_calls, user_words
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.transcript import ToolCall, Turn
from everyagent.sessions.transcript_files import HostFormat
from everyagent.support.light_record import LightRecord

_MAX_REMARK_LENGTH = 400
_NEXT_STEP = (
    r"(?:^|[.!] |\n)(?:Now,? |First,? )?(?:[Ll]et me (?!know)|[Ll]et's |I'll now |I need to )[^\n?]*$"
)


class Session(LightRecord):
    source: Source
    tools: HostFormat
    turns: list[Turn]
    branch: str  # empty unless the transcript records it
    todo_list: list[todos.Todo]
    files: list[str]  # written by the agent's tools
    ended: bool  # Its last turn ended with a reply.
    brief: str  # the brief that it was given
    continues: str  # the id of the session, in the same host, whose plan it carries out
    is_background: bool  # A program started it, with a single prompt.
    is_waiting_for_brief: bool  # It has only just started, and its `handoff` call has not returned yet.

    @property
    def calls(self) -> list[ToolCall]:
        return [call for turn in self.turns for call in turn.calls]

    @property
    def prompts(self) -> list[str]:
        return [message for turn in self.turns for message in user_messages(turn)]


def read(finder: Finder, source: Source) -> Session:
    """Raises OSError if the transcript cannot be read, or has nothing that we recognise."""
    transcript, tools = finder.read(source), finder.formats[source.host]
    if not transcript.has_user_message and not transcript.turns():
        raise OSError(None, "it is empty, or in a format that this release does not know", source.path)
    turns = [turn for turn in transcript.turns() if not is_for_host(turn)]
    calls = [call for turn in turns for call in turn.calls]
    writes = [call for call in calls if call.tool in tools.write_tools and tool_calls.has_succeeded(call)]
    return Session(
        source=source,
        tools=tools,
        turns=turns,
        branch=transcript.current.branch,
        todo_list=todos.current_list(calls, transcript.todos),
        files=tool_calls.files_of(writes, source.root, source.cwd),
        ended=bool(turns) and has_ended(turns[-1]),
        brief=_brief_given(turns),
        continues=transcript.continues,
        is_background=transcript.started_by_program and len(turns) == 1,
        is_waiting_for_brief=len(turns) == 1 and bool(calls) and _is_waiting_for_brief(calls[-1]),
    )


def is_for_host(turn: Turn) -> bool:
    """Whether it is a command that the model never answered, such as `/model`."""
    return bool(user_words.slash_command(turn.prompt)) and not (turn.steps or turn.error)


def has_ended(turn: Turn) -> bool:
    """A turn ends with a reply, unless that only announces the next step."""
    if turn.error or turn.will_continue or not turn.steps:
        return False
    last = turn.steps[-1]
    if not isinstance(last, str):
        return False
    is_remark = len(last) < _MAX_REMARK_LENGTH and bool(re.search(_NEXT_STEP, last))
    return not is_remark and not last.endswith(":")


def user_messages(turn: Turn) -> list[str]:
    """Returns the prompt, and the user's answers to the agent's question tool."""
    return list(
        filter(None, [brief_markers.without_brief(turn.prompt), *map(tool_calls.answer_in, turn.calls)])
    )


def _brief_given(turns: list[Turn]) -> str:
    """Returns the brief that was in a prompt, or that the agent fetched in its first turn."""
    first_turn_calls = [call for turn in turns[:1] for call in turn.calls]
    texts = [
        *(turn.prompt for turn in turns),
        *(call.output or "" for call in first_turn_calls if _fetches_brief(call)),
    ]
    return next(filter(None, map(brief_markers.find_brief, texts)), "")


def _is_waiting_for_brief(call: ToolCall) -> bool:
    return _fetches_brief(call) and call.output is None


def _fetches_brief(call: ToolCall) -> bool:
    return call.tool.endswith("handoff") or "everyagent handoff" in tool_calls.command_of(call)
