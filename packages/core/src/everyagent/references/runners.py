"""The task runners: how a command names a task, and which tasks a file defines."""

import re
from collections.abc import Callable
from contextlib import suppress

from everyagent.support.errors import UserError
from everyagent.support.record import Record

ANY = "*"  # Among a file's tasks, it says that there are more than we can list.


class Runner(Record, frozen=True):
    noun: str  # What it calls a task.
    files: tuple[str, ...]
    tasks: Callable[[bytes, str], set[str]]  # From a file's content and path.
    # The commands after which a name can only be a task.
    commands: tuple[str, ...]
    # The commands after which it may also be a program, or one of the runner's own subcommands.
    open_commands: tuple[str, ...] = ()
    # Whether the packages of a workspace can run each other's tasks.
    shares_tasks: bool = False


def keys_of(*tables: str, includes: str = "") -> Callable[[bytes, str], set[str]]:
    """Reads the tasks from tables of a JSON, TOML or YAML file. A `*` stands for any key.

    `includes` is the key with which the file takes more tasks from elsewhere.
    """

    def tasks(data: bytes, path: str) -> set[str]:
        from everyagent.formats import structured

        with suppress(UserError):
            content = structured.read(data, path)
            if not structured.lookup(content, tuple(includes.split("."))):
                return {str(key) for table in tables for key in _keys(content, table.split("."))}
        return {ANY}

    return tasks


def _keys(value: object, names: list[str]) -> list[object]:
    if not isinstance(value, dict):
        return []
    if not names:
        return list(value)
    inner = value.values() if names[0] == "*" else [value.get(names[0])]
    return [key for one in inner for key in _keys(one, names[1:])]


def _matches_of(definition: str, open_ended: str) -> Callable[[bytes, str], set[str]]:
    """Reads the tasks with a pattern whose group holds one name or several."""

    def tasks(data: bytes, _path: str) -> set[str]:
        text = data.decode("utf-8-sig", errors="replace")
        names = {name for found in re.findall(definition, text, re.MULTILINE) for name in found.split()}
        return names | {ANY} if re.search(open_ended, text, re.MULTILINE) else names

    return tasks


RUNNERS = (
    Runner(
        "script",
        ("package.json",),
        keys_of("scripts"),
        ("npm run", "npm run-script", "pnpm run"),
        ("pnpm", "yarn", "yarn run", "bun", "bun run", "npm"),
    ),
    Runner("task", ("deno.json", "deno.jsonc"), keys_of("tasks"), (), ("deno task",)),
    Runner(
        "target",
        ("Makefile", "makefile", "GNUmakefile"),
        _matches_of(
            r"^(?!\.PHONY)([^\s:=#][^:=#\n]*)::?(?!=)",
            r"^-?include\s+(?!\S*\.env)|^(%|\$[({]\w+[)}]|[\w-]+-%)\s*:(?!=)",
        ),
        ("make",),
    ),
    Runner(
        "recipe",
        ("justfile", "Justfile", ".justfile"),
        _matches_of(r"^(?:alias +|mod\?? +|@)?([\w-]+)", r"^import\b|^set fallback"),
        ("just",),
    ),
    Runner(
        "task",
        ("pyproject.toml",),
        keys_of(
            *("project.scripts", "tool.poetry.scripts", "tool.poe.tasks", "tool.pdm.scripts"),
            *("tool.taskipy.tasks", "tool.rye.scripts", "tool.hatch.envs.*.scripts", "tool.pixi.tasks"),
            "tool.pixi.feature.*.tasks",
            includes="tool.poe.include",
        ),
        ("poe",),
        ("uv run", "poetry run", "pdm run", "rye run", "hatch run", "pixi run", "task"),
        shares_tasks=True,
    ),
    Runner("script", ("hatch.toml",), keys_of("envs.*.scripts"), (), ("hatch run",)),
    Runner(
        "session",
        ("noxfile.py",),
        _matches_of(r"""(?:^def |\bname=["'])([\w-]+)""", r"\bname=[^\"']"),
        ("nox -s", "nox --session"),
    ),
    Runner(
        "environment",
        ("tox.ini",),
        _matches_of(r"^\[testenv:([\w.-]+)\]", r"^\[testenv:.*\{"),
        (),
        ("tox -e",),
    ),
    Runner("task", ("Makefile.toml",), keys_of("tasks", includes="extend"), (), ("cargo make",)),
    Runner("alias", (".cargo/config.toml",), keys_of("alias"), (), ("cargo",)),
    Runner("task", ("Taskfile.yml", "Taskfile.yaml"), keys_of("tasks", includes="includes"), (), ("task",)),
)


def defined_in(path: str) -> list[Runner]:
    """Returns the runners that take their tasks from this file."""
    return [one for one in RUNNERS if any(f"/{path}".endswith(f"/{name}") for name in one.files)]
