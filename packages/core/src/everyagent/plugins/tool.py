"""The commands that a model may run through a plugin's tool: those that change nothing."""

import subprocess
import sys

from everyagent.gate.git_hooks import program

READING = (
    "check, doctor, handoff, hosts, status, sync --check, sync --dry-run, docs check, docs list, "
    "docs search, docs show, mcp list, plugin status"
)
CHANGING_OPTIONS = {"--copy", "--fix", "--force", "--pull", "--trust"}


def ask(arguments: list[str]) -> dict[str, str]:
    """The reply, in the shape that our shims read."""
    is_reading = any(arguments[: len(words)] == words for words in map(str.split, READING.split(", ")))
    if not is_reading or CHANGING_OPTIONS & {word.partition("=")[0] for word in arguments}:
        options = ", ".join(sorted(CHANGING_OPTIONS))
        return {"deny": f"This tool changes nothing. It runs only: {READING}; and without {options}."}
    command = [sys.executable, "-IS", "-c", program.boot_code(), *arguments]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", errors="replace")
    return {"say": f"{done.stdout}{done.stderr}Exit status {done.returncode}."}
