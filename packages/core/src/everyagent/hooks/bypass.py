"""Recognising the usual ways of committing without git's hooks in a shell command.

Each `_in_*` function looks at one part of a command. For each bypass that it finds, it yields a phrase that
fits into the sentence "... would get around git's hooks".
"""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from everyagent.hook_protocol import precheck
from everyagent.hooks import shell

# The programs whose arguments we look at.
INSPECTED_PROGRAMS = {"git", "eval"} | shell.SHELLS | shell.FILE_CHANGING_PROGRAMS
# Their arguments are only text. Any other program may run its arguments, as `env`, `xargs` and `uv run` do.
TEXT_PROGRAMS = {"echo", "printf", "grep", "rg", "man", "which", "type"}

HOOK_SETTING = (
    r"(?i)core\.hookspath|include(if\..*)?\.path|everyagent\.hook|hook\.(everyagent-.*|[\w-]+\.enabled)"
)
# Git before 2.54 reaches the gate through the hook manager and `git config`. These switch one off.
MANAGER_SWITCH = re.compile(r"(HUSKY|LEFTHOOK)=(0|false)|LEFTHOOK_EXCLUDE=.*everyagent.*|GIT_CONFIG=.*")
GIT_VALUE_OPTIONS = {"-C", "-c", "--config-env", "--git-dir", "--work-tree", "--namespace", "--attr-source"}
# In a cluster of short options such as `-anm`, the letters after one that takes a value are that value.
MESSAGE_OPTION = re.compile(r"-[^-mFCctSu]*m|--message")
SHORT_NO_VERIFY = re.compile(r"-[^-mFCctSu]*n.*", re.DOTALL)
LONG_NO_VERIFY = re.compile(r"--no-v(e(r(i(fy?)?)?)?)?")  # Git accepts abbreviations.
CONFIG_READ_OPTIONS = {"get", "list", "-l", "--list", "--get", "--get-all", "--get-regexp"}
CONFIG_REMOVE_OPTION = re.compile(r"(--)?(unset(-all)?|(remove|rename)-section)")


def find(text: str, root: str) -> str | None:
    """Returns a phrase for the first bypass in a shell command, or None."""
    return next(_in_script(text, root, 0), None)


def _in_script(text: str, root: str, depth: int) -> Iterator[str]:
    if depth > shell.MAX_NESTING:
        yield f"a command nested more than {shell.MAX_NESTING} deep cannot be read, and"
        return
    script = shell.parse(text)
    commands = [words for words in script.commands if words]
    folder = _git_folder_entered(commands)
    yield from _in_environment(script.assignments)
    yield from _in_manager_switches(script.assignments, commands)
    yield from _in_changed_files(script.outputs, folder)
    for words in commands:
        if shell.program_name(words[0]) in TEXT_PROGRAMS:
            continue
        wrapper = list(takewhile(lambda word: shell.program_name(word) not in INSPECTED_PROGRAMS, words))
        yield from _in_environment(wrapper)
        if len(wrapper) == len(words):
            continue
        first_word, *arguments = words[len(wrapper) :]
        program = shell.program_name(first_word)
        if program == "git":
            yield from _in_git(arguments, root, depth)
        yield from _in_changed_files(shell.changed_files(program, arguments), folder)
        for inner in shell.inner_scripts(program, arguments, script):
            yield from _in_script(inner, root, depth + 1)


def _git_folder_entered(commands: list[list[str]]) -> str:
    """Returns the folder of a `cd` into `.git`, as a prefix for relative paths; else ""."""
    for words in commands:
        if words[0] == "cd" and ".git" in words[-1]:
            return f"{words[-1]}/"
    return ""


def _in_environment(words: list[str]) -> Iterator[str]:
    for word in words:
        name, _, value = word.removeprefix("$env:").partition("=")
        if name.startswith("GIT_CONFIG_") and re.search(HOOK_SETTING, value):
            yield f"`{name}`"


