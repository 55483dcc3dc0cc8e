"""Finding a command that failed and that nothing later has put right.

A stale failure sends the next agent after a problem that is gone, so a doubtful one counts as closed.
"""

import re

from everyagent.sessions import session_facts, tool_calls
from everyagent.sessions.brief_model import Failure
from everyagent.sessions.session_facts import Session
from everyagent.sessions.transcript import ToolCall

# These only look something up. When one fails, that is its answer.
_LOOKUP = re.compile(
    r"(?:cd|ls|cat|head|tail|find|grep|rg|sed|awk|diff|cmp|test|which|type|command|pgrep|ps|wc|jq|echo|printf"
    r"|nl|stat|file|sort|uniq|cut|tr|tee|xargs|sleep|pwd|true|export|set|for|do|done|if|then|else|fi|curl"
    r"|\[+|git(?: -C \S+)? (?:grep|diff|log|show|status|branch|ls-\w+|rev-\w+|cat-file|config|remote|tag)"
    r"|gh (?:api|\w+ (?:view|list|checks|diff))|go (?:doc|list|env))(?:\s|$)|.* --(?:help|version)\b"
)
# Here-documents, quoted texts, line continuations, redirections and comments.
_NOT_COMMANDS = re.compile(
    r"""(?ms)<<-? ?['"]?(\w+).*?(?:^\s*\1$|\Z)|"(?:[^"\\]|\\.)*"|'[^']*'|\\\n|\d?>&\d|(?<!\S)#[^\n]*"""
)
# The kinds of check, by a word in the command. A check is put right by any later pass of its kind.
_CHECKS = {
    "test": re.compile(r"(?:\b|_|py|vi|c|go|unit|nex)tests?\b|\b(?:jest|rspec|mocha|phpunit|tox)\b"),
    "lint": re.compile(r"lint\b|\b(?:ruff|mypy|pyright|clippy|vet|flake8|rubocop|typecheck)\b"),
    "build": re.compile(r"\b(?:build|compile|tsc)\b|^make$"),
}
# Agents pipe checks through `tail`, which hides their exit status.
_FAILURE_IN_OUTPUT = re.compile(
    r"(?m)^(?:\[[\w:-]+\] +)?(?:(?:--- )?FAIL(?:ED)?\b|ERROR task failed)|\b[1-9]\d* failed\b"
)
_SAID_TO_BE_SETTLED = re.compile(
    r"(?i)\b(?:(?:tests?|checks?|lint|build|all|everything|now) (?:\w+ )?pass|pre-?existing|unrelated|flaky"
    r"|cleanly|as expected|expected (?:to fail|failure))"
)


def still_open(sessions: list[Session]) -> Failure | None:
    """Goes back from the end, and returns the first failure that nothing after it has settled."""
    passed: set[str] = set()  # the kinds of check that passed later
    # A command that is no check counts only while the agent is still dealing with it.
    is_last_command, has_edits_since = bool(sessions) and not sessions[-1].ended, False
    for session, step in reversed(_recent_steps(sessions)):
        if isinstance(step, str):
            if _SAID_TO_BE_SETTLED.search(step):
                return None
        elif step.tool in session.tools.write_tools:
            has_edits_since = has_edits_since or tool_calls.has_succeeded(step)
        elif step.tool in session.tools.shell_tools and _has_started(step):
            command = tool_calls.command_of(step)
            actions = _actions_in(command)
            kinds = _kinds_of(actions)
            if not _has_failed(step, kinds):
                if any(action.startswith(("git commit", "git push")) for action in actions):
                    return None
                passed |= kinds
            elif _is_open(kinds, passed) if kinds else is_last_command and _ends_in_action(command):
                return Failure(command, step.output or "", has_edits_since)
            is_last_command = is_last_command and not actions
    return None


def _recent_steps(sessions: list[Session]) -> list[tuple[Session, str | ToolCall]]:
    """Returns the steps of the last piece of work. What failed in an earlier, finished turn was let be."""
    turns = [(session, turn) for session in sessions for turn in session.turns]
    start = max((position for position, (_, turn) in enumerate(turns) if turn.calls), default=0)
    while start and not session_facts.has_ended(turns[start - 1][1]):
        start -= 1
    return [(session, step) for session, turn in turns[start:] for step in turn.steps]


def _actions_in(command: str) -> list[str]:
    """Returns the parts of a command line that are more than a lookup, without their quoted arguments."""
    parts = re.split(r"[;&|\n]+|\$\(", _NOT_COMMANDS.sub("", command))
    programs = (re.sub(r"^(?:\w+=\S*\s*)+", "", part.strip(" ()")).strip() for part in parts)
    return [part for part in programs if part and not _LOOKUP.match(part)]


def _ends_in_action(command: str) -> bool:
    """The exit status of `a; b` and of `a | b` is that of `b`."""
    return bool(_actions_in(re.split(r"[;|\n]", _NOT_COMMANDS.sub("", command).strip())[-1]))


def _kinds_of(actions: list[str]) -> set[str]:
    """Only a command's first words count. Later ones are its arguments, such as a test file's path."""
    checks = [
        action for action in actions if not action.startswith(("git ", "gh ", "rm ", "mkdir ", "cp ", "mv "))
    ]
    starts = [" ".join(action.split()[:3]) for action in checks]
    kinds = {kind for kind, pattern in _CHECKS.items() if any(map(pattern.search, starts))}
    return kinds or {"all" for start in starts if re.search(r"\b(?:check|verify)\b", start)}


def _has_started(call: ToolCall) -> bool:
    """A program that is not installed is no fault in the work, and the next agent may well have it."""
    return tool_calls.has_run(call) and not (
        call.failed and "command not found" in (call.output or "")[-500:]
    )


def _has_failed(call: ToolCall, kinds: set[str]) -> bool:
    return call.failed or bool(kinds and _FAILURE_IN_OUTPUT.search(call.output or ""))


def _is_open(kinds: set[str], passed: set[str]) -> bool:
    """Any check that passes shows that the code builds, and may be the failed part of a combined check."""
    if kinds <= {"build", "all"}:
        return not passed
    return "all" not in passed and not (kinds - {"build"}) & passed
