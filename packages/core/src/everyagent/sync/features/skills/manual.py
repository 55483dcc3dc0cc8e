"""Skills that only the user may start. Most hosts take a key in `SKILL.md`; Codex takes a file beside it."""

from contextlib import suppress

from everyagent.formats import structured
from everyagent.support.errors import UserError
from everyagent.sync.paths import SKILL_POLICY
from everyagent.sync.targets import File

KEY = "disable-model-invocation"
POLICY_KEY = ("policy", "allow_implicit_invocation")
_FIRST_LINE = f"# everyagent wrote this for `{KEY}`. To make the file yours, delete this line."
_POLICY = f"{_FIRST_LINE}\npolicy:\n  allow_implicit_invocation: false\n"


def policy_file(folder: str) -> File:
    return File(_POLICY.encode(), path=f"{folder}/{SKILL_POLICY}")


def is_generated(policy: bytes) -> bool:
    return policy.startswith(_FIRST_LINE.encode())


def is_asked_for_in(policy: bytes) -> bool:
    """Whether a skill's own policy file keeps it from the model."""
    if POLICY_KEY[-1].encode() in policy:
        with suppress(UserError):
            return structured.lookup(structured.read(policy, SKILL_POLICY), POLICY_KEY) is False
    return False
