"""The plugin's entry point for a Hermes that is installed in the same Python environment as we are."""

import os
from typing import Any

from everyagent import bundled
from everyagent.hooks import entry
from everyagent.plugins import hermes, skill_and_commands


def register(ctx: Any) -> None:
    skill = os.path.join(bundled.FOLDER, skill_and_commands.SKILL)
    hermes.connect(ctx, _ask, skill, skill_and_commands.templates(skill_and_commands.program_name("hermes")))


def _ask(kind: str, payload: object) -> str:
    return entry.answer("hermes", kind, payload, plugin=True)[0]
