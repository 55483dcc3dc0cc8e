"""`everyagent hook git NAME`, which our git hooks run. What only some commits need is imported late."""

import os
import re
import sys
from contextlib import suppress
from zlib import crc32

from msgspec.structs import replace

from everyagent import project
from everyagent.gate import changes, policy, run_checks, scope, state
from everyagent.gate.finding import format_findings
from everyagent.gate.git_hooks import fingerprint
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding, any_blocking

_INDEX_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch")
_MESSAGE_HOOKS = ("commit-msg", "applypatch-msg")
_SCISSORS_LINE = rb"(?m)^\S+ -{24} >8 -{24}\r?$"  # Git drops everything below it from the message.
REFUSED = "everyagent refused the commit"  # `verify` looks for this in what the model is told.
_COMMIT_REFUSAL = f"{REFUSED}. Fix these, stage the changes, and commit again:"
_PUSH_REFUSAL = (
    "everyagent refused the push. Take a secret out of the commit that added it, with `git commit --amend`"
    " or `git rebase -i`. A new commit can fix the rest:"
)


def run(name: str, arguments: list[str]) -> int:
    """Returns the hook's exit status. What could not be checked is refused."""
    try:
        return _run(name, arguments)
    except (UserError, OSError) as error:
        problem = str(error)
    except Exception as error:
        problem = f"This is a bug in everyagent ({type(error).__name__}); `everyagent check` shows more."
    subject = "push" if name == "pre-push" else "commit"
    print(f"everyagent refused the {subject}, because it was NOT CHECKED: {problem}", file=sys.stderr)
    return 1


def _run(name: str, arguments: list[str]) -> int:
    if name not in (*_INDEX_HOOKS, "pre-push") and not (name in _MESSAGE_HOOKS and arguments):
        names = ", ".join([*_INDEX_HOOKS, *_MESSAGE_HOOKS, "pre-push"])
        raise UserError(f"Give one of {names}, and a message hook's file.")
    top = os.getcwd()  # Git starts its hooks at the top of the worktree.
    _make_git_variables_absolute(top)
    roots = _project_roots(top)
    for root in roots:
        _repair_hooks(root)
    if name == "pre-push":
        from everyagent.gate import push

        updates = os.fsdecode(sys.stdin.buffer.read())
        pushed = [each for root in roots for each in _from_top(root, push.findings(root, updates))]
        return _report(pushed, _PUSH_REFUSAL)
    message = _message_to_check(arguments[0]) if name in _MESSAGE_HOOKS else None
    found = [each for root in roots for each in _findings(root, name, message, arguments)]
    status = _report(found, _COMMIT_REFUSAL)
    if status and name == "commit-msg" and _opened_editor():
        print(f"Your message is kept: `git commit -e -F {arguments[0]}` starts from it.", file=sys.stderr)
    return status


def _make_git_variables_absolute(top: str) -> None:
    """Git sets them relative to the top of the worktree, but we also run git from a project's subfolder."""
    if "GIT_DIR" in os.environ:
        os.environ.setdefault("GIT_WORK_TREE", top)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        if name in os.environ:
            os.environ[name] = os.path.abspath(os.environ[name])


def _project_roots(top: str) -> list[str]:
    """Returns the folders that may be projects. Their configs may be only in git, as in a sparse checkout."""
    prefixes = [".", *state.projects(top)]
    if not project.is_set_up(top):  # A project below it may be new to this clone, or have been renamed.
        configs = git.split(git.run(top, "ls-files", "-z", "--", f":(glob)*/**/{project.CONFIG}"))
        folders = [config.removesuffix(project.CONFIG) for config in configs]
        prefixes += [one for one in folders if not any(one.startswith(each) for each in {*folders} - {one})]
    roots = dict.fromkeys(os.path.normpath(os.path.join(top, prefix)) for prefix in prefixes)
    return [root for root in roots if os.path.isdir(root)]


def _repair_hooks(root: str) -> None:
    """Another tool's installer may have replaced some of our hooks and left this one."""
    # The first format is not migrated here, as git has already chosen the folder of this commit's hooks.
    if project.clone_store(root).exists(state.GIT_CONFIG) and not fingerprint.is_up_to_date(root):
        from everyagent.gate.git_hooks import install

        with suppress(UserError, OSError):  # A sandbox may keep git's folder read-only.
            install.ensure_installed(root)


def _opened_editor() -> bool:
    return os.environ.get("GIT_EDITOR") != ":"


def _message_to_check(file: str) -> bytes | None:
    """Returns the message as git will store it, or None if the precheck shows that it is clean."""
    from everyagent.gate import message_precheck

    with open(file, "rb") as opened:
        message = opened.read()
    if _opened_editor():  # Only then does git remove comments.
        message = re.split(_SCISSORS_LINE, message)[0]
        message = re.sub(rb"(?m)^%s.*" % re.escape(_comment_char()), b"", message)
    return None if message_precheck.is_clean(message) else message


def _comment_char() -> bytes:
    configured = git.run(".", "config", "core.commentChar", ok=(0, 1)).strip()
    return b"#" if configured in (b"", b"auto") else configured


def _findings(root: str, hook: str, message_text: bytes | None, arguments: list[str]) -> list[Finding]:
    """Checks one project. A project in a subfolder is skipped if the commit does not touch it."""
    staged = changes.staged(root)
    if project.prefix(root) != "." and not staged.paths():
        return []
    in_force = policy.for_commit(root, staged.paths())
    if not policy.is_on(in_force.gate):
        return []
    project_scope = scope.for_project(root, in_force.gate)
    findings = []
    # `commit-msg` checks the index unless `pre-commit` has just passed it. Other hooks may have changed it.
    note, checked = state.note(root, "passed"), f"{crc32(ascii((staged, in_force)).encode()):08x}"
    store = project.clone_store(root)
    if hook in _INDEX_HOOKS or (hook == "commit-msg" and store.take(note) != checked):
        findings = _from_top(root, in_force.notes + run_checks.run(project_scope, staged))
    if hook in ("pre-commit", "pre-merge-commit") and not any_blocking(findings):
        store.try_write(note, checked.encode())
    if message_text is not None:
        from everyagent.gate import message

        if hook == "commit-msg":
            findings += message.findings_in_new_commit(project_scope, message_text, arguments[0])
        else:
            findings += message.findings(project_scope, message_text)
    return findings


def _from_top(root: str, findings: list[Finding]) -> list[Finding]:
    """Makes the paths relative to the top of the worktree."""
    return [replace(each, path=project.from_top(root, each.path)) if each.path else each for each in findings]


def _report(findings: list[Finding], refusal: str) -> int:
    """Prints the findings, and returns the hook's exit status."""
    if not findings:
        return 0
    is_refused = any_blocking(findings)
    unique = list(dict.fromkeys(findings))  # Several projects may report the same about the message.
    print(
        refusal if is_refused else "everyagent noticed:", format_findings(unique), sep="\n", file=sys.stderr
    )
    return 1 if is_refused else 0
