"""The shell scripts that we install as git hooks."""

from everyagent import bundled

MARKER = b"# everyagent git hook"
ORIGINAL_SUFFIX = ".before-everyagent"  # Added to the name of a hook that ours replaces.
INDEX_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch")
MESSAGE_HOOKS = ("commit-msg", "applypatch-msg")
NAMES = INDEX_HOOKS + MESSAGE_HOOKS

_HEADER = rf"""#!/bin/sh
{MARKER.decode()}, format 1. `everyagent remove` takes it out.
here=${{0%[/\\]*}}
"""

# The repository's own hook runs first, because it may change the index or the message.
_RUN_THEIRS = """[ ! -x "$theirs" ] || "$theirs" "$@" || exit
"""

_FIND_THEIRS = """\
theirs=$(git config --path --get-all core.hooksPath | grep -v /everyagent/relay$ | tail -n 1)
theirs=${{theirs:-$(git rev-parse --git-common-dir)/hooks}}/{name}
"""

# Tries the installation that `program.record` stored, and then the PATH.
_RUN_GATE = """{{ read -r version; read -r python; read -r boot; }} 2>/dev/null <"$here/{state}/program"
if [ "$version" = 1 ] && [ -x "$python" ]; then
  "$python" -IS -c "$boot" hook git {name} "$@"
  status=$?
  [ $status = 127 ] || exit $status
fi
{on_path}[ "$program" ] && exec "$program" hook git {name} "$@"
"""

_WARN_NOT_INSTALLED = """echo "everyagent is not installed, so the commit gate did NOT run." \\
  "Install everyagent, then run 'everyagent sync'." >&2
"""


def in_place_script(name: str) -> bytes:
    """Returns the hook for `.git/hooks`. It runs the hook that it replaced, and then the gate."""
    find_theirs = f'theirs="$here/{name}{ORIGINAL_SUFFIX}"\n'
    return _script(find_theirs, _RUN_THEIRS, _run_gate(name, "../everyagent"))


def relay_script(name: str) -> bytes:
    """Returns a hook that runs the one that git would run without our `core.hooksPath`, and then the gate."""
    run_gate = _run_gate(name, "..") if name in NAMES else ""
    return _script(_FIND_THEIRS.format(name=name), _RUN_THEIRS, run_gate)


def gate_only_script(name: str) -> bytes:
    """Returns a hook that runs nothing but the gate."""
    return _script(_run_gate(name, ".."))


def _run_gate(name: str, state_folder: str) -> str:
    text = _RUN_GATE.format(name=name, state=state_folder, on_path=bundled.read("on-path.sh"))
    # One warning for each commit is enough, and every commit runs one of the index hooks.
    return text + _WARN_NOT_INSTALLED if name in INDEX_HOOKS else text


def _script(*parts: str) -> bytes:
    return "".join([_HEADER, *parts, "exit 0\n"]).encode()
