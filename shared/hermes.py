"""Written by `everyagent plugin install`. It runs in Hermes's own Python, which is older than ours."""

import json
import os
import subprocess

from .hermes import connect

settings = SETTINGS  # noqa: F821


def register(ctx):
    skill = os.path.join(os.path.dirname(__file__), "skills", "everyagent", "SKILL.md")
    connect(ctx, ask, skill, settings["commands"])


def ask(kind, payload):
    command = settings["launch"].replace("@EVENT@", kind)
    given = json.dumps(payload, separators=(",", ":"), default=str).encode()
    env = os.environ | {"NoDefaultCurrentDirectoryInExePath": "1"}  # or Windows would run a clone's own `git`
    done = subprocess.run(command, shell=True, env=env, input=given, capture_output=True, timeout=60)
    return done.stdout.decode()
