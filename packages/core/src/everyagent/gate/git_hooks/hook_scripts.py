"""The shell code that leads from git to the gate."""

from everyagent import bundled
from everyagent.gate import state

# `commit-msg` checks the index too, so it is enough for commits and merges. `pre-commit` is there to refuse a
# commit before its author has written the message.
MAIN_HOOKS = ("pre-commit", "commit-msg", "pre-push")
NAMES = (*MAIN_HOOKS, "pre-applypatch", "applypatch-msg")

# All that we add to a hook file. In a clone without everyagent, the setting is empty and it does nothing.
CALL = 'eval "$(git config everyagent.hook)"'
LINE = f"{CALL} # everyagent's commit gate, in clones that have it"

# The clone may be moved, so git is asked where the script is.
_RUN_SCRIPT = f'sh "$(git rev-parse --git-common-dir)/everyagent/{state.GATE_SCRIPT}"'
# Git sets this when it opens no editor. Nothing is then gained by checking before `commit-msg` does.
_HAS_NO_EDITOR = '[ "${GIT_EDITOR-}" = : ]'

# The value of `everyagent.hook`. It runs inside someone else's hook, which still needs a push's input.
FROM_HOOK_FILE = f"""\
case $0 in
*pre-push | *pre-push.legacy)
  everyagent_refs=$(cat)
  printf '%s\\n' "$everyagent_refs" | {_RUN_SCRIPT} --file "$0" "$@" || exit
  [ -z "$everyagent_refs" ] || exec <<END
$everyagent_refs
END
  ;;
*/pre-commit)
  {_HAS_NO_EDITOR} && [ -x "${{0%/*}}/commit-msg" ] && grep -q everyagent.hook "${{0%/*}}/commit-msg" ||
    {_RUN_SCRIPT} --file "$0" || exit
  ;;
*) {_RUN_SCRIPT} --file "$0" "$@" || exit ;;
esac"""

_GATE_SCRIPT = r"""# Runs everyagent's commit gate, format 2.
# Its arguments are HOOK or `--file PATH`, and then the hook's own.
if [ "$1" = --file ]; then
  shift
  name=${{1##*[/\\]}}
  name=${{name%.legacy}}
  case $name in {names}) ;; *) exit 0 ;; esac
  # A git that runs the hooks in its config has run the gate already.
  case $("${{GIT_EXEC_PATH:+$GIT_EXEC_PATH/}}git" hook list "$name" 2>/dev/null)"
" in "everyagent-$name
"* | *"
everyagent-$name
"*) exit 0 ;; esac
else
  name=$1
fi
shift
{{ read -r version; read -r python; read -r boot; }} 2>/dev/null <"${{0%/*}}/{program}"
if [ "$version" = 1 ] && [ -x "$python" ]; then
  "$python" -IS -c "$boot" hook git "$name" "$@" && exit
  # After an upgrade, that Python may have lost the program (status 127), or may not start at all.
  [ $? != 127 ] && "$python" -IS -c '' 2>/dev/null && exit 1
fi
{on_path}[ "$program" ] && exec "$program" hook git "$name" "$@"
case $name in commit-msg | pre-applypatch | pre-push)
  echo "everyagent is not installed, so the commit gate did NOT run." \
    "Install everyagent, then run 'everyagent sync'." >&2
esac
"""


def gate_script() -> str:
    """Returns the script that starts the installation that `program.record` stored, or one on the PATH."""
    on_path = bundled.read("on-path.sh")
    return _GATE_SCRIPT.format(names=" | ".join(NAMES), program=state.PROGRAM, on_path=on_path)


def config_command(name: str) -> str:
    """Returns the command for a hook in git's config. Git appends the hook's arguments."""
    command = f"{_RUN_SCRIPT} {name}"
    return f"{_HAS_NO_EDITOR} || {command}" if name == "pre-commit" else command
