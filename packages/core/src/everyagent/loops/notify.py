"""Running the config's command for the end of a loop."""

import os

import msgspec

from everyagent.loops import sandbox
from everyagent.loops.model import Loop
from everyagent.sessions.redaction import excerpt
from everyagent.support import process, programs

_SECONDS = 60


def send(root: str, loop: Loop, command: str) -> str:
    """Returns what went wrong, or an empty string."""
    env = os.environ | {
        "EVERYAGENT_LOOP_NAME": loop.name,
        "EVERYAGENT_LOOP_STATE": loop.state,
        "EVERYAGENT_LOOP_BRANCH": loop.place.branch,
    }
    # In place, the agent could have changed a script that the command runs.
    prefix = [] if loop.place.has_own_worktree else sandbox.prefix(loop)
    argv = [*prefix, programs.shell(), "-c", f"exec 2>&1; {command}"]
    result = process.run(argv, cwd=root, env=env, timeout=_SECONDS, stdin=msgspec.json.encode(loop.report()))
    if result.status == 0:
        return ""
    ending = "ran out of time" if result.status is None else f"exited {result.status}"
    return f"`notify` in the config's [loop] {ending}. {excerpt(result.stdout.decode(errors='replace'), 400)}"