def _in_manager_switches(assignments: list[str], commands: list[list[str]]) -> Iterator[str]:
    """They are in everyday use for `npm install`, so they count only beside a commit or a push."""
    for words in commands:
        wrapper = list(takewhile(lambda word: shell.program_name(word) != "git", words))
        _, subcommand, _ = _split_git_arguments(words[len(wrapper) + 1 :])
        if subcommand in [*precheck.COMMITTING, "push"] and shell.program_name(words[0]) not in TEXT_PROGRAMS:
            yield from (f"`{word}`" for word in [*assignments, *wrapper] if MANAGER_SWITCH.fullmatch(word))


def _in_changed_files(paths: list[str], folder: str) -> Iterator[str]:
    return (f"changing {path}" for path in paths if precheck.is_hook_file(folder + path))


def _in_git(words: list[str], root: str, depth: int) -> Iterator[str]:
    settings, subcommand, arguments = _split_git_arguments(words)
    if subcommand == "push" or subcommand not in precheck.NON_COMMITTING:
        for setting in settings:
            key, _, value = setting.partition("=")
            yield from _in_setting(key, value, root, depth)
    yield from _in_options(subcommand, arguments)
    if subcommand == "config":
        yield from _in_git_config(arguments, root, depth)
    elif subcommand in ("commit-tree", "fast-import"):
        yield f"`git {subcommand}`"
    elif subcommand in ("rebase", "submodule", "bisect"):
        # These take commands to run.
        for inner in [*arguments, shlex.join(arguments)]:
            yield from _in_script(inner.removeprefix("--exec="), root, depth + 1)
    elif subcommand and subcommand not in precheck.NON_COMMITTING + precheck.COMMITTING:
        yield from _in_alias(_look_up_alias(subcommand, settings, root), arguments, root, depth)


def _split_git_arguments(words: list[str]) -> tuple[list[str], str, list[str]]:
    """Returns the `KEY=VALUE` settings given with `-c`, the subcommand, and the subcommand's arguments."""
    settings: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            return settings, word, list(remaining)
        value = next(remaining, "") if word in GIT_VALUE_OPTIONS else word.partition("=")[2]
        if word.startswith(("-c", "--config-env")):
            settings.append(value)
    return settings, "", []


def _in_options(subcommand: str, arguments: list[str]) -> Iterator[str]:
    options = takewhile(lambda word: word != "--", arguments)
    for word in options:
        if LONG_NO_VERIFY.fullmatch(word) and subcommand in [*precheck.COMMITTING, "push"]:
            yield "`--no-verify`"
        elif SHORT_NO_VERIFY.fullmatch(word) and subcommand in ("commit", "am"):
            yield "`-n`, short for `--no-verify`,"
        elif MESSAGE_OPTION.fullmatch(word) and subcommand in ("commit", "merge"):
            next(options, None)  # Skip the message, which may look like an option.


def _in_git_config(arguments: list[str], root: str, depth: int) -> Iterator[str]:
    if CONFIG_READ_OPTIONS.intersection(arguments):
        return
    removes = any(map(CONFIG_REMOVE_OPTION.fullmatch, arguments))
    # Any argument may be the key. The one after it is then the value.
    for key, value in zip_longest(arguments, arguments[1:]):
        if removes and key.lower() in ("core", "include", "everyagent"):
            yield f"dropping git's `{key}` settings"
        elif removes or (value is not None and not value.startswith("--")):
            yield from _in_setting(key, value or "", root, depth)


def _in_setting(key: str, value: str, root: str, depth: int) -> Iterator[str]:
    if re.fullmatch(HOOK_SETTING, key):
        yield f"changing `{key}`"
    elif key.lower().startswith("alias."):
        yield from _in_alias(value, [], root, depth)


def _look_up_alias(name: str, settings: list[str], root: str) -> str:
    """Returns the definition of a git alias, which may be among the command's own `settings`; else ""."""
    from everyagent.support import git

    options = []
    for setting in settings:
        if setting.lower().startswith("alias."):
            options += ["-c", setting]
    return git.text(root, *options, "config", "--get", f"alias.{name}", ok=(0, 1, 128))


def _in_alias(definition: str, arguments: list[str], root: str, depth: int) -> Iterator[str]:
    if definition:
        command = definition[1:] if definition.startswith("!") else f"git {definition}"
        yield from _in_script(f"{command} {shlex.join(arguments)}", root, depth + 1)
