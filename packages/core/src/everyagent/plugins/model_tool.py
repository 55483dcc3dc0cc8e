"""The tool that a plugin gives the model. It runs only those everyagent commands that change nothing."""

import subprocess
import sys

from everyagent.gate.git_hooks import program

ALLOWED_COMMANDS = (
    "check, doctor, handoff, hosts, status, sync --check, sync --dry-run, docs check, docs list, "
    "docs search, docs show, mcp list, plugin status"
)
REFUSED_OPTIONS = {"--copy", "--fix", "--force", "--pull", "--trust"}


def ask(arguments: list[str]) -> dict[str, str]:
    """Runs a command, and returns the reply in the form that the plugin's JavaScript expects."""
    allowed = [command.split() for command in ALLOWED_COMMANDS.split(", ")]
    is_allowed = any(arguments[: len(words)] == words for words in allowed)
    given_options = {word.partition("=")[0] for word in arguments}
    if not is_allowed or given_options & REFUSED_OPTIONS:
        options = ", ".join(sorted(REFUSED_OPTIONS))
        return {
            "deny": f"This tool changes nothing. It runs only: {ALLOWED_COMMANDS}; and without {options}."
        }
    command = [sys.executable, "-IS", "-c", program.boot_code(), *arguments]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", errors="replace")
    return {"say": f"{done.stdout}{done.stderr}Exit status {done.returncode}."}
