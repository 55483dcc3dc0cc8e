"""Commands that name a script, a target or a task which the package does not have."""

import re
from collections.abc import Iterator

from everyagent.references import texts, wording
from everyagent.references.markdown import Piece
from everyagent.references.model import Stale, Text
from everyagent.references.project_files import ProjectFiles
from everyagent.references.runners import ANY, RUNNERS, Runner
from everyagent.support.record import Record

# Texts hold placeholders such as `<name>`, which a shell's grammar would take for redirections.
_SEPARATOR = re.compile(r"&&|\|\|?|;")
_PREFIX = re.compile(r"^[\s($>]*(\w+=\S*\s+)*((uv|poetry) run (?=poe |nox |tox |task ))?")
_PACKAGE_OPTION = re.compile(
    r" (?:-C|-F|--(?:filter|prefix|dir|directory|cwd|workspace)|workspace|(?<=npm )-w)[ =](\S+)"
)
_HARMLESS_OPTION = re.compile(r" (--silent|-j\d*)(?= )")
_NAME = re.compile(r"[A-Za-z][\w:-]*\w")
_MAX_PACKAGES = 200
# The package managers' own subcommands that are also common names of scripts.
_BUILT_IN = re.compile(
    r"\w+ (install|add|remove|update|upgrade|audit|publish|pack|patch|link|exec|ci|version|init|outdated)"
    r"|\w+ (setup|tsc)|pnpm deploy|bun (test|build)"
)


class Call(Record, frozen=True):
    runner: Runner
    command: str  # Such as `npm run`.
    task: str
    package: str  # The folder or the name of the package, if the text gives one.


def check(files: ProjectFiles, text: Text, piece: Piece) -> Iterator[Stale]:
    if piece.kind not in ("code", "shell"):
        return
    folder = ""
    for offset, line in enumerate(piece.text.split("\n")):
        if not line.strip():
            folder = ""
        for command in _SEPARATOR.split(line.partition("#")[0]):
            command = " ".join(_PREFIX.sub("", command).rstrip(") ").split())
            if command.startswith("cd "):
                folder = command[3:]
            for call in _calls(command, folder):
                sentence = wording.sentence_with(command, piece.paragraph or line)
                if manifest := _lacking_file(files, text, call, sentence, piece.lead_in):
                    problem = (
                        f"`{call.command} {call.task}`: {manifest} has no {call.runner.noun} `{call.task}`."
                    )
                    yield Stale(text.path, piece.line + offset, "command", call.task, problem)
        if "&&" in line:
            folder = ""  # People write `cd web && ...` as if each line started at the root.


def _calls(command: str, folder: str) -> Iterator[Call]:
    option = _PACKAGE_OPTION.search(command)
    package = option[1].strip("'\"") if option else folder
    command = _HARMLESS_OPTION.sub("", _PACKAGE_OPTION.sub("", command))
    if re.search(
        r" (-f|--file|--justfile|--if-present|-r|--recursive|--workspaces|-w)\b", command.partition(" -- ")[0]
    ):
        return
    for runner in RUNNERS:
        for start in (*runner.commands, *runner.open_commands):
            task = command.removeprefix(f"{start} ").partition(" ")[0]
            if (
                command.startswith(f"{start} ")
                and _NAME.fullmatch(task)
                and task != "run"
                and "::" not in task
            ):
                yield Call(runner, start, task, package)


def _lacking_file(files: ProjectFiles, text: Text, call: Call, sentence: str, lead_in: str) -> str:
    """Returns the file that should define the task and does not, or an empty string."""
    everywhere = [path for name in call.runner.files for path in files.listing.ending_in(name)]
    manifests = _manifests(files, text, call, everywhere)
    if not manifests or any(_defines(files, call, path) for path in manifests):
        return ""
    if wording.says_gone(sentence) or wording.says_optional(sentence):
        return ""
    others = (
        [] if call.package else [path for path in everywhere[:_MAX_PACKAGES] if _defines(files, call, path)]
    )
    if any(call.runner.shares_tasks or _folder_name(path) in text.content for path in others):
        return ""  # The text is about that package too.
    if _is_program(files, call, manifests):
        return ""
    if was_in := next((path for path in manifests if _once_defined(files, call, path)), ""):
        return was_in
    is_task = call.command in call.runner.commands or (
        ":" in call.task and "package.json" in call.runner.files
    )
    is_doubtful = wording.is_placeholder(call.task) or wording.says_example(f"{sentence}\n{lead_in}")
    return (
        manifests[0]
        if is_task and texts.is_about_the_project(text.path) and not (others or is_doubtful)
        else ""
    )


def _manifests(files: ProjectFiles, text: Text, call: Call, everywhere: list[str]) -> list[str]:
    """Returns the runner's files in the package that the command names, or else those above the text."""
    folders = texts.folders_above(text.path)
    if call.package:
        folders = [texts.join(folder, call.package) for folder in folders]
    paths = [texts.join(folder, name) for folder in folders for name in call.runner.files]
    found = [path for path in paths if path in everywhere and files.exists(path)]
    if found or not call.package or "package.json" not in call.runner.files:
        return found
    return [path for path in everywhere[:_MAX_PACKAGES] if files.tree.table(path).get("name") == call.package]


def _defines(files: ProjectFiles, call: Call, path: str) -> bool:
    return not files.tasks(call.runner, path).isdisjoint((call.task, ANY))


def _once_defined(files: ProjectFiles, call: Call, path: str) -> bool:
    versions = files.history.versions_around(path, call.task)
    return any(call.task in call.runner.tasks(data, path) for data in versions)


def _is_program(files: ProjectFiles, call: Call, manifests: list[str]) -> bool:
    """`pnpm eslint` works without a script of that name, and so do `pnpm install` and `bun test`."""
    if call.command in call.runner.commands:
        return False
    is_built_in = bool(_BUILT_IN.fullmatch(f"{call.command} {call.task}"))
    dependency = re.compile(rf"""["'/]{re.escape(call.task)}["'/<>=~\[]""")
    return is_built_in or any(dependency.search(files.text(path)) for path in manifests)


def _folder_name(path: str) -> str:
    return path.rpartition("/")[0].rpartition("/")[2]
