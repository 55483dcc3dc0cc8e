"""Starting a host with a brief, for `everyagent resume`."""

import json
import os
import re
from typing import Literal

from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.sessions import Memory
from everyagent.sessions import brief_markdown, brief_markers, budget, handoff_state
from everyagent.sessions.brief_model import Brief
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.support.record import Record

# Windows allows 32,767 characters for a whole command line, and Linux 128 KiB for one argument.
MAX_PROMPT_BYTES = 28_000

# How the brief reaches the host: as its first prompt, in a file that it loads, or pasted by the user.
Delivery = Literal["prompt", "file", "paste"]


class Launch(Record, frozen=True):
    host: str
    origin: str  # the session that the brief describes
    cwd: str
    argv: list[str]
    env: dict[str, str]
    files: dict[str, str]  # the texts to write first, by path
    delivery: Delivery


def plan(host: str, memory: Memory, brief: Brief, options: tuple[str, ...] = ()) -> Launch:
    """Returns how to start the host, without writing anything. `options` are passed on to the host."""
    text = brief_markdown.render(brief)
    store = handoff_state.handoff_store(brief.root)
    file, loader = store.path(f"{host}.md"), store.path(f"{host}.loader")
    takes_prompt = "{prompt}" in memory.launch
    prompt = _prompt(brief, text, file, memory.launch[0])
    files = {file: text} if memory.loader or (takes_prompt and file in prompt) else {}
    if memory.loader:
        files[loader] = fill(memory.loader, {"file": file, "json": json.dumps(text)})
    argv, env = fill((memory.launch, memory.env), {"prompt": prompt, "loader": loader})
    delivery: Delivery = "paste"
    if takes_prompt:
        delivery = "prompt"
    elif memory.loader:
        delivery = "file"
    return Launch(host, brief_markers.origin(text), brief.root, [*argv, *options], env, files, delivery)


def prepare(launch: Launch) -> str:
    """Writes the files that the host will read, and returns the path of its program."""
    if not (program := programs.find(launch.argv[0])):
        raise UserError(f"`{launch.argv[0]}` is not on the PATH. Install it, or use `handoff --copy`.")
    for path, text in launch.files.items():
        write_atomically(path, text.encode(errors="replace"), mode=0o600)
    handoff_state.log_launch(launch.cwd, launch.host, launch.origin, as_file=bool(launch.files))
    return os.path.abspath(program)


def _prompt(brief: Brief, text: str, file: str, program: str) -> str:
    """Returns the brief as a prompt. One that cannot be passed whole is replaced by a pointer to `file`."""
    pointer = f"Read the whole handoff in {file} and continue the work."
    # Windows gives a batch file's arguments to cmd.exe, which would run parts of the brief.
    if (programs.find(program) or "").lower().endswith((".cmd", ".bat")):
        return pointer
    if len(_escape_mentions(text).encode()) <= MAX_PROMPT_BYTES:
        return _escape_mentions(text)
    shorter = brief_markdown.render(budget.fit(brief, MAX_PROMPT_BYTES // 2 // budget.BYTES_PER_TOKEN))
    unclosed = _escape_mentions(shorter).removesuffix(brief_markers.CLOSING_LINE)
    return f"{unclosed}\n{pointer}\n{brief_markers.CLOSING_LINE}"


def _escape_mentions(text: str) -> str:
    """Hosts attach the file that `@name` in a prompt names, and a brief quotes tool output."""
    return re.sub(r"(?<![\w\\])@(?=\S)", r"\\@", text)
