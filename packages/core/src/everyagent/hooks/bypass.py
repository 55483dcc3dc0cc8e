"""The ordinary ways of committing without git's hooks. Each finder yields words for what it found."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile

from everyagent.hook_protocol import precheck
from everyagent.hooks import shell

Found = Iterator[str]

MAX_NESTING = 8
SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"}
CHANGES_ANY = {"rm", "mv", "unlink", "rmdir", "trash", "truncate", "tee", "remove-item", "rename-item", "del"}
CHANGES_LAST = {"cp", "ln", "install"}
JUDGED = {"git", "eval", "chmod", "sed", "find"} | SHELLS | CHANGES_ANY | CHANGES_LAST
# Their arguments are text. Any other program may run its arguments, as `env`, `xargs` and `uv run` do.
TALKERS = {"echo", "printf", "grep", "rg", "man", "which", "type"}

HOOK_SETTING = r"(?i)core\.hookspath|include(if\..*)?\.path"
GIT_VALUE_OPTIONS = {"-C", "-c", "--config-env", "--git-dir", "--work-tree", "--namespace", "--attr-source"}
MESSAGE_OPTION = re.compile(r"-[^-mFCctSu]*m|--message")
# In a cluster such as `-anm`, the letters after one that takes a value are that value.
SHORT_NO_VERIFY = re.compile(r"-[^-mFCctSu]*n.*", re.DOTALL)
LONG_NO_VERIFY = re.compile(r"--no-v(e(r(i(fy?)?)?)?)?")
CONFIG_READS = {"get", "list", "-l", "--list", "--get", "--get-all", "--get-regexp"}
CONFIG_DROPS = re.compile(r"(--)?(unset(-all)?|(remove|rename)-section)")


def find(text: str, root: str) -> str | None:
    return next(_in_script(text, root, 0), None)


def _in_script(text: str, root: str, depth: int) -> Found:
    if depth > MAX_NESTING:
        yield f"a command nested more than {MAX_NESTING} deep cannot be read, and"
        return
    script = shell.parse(text)
    commands = [words for words in script.commands if words]
    folder = next((f"{words[-1]}/" for words in commands if words[0] == "cd" and ".git" in words[-1]), "")
    yield from _in_environment(script.assignments)
    yield from _in_files(script.outputs, folder)
    for words in commands:
        if program_name(words[0]) in TALKERS:
            continue
        start = next((at for at, word in enumerate(words) if program_name(word) in JUDGED), len(words))
        yield from _in_environment(words[:start])
        if start == len(words):
            continue
        program, arguments = program_name(words[start]), words[start + 1 :]
        if program == "git":
            yield from _in_git(arguments, root, depth)
        yield from _in_files(changed_files(program, arguments), folder)
        for inner in inner_scripts(program, arguments, script):
            yield from _in_script(inner, root, depth + 1)


def program_name(word: str) -> str:
    """Also of `$(which git)`."""
    return re.split(r"[/\\ ]", word.rstrip(")`"))[-1].lower().removesuffix(".exe")


def _in_environment(words: list[str]) -> Found:
    for word in words:
        name, _, value = word.removeprefix("$env:").partition("=")
        if name.startswith("GIT_CONFIG_") and re.search(HOOK_SETTING, value):
            yield f"`{name}`"


def _in_files(paths: list[str], folder: str) -> Found:
    return (f"changing {path}" for path in paths if precheck.is_hook_file(folder + path))


def changed_files(program: str, arguments: list[str]) -> list[str]:
    paths = [word for word in arguments if not word.startswith("-")]
    line = " ".join(["", *arguments])
    if program in CHANGES_LAST:
        return paths[-1:]
    changes = {
        "chmod": not re.search(r" ([ugoa]*\+\w+|0?[57]\d\d) ", line),
        "sed": re.search(r" (-\w*i|--in-place)", line),
        "find": re.search(r" -(delete|exec (rm|mv|chmod))", line)
        and not re.search(r" (-not|!|-prune) ", line),
    }
    return paths if program in CHANGES_ANY or changes.get(program) else []


def inner_scripts(program: str, arguments: list[str], script: shell.Script) -> list[str]:
    if program == "eval":
        return [" ".join(arguments)]
    if program == "find":
        return [shlex.join(arguments)]
    if program not in SHELLS:
        return []
    for at, word in enumerate(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*|(?i:-command|/c)", word):
            rest = arguments[at + 1 :]
            return [*rest, shlex.join(rest)]
    if any(not word.startswith("-") for word in arguments):
        return []
    # A shell with no script reads one from its input.
    return [*script.inputs, *(" ".join(words[1:]) for words in script.commands if words[:1] == ["echo"])]


def _in_git(words: list[str], root: str, depth: int) -> Found:
    settings, at = [], 0
    while at < len(words) and words[at].startswith("-"):
        takes_value = words[at] in GIT_VALUE_OPTIONS
        if words[at].startswith(("-c", "--config-env")):
            settings.append("".join(words[at + 1 : at + 2]) if takes_value else words[at].partition("=")[2])
        at += 1 + takes_value
    action, *arguments = words[at:] or [""]
    if action not in precheck.QUIET:
        for setting in settings:
            key, _, value = setting.partition("=")
            yield from _in_setting(key, value, root, depth)
    yield from _in_options(action, arguments)
    if action == "config":
        yield from _in_config(arguments, root, depth)
    elif action in ("commit-tree", "fast-import"):
        yield f"`git {action}`"
    elif action in ("rebase", "submodule", "bisect"):
        # These take commands to run.
        for inner in [*arguments, shlex.join(arguments)]:
            yield from _in_script(inner.removeprefix("--exec="), root, depth + 1)
    elif action and action not in precheck.QUIET + precheck.COMMITTING:
        yield from _in_alias(_alias(action, settings, root), arguments, root, depth)


def _in_options(action: str, arguments: list[str]) -> Found:
    words = takewhile(lambda word: word != "--", arguments)
    for word in words:
        if LONG_NO_VERIFY.fullmatch(word) and action in [*precheck.COMMITTING, "push"]:
            yield "`--no-verify`"
        elif SHORT_NO_VERIFY.fullmatch(word) and action in ("commit", "am"):
            yield "`-n`, short for `--no-verify`,"
        elif MESSAGE_OPTION.fullmatch(word) and action in ("commit", "merge"):
            next(words, None)


def _in_config(arguments: list[str], root: str, depth: int) -> Found:
    if CONFIG_READS.intersection(arguments):
        return
    drops = any(map(CONFIG_DROPS.fullmatch, arguments))
    for key, value in zip(arguments, [*arguments[1:], None], strict=False):
        if drops and key.lower() in ("core", "include"):
            yield f"dropping git's `{key}` settings"
        elif drops or (value is not None and not value.startswith("--")):
            yield from _in_setting(key, value or "", root, depth)


def _in_setting(key: str, value: str, root: str, depth: int) -> Found:
    if re.fullmatch(HOOK_SETTING, key):
        yield f"changing `{key}`"
    elif key.lower().startswith("alias."):
        yield from _in_alias(value, [], root, depth)


def _alias(name: str, settings: list[str], root: str) -> str:
    from everyagent.support import git

    options = [
        word for setting in settings if setting.lower().startswith("alias.") for word in ("-c", setting)
    ]
    return git.text(root, *options, "config", "--get", f"alias.{name}", ok=(0, 1, 128))


def _in_alias(meaning: str, arguments: list[str], root: str, depth: int) -> Found:
    if meaning:
        command = meaning[1:] if meaning.startswith("!") else f"git {meaning}"
        yield from _in_script(f"{command} {shlex.join(arguments)}", root, depth + 1)
