"""`everyagent hook git NAME`, which our git hooks run.

Each commit starts it twice, for the index and for the message, so imports wait until they are needed.
"""

import os
import re
import sys

from everyagent import project
from everyagent.gate.git_hooks import hook_scripts, hooks, in_place
from everyagent.support.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.support.finding import Finding

REFUSED = "everyagent refused the commit"  # `verify` looks for this in what the model is told.
_SCISSORS_LINE = rb"(?m)^\S+ -{24} >8 -{24}\r?$"  # Git drops everything below it from the message.


def run(name: str, arguments: list[str]) -> int:
    """Returns the hook's exit status. A commit that could not be checked is refused."""
    try:
        return _run(name, arguments)
    except (UserError, OSError) as error:
        problem = str(error)
    except Exception as error:
        problem = f"This is a bug in everyagent ({type(error).__name__}); `everyagent check` shows more."
    print(f"{REFUSED}, because it was NOT CHECKED: {problem}", file=sys.stderr)
    return 1


def _run(name: str, arguments: list[str]) -> int:
    if name not in hook_scripts.NAMES or (name in hook_scripts.MESSAGE_HOOKS and not arguments):
        raise UserError(f"Give one of {', '.join(hook_scripts.NAMES)}, and a message hook's file.")
    top = os.getcwd()  # Git starts its hooks at the top of the worktree.
    _make_git_variables_absolute(top)
    roots = _project_roots(top)
    check_index = name in hook_scripts.INDEX_HOOKS
    if not check_index and _pre_commit_was_replaced(top):
        check_index = True  # Nobody has checked the index for this commit yet.
        if in_place.is_possible(top):
            in_place.install(top)
    message = _message_to_check(arguments[0]) if name in hook_scripts.MESSAGE_HOOKS else None
    if not roots or (not check_index and message is None):
        return 0
    return _report([finding for root in roots for finding in _findings(root, check_index, message)])


def _make_git_variables_absolute(top: str) -> None:
    """Git sets them relative to the top of the worktree, but we also run git from a project's subfolder."""
    if "GIT_DIR" in os.environ:
        os.environ.setdefault("GIT_WORK_TREE", top)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        if name in os.environ:
            os.environ[name] = os.path.abspath(os.environ[name])


def _project_roots(top: str) -> list[str]:
    prefixes = dict.fromkeys([".", *hooks.projects(top)])
    folders = [os.path.normpath(os.path.join(top, prefix)) for prefix in prefixes]
    return [folder for folder in folders if project.is_set_up(folder)]


def _pre_commit_was_replaced(top: str) -> bool:
    """Another tool's installer may overwrite our pre-commit hook and leave our commit-msg hook alone."""
    return in_place.is_installed(top, "commit-msg") and not in_place.is_installed(top, "pre-commit")


def _message_to_check(file: str) -> bytes | None:
    """Returns the message as git will store it, or None if the precheck shows that it is clean."""
    from everyagent.gate import message_precheck

    with open(file, "rb") as opened:
        message = opened.read()
    # Git removes comments only if it opened an editor. When it did not, it sets GIT_EDITOR to ":".
    if os.environ.get("GIT_EDITOR") != ":":
        message = re.split(_SCISSORS_LINE, message)[0]
        message = re.sub(rb"(?m)^%s.*" % re.escape(_comment_char()), b"", message)
    return None if message_precheck.is_clean(message) else message


def _comment_char() -> bytes:
    from everyagent.support import git

    configured = git.run(".", "config", "core.commentChar", ok=(0, 1)).strip()
    return b"#" if configured in (b"", b"auto") else configured


def _findings(root: str, check_index: bool, message_text: bytes | None) -> list[Finding]:
    """Checks one project. A project in a subfolder is skipped if the commit does not touch it."""
    from msgspec.structs import replace

    from everyagent.config.load import load
    from everyagent.gate import changes, run_checks, scope

    prefix, staged = project.prefix(root), changes.staged(root)
    if prefix != "." and not staged.paths():
        return []
    config = load(root)
    if not config.has("gate"):
        return []
    project_scope = scope.for_project(root, config.gate)
    findings = run_checks.run(project_scope, staged) if check_index else []
    if prefix != ".":
        findings = [replace(each, path=f"{prefix}/{each.path}") if each.path else each for each in findings]
    if message_text is not None:
        from everyagent.gate import message

        findings += message.findings(project_scope, message_text)
    return findings


def _report(findings: list[Finding]) -> int:
    """Prints the findings, and returns the hook's exit status."""
    from everyagent.gate.finding import format_findings
    from everyagent.support.finding import any_blocking

    if not findings:
        return 0
    is_refused = any_blocking(findings)
    if is_refused:
        heading = f"{REFUSED}. Fix these, stage the changes, and commit again:"
    else:
        heading = "everyagent noticed:"
    unique = list(dict.fromkeys(findings))  # Several projects may report the same about the message.
    print(heading, format_findings(unique), sep="\n", file=sys.stderr)
    return 1 if is_refused else 0
