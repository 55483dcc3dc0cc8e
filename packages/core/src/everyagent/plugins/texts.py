"""Our skill and slash commands, from `shared/`, naming the program as the user's shell would find it."""

import os
import shlex
import sys

from everyagent import bundled
from everyagent.support import programs
from everyagent.sync.features.prompts import source as prompts_source
from everyagent.sync.model import Text

SKILL = "skills/everyagent/SKILL.md"


def program(host_id: str) -> str:
    """After `uv tool install`, only the host package's command is on the PATH."""
    names = filter(programs.find, ("everyagent", f"everyagent-{host_id}"))
    return next(names, shlex.join([sys.executable, "-P", "-m", "everyagent"]))


def read(name: str, command: str) -> bytes:
    return bundled.read(name).replace("`everyagent ", f"`{command} ").encode()


def commands(command: str, prefix: str) -> list[Text]:
    names = sorted(os.listdir(os.path.join(bundled.FOLDER, "commands")))
    return [
        prompts_source.read("commands", prefix + name, read(f"commands/{name}", command)) for name in names
    ]


def templates(command: str) -> dict[str, dict[str, str]]:
    """The commands, for a script that registers them."""
    return {
        text.name: {
            "description": text.document.fields["description"],
            "template": text.document.body,
        }
        for text in commands(command, "everyagent-")
    }
