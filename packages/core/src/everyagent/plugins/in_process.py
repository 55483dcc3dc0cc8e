"""The entry point for a Hermes that shares our Python environment."""

import os
from typing import Any

from everyagent import bundled
from everyagent.hooks import entry
from everyagent.plugins import hermes, texts


def register(ctx: Any) -> None:
    skill = os.path.join(bundled.FOLDER, texts.SKILL)
    hermes.connect(ctx, _ask, skill, texts.templates(texts.program("hermes")))


def _ask(kind: str, given: object) -> str:
    return entry.answer("hermes", kind, given, plugin=True)[0]
