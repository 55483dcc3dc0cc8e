"""The text of our git hooks."""

from everyagent import bundled

MARK = b"# everyagent git hook"
KEPT = ".before-everyagent"
INDEX_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch")
MESSAGE_HOOKS = ("commit-msg", "applypatch-msg")
NAMES = INDEX_HOOKS + MESSAGE_HOOKS

_HEAD = rf"""#!/bin/sh
{MARK.decode()}, format 1. `everyagent remove` takes it out.
here=${{0%[/\\]*}}
"""

# Other hooks run first, because they may change the index or the message.
_RUN_THEIRS = """[ ! -x "$theirs" ] || "$theirs" "$@" || exit
"""

_FIND_THEIRS = """\
theirs=$(git config --path --get-all core.hooksPath | grep -v /everyagent/relay$ | tail -n 1)
theirs=${{theirs:-$(git rev-parse --git-common-dir)/hooks}}/{name}
"""

_ASK_GATE = """{{ read -r version; read -r python; read -r boot; }} 2>/dev/null <"$here/{state}/program"
if [ "$version" = 1 ] && [ -x "$python" ]; then
  "$python" -IS -c "$boot" hook git {name} "$@"
  status=$?
  [ $status = 127 ] || exit $status
fi
{on_path}[ "$program" ] && exec "$program" hook git {name} "$@"
"""

_SAY_MISSING = """echo "everyagent is not installed, so the commit gate did NOT run." \\
  "Install everyagent, then run 'everyagent sync'." >&2
"""


def in_place(name: str) -> bytes:
    """For git's own hooks folder, beside the hook that was there."""
    return _script(f'theirs="$here/{name}{KEPT}"\n', _RUN_THEIRS, _gate(name, "../everyagent"))


def relayed(name: str) -> bytes:
    """Runs the hook that git would have run without our `core.hooksPath`, from where it is."""
    return _script(_FIND_THEIRS.format(name=name), _RUN_THEIRS, _gate(name, "..") if name in NAMES else "")


def alone(name: str) -> bytes:
    return _script(_gate(name, ".."))


def _gate(name: str, state: str) -> str:
    # Once for each commit is enough, and every commit runs one of the index hooks.
    ask = _ASK_GATE.format(name=name, state=state, on_path=bundled.read("on-path.sh"))
    return ask + (_SAY_MISSING if name in INDEX_HOOKS else "")


def _script(*parts: str) -> bytes:
    return "".join([_HEAD, *parts, "exit 0\n"]).encode()
