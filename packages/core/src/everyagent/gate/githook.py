"""`everyagent hook git NAME`: what our git hooks run. Each commit starts it twice, so it imports late."""

from __future__ import annotations

import os
import re
import sys

from everyagent import project
from everyagent.gate.git_hooks import hook_scripts, hooks, in_place
from everyagent.support.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.support.finding import Finding

_SCISSORS = rb"(?m)^\S+ -{24} >8 -{24}\r?$"


def run(name: str, arguments: list[str]) -> int:
    """The hook's exit status. What could not be judged is refused."""
    try:
        return _run(name, arguments)
    except (UserError, OSError) as error:
        problem = str(error)
    except Exception as error:
        problem = f"This is a fault in everyagent ({type(error).__name__}); `everyagent check` shows more."
    print(f"everyagent refused the commit, because it was NOT CHECKED: {problem}", file=sys.stderr)
    return 1


def _run(name: str, arguments: list[str]) -> int:
    if name not in hook_scripts.NAMES or (name in hook_scripts.MESSAGE_HOOKS and not arguments):
        raise UserError(f"Give one of {', '.join(hook_scripts.NAMES)}, and a message hook's file.")
    top = os.getcwd()
    _anchor_environment(top)
    places = dict.fromkeys([".", *hooks.projects(top)])
    roots = [
        root for place in places if project.is_set_up(root := os.path.normpath(os.path.join(top, place)))
    ]
    judge_index = name in hook_scripts.INDEX_HOOKS or _was_displaced(top)
    message = _message(arguments[0]) if name in hook_scripts.MESSAGE_HOOKS else None
    if not roots or (not judge_index and message is None):
        return 0
    return _tell([finding for root in roots for finding in _findings(root, judge_index, message)])


def _anchor_environment(top: str) -> None:
    """Git gives these relative to the top, and we also run it from a project's root."""
    if "GIT_DIR" in os.environ:
        os.environ.setdefault("GIT_WORK_TREE", top)
    for name in os.environ.keys() & {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}:
        os.environ[name] = os.path.abspath(os.environ[name])


def _was_displaced(top: str) -> bool:
    """Puts our pre-commit hook back if another tool's installer replaced it."""
    displaced = in_place.is_installed(top, "commit-msg") and not in_place.is_installed(top, "pre-commit")
    if displaced and in_place.is_possible(top):
        in_place.install(top)
    return displaced


def _message(file: str) -> bytes | None:
    """The message as git will store it, unless a glance shows that it is clean."""
    from everyagent.gate import message_precheck

    with open(file, "rb") as opened:
        message = opened.read()
    if os.environ.get("GIT_EDITOR") != ":":  # That is how git says that no editor was shown.
        message = re.split(_SCISSORS, message)[0]
        message = re.sub(rb"(?m)^%s.*" % re.escape(_comment_mark()), b"", message)
    return None if message_precheck.is_clean(message) else message


def _comment_mark() -> bytes:
    from everyagent.support import git

    mark = git.run(".", "config", "core.commentChar", ok=(0, 1)).strip()
    return b"#" if mark in (b"", b"auto") else mark


def _findings(root: str, judge_index: bool, text: bytes | None) -> list[Finding]:
    from msgspec.structs import replace

    from everyagent.config.load import load
    from everyagent.gate import changes, run_checks, scope

    place, staged = project.prefix(root), changes.staged(root)
    if place != "." and not staged.paths():
        return []
    config = load(root)
    if not config.has("gate"):
        return []
    here = scope.for_project(root, config.gate)
    found = run_checks.run(here, staged) if judge_index else []
    if place != ".":
        found = [replace(finding, path=finding.path and f"{place}/{finding.path}") for finding in found]
    if text is not None:
        from everyagent.gate import message

        found += message.findings(here, text)
    return found


def _tell(findings: list[Finding]) -> int:
    from everyagent.gate.finding import format_findings
    from everyagent.support.finding import any_blocking

    if findings:
        refusal = "everyagent refused the commit. Mend these, stage the changes, and commit again:"
        heading = refusal if any_blocking(findings) else "everyagent noticed:"
        print(heading, format_findings(list(dict.fromkeys(findings))), sep="\n", file=sys.stderr)
    return int(any_blocking(findings))
