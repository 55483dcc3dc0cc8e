"""Our skill and slash commands, from `shared/`, adapted to the name under which the user can run us."""

import os
import shlex
import sys

from everyagent import bundled
from everyagent.support import programs
from everyagent.sync.features.prompts import source as prompts_source
from everyagent.sync.features.prompts.source import Prompt

SKILL = "skills/everyagent/SKILL.md"


def program_name(host_id: str) -> str:
    """Returns a command that runs us. After `uv tool install`, only the host package's is on the PATH."""
    names = filter(programs.find, ("everyagent", f"everyagent-{host_id}"))
    return next(names, shlex.join([sys.executable, "-P", "-m", "everyagent"]))


def read(name: str, command: str) -> bytes:
    """Returns a bundled text, with `command` wherever it tells the agent to run `everyagent`."""
    return bundled.read(name).replace("`everyagent ", f"`{command} ").encode()


def commands(command: str, prefix: str) -> list[Prompt]:
    names = sorted(os.listdir(os.path.join(bundled.FOLDER, "commands")))
    return [
        prompts_source.read("commands", prefix + name, read(f"commands/{name}", command)) for name in names
    ]


def templates(command: str) -> dict[str, dict[str, str]]:
    """Returns the commands as data, for a plugin that registers them from its own code."""
    return {
        text.name: {
            "description": text.document.fields["description"],
            "template": text.document.body,
        }
        for text in commands(command, "everyagent-")
    }
