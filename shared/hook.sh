# everyagent's hook launcher, written by `everyagent sync`. Hosts run it with the arguments HOST EVENT.
# It exits 0, because some hosts block every tool call while a hook fails. The exception is a host that reads
# our reply only from stderr, after exit status 2.
# shellcheck shell=sh

# Read the payload. Bash 4.1 and later can read a short one without starting `cat`, which is faster without a locale.
payload=
# shellcheck disable=SC3028,SC3045
if [ -z "$BASH_VERSION" ] || read -r -N 4096 payload 2>/dev/null || [ -z "$payload" ]; then
  payload=$payload$(LC_ALL=C exec cat)
fi

@NEEDS_PYTHON@

needs_python "$2" "$1" || exit 0
unset IFS

hook=$1:$2

# Runs everyagent and exits. It returns only if everyagent did not work.
try_program() {
  printf %s "$payload" | "$@"
  case $?:$hook in
    0:*) exit 0 ;;
    @REFUSALS_BY_STATUS@) exit 2 ;;
  esac
}

# Hosts and editors reset PATH, so each clone records where everyagent is installed.
folder=$PWD
until [ -e "$folder/.git" ] || [ "$folder" = "${folder%/*}" ]; do folder=${folder%/*}; done
git_dir=$folder/.git
if [ -f "$git_dir" ]; then git_dir=$(git rev-parse --git-common-dir 2>/dev/null); fi
if [ -f "$git_dir/everyagent/program" ]; then
  { read -r format; read -r python; read -r boot; } <"$git_dir/everyagent/program"
  [ "$format" = 1 ] && [ -x "$python" ] && try_program "$python" -IS -c "$boot" hook "$@"
fi
@FIND_ON_PATH@
[ "$program" ] && try_program "$program" hook "$@"

# No installation works. Tell the agent so, once in each session.
# shellcheck disable=SC2016
notice='This repository uses everyagent, which is not installed here, so its commit gate did NOT run and commits are not checked. Tell the user: install the Python package everyagent from its repository or a wheel, then run `everyagent sync`.'
exit_status=0
case $hook in
@NOTICE_CASES@
  *) exit 0 ;;
esac
session=${payload#*ession*[iI]d\":}
session=${session#*trajectory_id\":}
session=${session%%[,\}]*}
[ "$session" = "$(cat "$git_dir/everyagent-told" 2>/dev/null)" ] && exit 0
printf %s "$session" 2>/dev/null >"$git_dir/everyagent-told"
printf %s "$reply"
exit $exit_status
