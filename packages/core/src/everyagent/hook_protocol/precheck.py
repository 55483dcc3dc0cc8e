"""Quick tests on a command's text, which decide whether it is worth parsing. When in doubt, they say yes.

The lists of words also go into `shared/needs-python.sh`, which makes a coarser test before Python starts.
"""

import re

from everyagent.project import DOCS

# Where that test and a project's own words for it are kept, in our part of git's folder. Committed launchers
# name the script, so one that needs something else from them must get a new number.
CLONE_SCRIPT = "hook-v1.sh"
WORDS_FOLDER = "trigger-words-v1"

# Git commands that never add a commit to a branch. Git does not let an alias take one of these names.
NON_COMMITTING = [
    *("add", "apply", "blame", "branch", "cat-file", "check-ignore", "checkout", "clean", "clone"),
    *("describe", "diff", "fetch", "grep", "log", "ls-files", "ls-tree", "merge-base", "mv", "push"),
    *("reflog", "remote", "reset", "restore", "rev-list", "rev-parse", "rm", "shortlog", "show", "stash"),
    *("status", "switch", "tag", "worktree"),
]
COMMITTING = ["am", "cherry-pick", "commit", "merge", "pull", "rebase", "revert"]
# The launcher starts Python for a call that contains one of these, or that runs any other git command than
# the non-committing ones.
TRIGGER_WORDS = (
    *("no-v", ".git/hooks", ".git/config", ".git/everyagent", "git-path", "git-dir", "GIT_CONFIG"),
    *("HUSKY=", "LEFTHOOK"),
    DOCS,
)
# In a host that switches git's hooks off, it also starts Python for these, which may run a script.
SCRIPT_WORDS = (
    *("./", ".sh", "sh ", "scripts/", "bin/", "python ", "python3 ", "node ", " run "),
    *("yarn ", "pnpm ", "make ", "just "),
)
# Programs that read the files that they are given.
READERS = (
    *("cat", "head", "tail", "less", "more", "bat", "sed", "awk", "grep", "rg", "cut", "sort", "strings"),
    *("base64", "xxd", "od", "nl", "wc", "diff", "jq", "source"),
)

# `--no-verify`, an option with an `n`, git's config or hooks, or a variable that could hide one of those.
_BYPASS_HINT = r"no-v|(?<![\w-])-\w*n|config|hook|husky|\.git\b|\$\{|\$\(?[a-z]*git"

# The parts of a path that leads to the git hooks or to git's config.
_GIT_FOLDER = r"(?:(?:^|/)\.git|git-(?:common-)?dir\W*|\$\{?GIT_DIR\}?)/+"
_GATE_HOOK = r"(?:pre-commit|pre-push|commit-msg|pre-applypatch|applypatch-msg)(?:\.legacy)?"
_NAME_WITH_WILDCARD = r"(?!.*\.sample)[\w-]*[*{$].*"
_HOOKS = rf"hooks(?:\W+{_GATE_HOOK}|\W*/{_NAME_WITH_WILDCARD})?"
_HOOK_FILE = rf"(?:{_GIT_FOLDER}|git-path[ =])(?:config|everyagent(?:/.*)?|{_HOOKS})\W*$"


def may_commit(command: str) -> bool:
    return bool(re.search(_git_command_other_than(NON_COMMITTING), _without_quoting(command)))


def may_bypass(command: str) -> bool:
    """It is false for an everyday `git commit -m`, which then does not wait for the Bash grammar to load."""
    if "$'" in command:  # Escapes in such a string can spell anything.
        return True
    possible_alias = _git_command_other_than(NON_COMMITTING + COMMITTING)
    return bool(re.search(f"{_BYPASS_HINT}|{possible_alias}", _without_quoting(command).lower()))


def is_hook_file(path: str) -> bool:
    """Whether the path is, or may expand to, one of the files that make git run the gate."""
    return "git" in path.lower() and bool(re.search(_HOOK_FILE, path.replace("\\", "/")))


def _git_command_other_than(subcommands: list[str]) -> str:
    return rf"\bgit(?:\.exe)?(?![\w/-])(?!\s+(?:{'|'.join(subcommands)})(?![\w.-]))"


def _without_quoting(command: str) -> str:
    for mark in ("\\\n", "\\", '"', "'"):
        command = command.replace(mark, "")
    return command
