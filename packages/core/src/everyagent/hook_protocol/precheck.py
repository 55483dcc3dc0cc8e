"""Cheap tests on a command's text. They only decide whether to look closer, so they err towards yes."""

import re

from everyagent.project import DOCS

# Git commands that make no commit on a branch. No alias can take their names.
QUIET = (  # noqa: SIM905
    "add apply blame branch cat-file check-ignore checkout clean clone describe diff fetch grep log ls-files"
    " ls-tree merge-base mv push reflog remote reset restore rev-list rev-parse rm shortlog show stash status"
    " switch tag worktree"
).split()
COMMITTING = ["am", "cherry-pick", "commit", "merge", "pull", "rebase", "revert"]
# The launcher starts Python for a call that has one of these, or that runs git and is not quiet.
ALARMS = ("no-v", ".git/hooks", ".git/config", ".git/everyagent", "git-path", "git-dir", "GIT_CONFIG", DOCS)
# For a host that switches git's hooks off, also for one of these, which may start a script.
SCRIPT_WORDS = "./|.sh|sh |scripts/|bin/|python |python3 |node | run |yarn |pnpm |make |just ".split("|")  # noqa: SIM905

_GIT = r"\bgit(?:\.exe)?(?![\w/-])(?!\s+(?:{})(?![\w.-]))"
_SUSPECT = r"no-v|(?<![\w-])-\w*n|config|hook|\.git\b|\$\{|\$\(?[a-z]*git"
_GIT_FOLDER = r"(?:(?:^|/)\.git|git-(?:common-)?dir\W*|\$\{?GIT_DIR\}?)/+"
_GATE_HOOK = r"(?:pre-commit|pre-merge-commit|commit-msg|pre-applypatch|applypatch-msg)(?:\.legacy)?"
_ANY_HOOK = r"(?!.*\.sample)[\w-]*[*{$].*"
_HOOKS = rf"hooks(?:\W+{_GATE_HOOK}|\W*/{_ANY_HOOK})?"
_HOOK_FILE = rf"(?:{_GIT_FOLDER}|git-path[ =])(?:config|everyagent(?:/.*)?|{_HOOKS})\W*$"


def may_commit(command: str) -> bool:
    return bool(re.search(_GIT.format("|".join(QUIET)), _unquoted(command)))


def may_bypass(command: str) -> bool:
    """False for an everyday `git commit -m`, which spares it the time that the grammar takes to load."""
    pattern = f"{_SUSPECT}|{_GIT.format('|'.join(QUIET + COMMITTING))}"
    return "$'" in command or bool(re.search(pattern, _unquoted(command).lower()))


def is_hook_file(path: str) -> bool:
    """Whether the path is, or may expand to, something that connects git to the gate."""
    return "git" in path.lower() and bool(re.search(_HOOK_FILE, path.replace("\\", "/")))


def _unquoted(command: str) -> str:
    return command.replace("\\\n", "").translate(dict.fromkeys(b"\"'\\"))
