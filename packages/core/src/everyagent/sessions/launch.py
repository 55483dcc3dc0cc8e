"""The command that starts a host with a brief."""

import json
import os
import re
from typing import Literal

from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.sessions import Memory
from everyagent.sessions import brief_markdown, brief_markers, budget, record_store
from everyagent.sessions.brief_fields import Brief
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.support.record import Record

# Windows allows 32,767 characters for a whole command line, and Linux 128 KiB for one argument.
LONGEST_PROMPT = 28_000
KEEP = 100

Delivery = Literal["prompt", "file", "paste"]


class Launch(Record, frozen=True):
    host: str
    origin: str
    cwd: str
    argv: list[str]
    env: dict[str, str]
    files: dict[str, str]
    delivery: Delivery


def plan(host: str, memory: Memory, brief: Brief, options: tuple[str, ...] = ()) -> Launch:
    """`options` are the user's own, for the host."""
    text = brief_markdown.render(brief)
    file, loader = (record_store.path(brief.root, f"{host}.{suffix}") for suffix in ("md", "loader"))
    takes_prompt = "{prompt}" in memory.launch
    prompt = _prompt(brief, text, file, memory.launch[0])
    files = {file: text} if memory.loader or (takes_prompt and file in prompt) else {}
    if memory.loader:
        files[loader] = fill(memory.loader, {"file": file, "json": json.dumps(text)})
    argv, env = fill((memory.launch, memory.env), {"prompt": prompt, "loader": loader})
    delivery: Delivery = "prompt" if takes_prompt else "file" if memory.loader else "paste"
    return Launch(host, brief_markers.origin(text), brief.root, [*argv, *options], env, files, delivery)


def prepare(launch: Launch) -> str:
    """Writes what the host will read, and returns its program."""
    if not (program := programs.find(launch.argv[0])):
        raise UserError(f"`{launch.argv[0]}` is not on the PATH. Install it, or use `handoff --copy`.")
    for path, text in launch.files.items():
        write_atomically(path, text.encode(errors="replace"), mode=0o600)
    # The next handoff needs this to find a brief that no transcript shows.
    as_file = launch.delivery == "file" or bool(launch.files)
    record_store.add(launch.cwd, "launches", {"host": launch.host, "from": launch.origin, "as_file": as_file})
    record_store.prune(launch.cwd, "launches", KEEP)
    return os.path.abspath(program)


def _prompt(brief: Brief, text: str, file: str, program: str) -> str:
    pointer = f"Read the whole handoff in {file} and go on with the work."
    # Windows gives a batch file's arguments to cmd.exe, which would run parts of the brief.
    if (programs.find(program) or "").lower().endswith((".cmd", ".bat")):
        return pointer
    if len(_inert(text).encode()) <= LONGEST_PROMPT:
        return _inert(text)
    shorter = brief_markdown.render(budget.fit(brief, LONGEST_PROMPT // 2 // budget.BYTES_PER_TOKEN))
    return f"{_inert(shorter).removesuffix(brief_markers.CLOSING)}\n{pointer}\n{brief_markers.CLOSING}"


def _inert(text: str) -> str:
    """Hosts attach the file that `@name` in a prompt names, and a brief quotes tool output."""
    return re.sub(r"(?<![\w\\])@(?=\S)", r"\\@", text)
