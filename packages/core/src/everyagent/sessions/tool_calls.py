"""What a tool call means, in any host: a command, a file that was read or written, or a question."""

import os
import re

from everyagent.hosts import tool_arguments as arguments
from everyagent.sessions.readers.json_records import objects_in
from everyagent.sessions.transcript import ToolCall, is_single_line

SUBJECT = "pattern query url description skill subject"  # the arguments that say what another call is about
_QUESTION_TOOLS = ("askuserquestion", "ask_user_question", "ask_user", "ask_question", "question", "clarify")
# How hosts and hooks begin to say that they did not run a call, or stopped it.
_REFUSAL = (
    r"(?i)(?:Exit code \d+\s+)?(?:<tool_use_error>|\[Request interrupted|The user doesn't want|PreToolUse:"
    r"|Permission (?:to use|for this)|Hook PreToolUse|This command requires approval|aborted by user"
    r"|(?:exec command |command )?(?:rejected|blocked|denied) by)"
)


def command_of(call: ToolCall) -> str:
    return "\n".join(arguments.commands(call.arguments)).strip()


def has_run(call: ToolCall) -> bool:
    """Whether the call is known to have run. One without a result may have been waiting for approval."""
    if call.output is None or call.refused:
        return False
    return not (call.failed and re.match(_REFUSAL, call.output))


def has_succeeded(call: ToolCall) -> bool:
    return call.output is not None and not call.failed


def files_of(calls: list[ToolCall], root: str, cwd: str) -> list[str]:
    """Returns each file once, from the checkout's root. A file outside it keeps its absolute path."""
    named = dict.fromkeys(path for call in calls for path in arguments.paths(call.arguments))
    root_prefix = os.path.join(root, "")
    absolute = (os.path.realpath(os.path.join(cwd, path)) for path in named if is_single_line(path))
    paths = dict.fromkeys(path.removeprefix(root_prefix).replace(os.sep, "/") for path in absolute)
    return [path for path in paths if not _is_hosts_own(path)]


def questions_in(call: ToolCall) -> list[str]:
    if call.tool.lower() not in _QUESTION_TOOLS:
        return []
    parts = [call.arguments, *objects_in(arguments.first(call.arguments, "questions"))]
    return list(filter(None, (arguments.text(part, "question") for part in parts)))


def answer_in(call: ToolCall) -> str:
    """Returns the user's answer to a question tool, together with the question."""
    if not call.output or call.failed or not (questions := questions_in(call)):
        return ""
    # Claude Code puts the answers into a sentence of its own, each as "QUESTION"="ANSWER".
    answers = call.output.rpartition('". You can now continue')[0]
    asked = [question for question in questions if f'"{question}"="' in answers]
    if not asked:
        return f"(Asked: {' '.join(questions)}) {call.output}"
    answers = answers[min(answers.index(f'"{question}"="') for question in asked) :]
    for question in asked:
        answers = answers.replace(f'", "{question}"="', f"\n(Asked: {question}) ")
        answers = answers.replace(f'"{question}"="', f"(Asked: {question}) ")
    return answers


def _is_hosts_own(path: str) -> bool:
    """Hosts keep the agent's plans and saved tool output in their own folders. Those are not the work."""
    return os.path.isabs(path) and path.split("/")[-2] in ("plans", "tool-results")
