# The launcher of everyagent's plugin, written by `everyagent plugin install`. Its arguments are HOST EVENT.
# Hosts run it in every folder, so it takes nothing from the repository but data, and always exits 0.
# shellcheck shell=sh

# Changes to the folder $1. Succeeds, and sets `root`, if that folder is in a project that uses everyagent.
enter_project() {
  cd -P -- "$1" 2>/dev/null || return 1
  root=$PWD
  until [ -e "$root/.everyagent/config.toml" ]; do
    if [ -e "$root/.git" ] || [ "$root" = "${root%/*}" ]; then return 1; fi
    root=${root%/*}
  done
  [ -e "$root/.everyagent/lock.json" ]
}

# config_may_apply HOST EVENT: whether the config's denials or hooks may concern this call.
# everyagent keeps their words in a file. If that is missing or out of date, the answer is yes.
config_may_apply() {
  git_dir=$root/.git
  if [ -f "$git_dir" ]; then read -r _ git_dir <"$git_dir"; fi
  words=$git_dir/everyagent/events-v1/asked-for-$1
  # shellcheck disable=SC3013
  [ -f "$words" ] && [ "$words" -nt "$root/.everyagent/config.toml" ] || return 0
  while IFS= read -r line; do
    case $2:$payload in "${line%%:*}":*"${line#*:}"*) return 0 ;; esac
  done <"$words"
  return 1
}

@NEEDS_PYTHON@

# A notification's payload is the last argument. Any other is on stdin, and is read even if we do not need it,
# because the host's write would fail otherwise.
payload=${3:-$(LC_ALL=C exec cat)}
# Some hosts start hooks outside the project. All of those set this variable.
enter_project . || enter_project "${CLAUDE_PROJECT_DIR:-.}" || exit 0

program() { @PROGRAM@ "$@"; }
case $2 in
  here) echo '{"here": true}' ;;
  notify) program hook "$1" stop "$payload" ;;
  ask) printf %s "$payload" | program plugin ask ;;
  *)
    needs_python "$2" "$1" || config_may_apply "$1" "$2" || exit 0
    printf %s "$payload" | program hook "$1" "$2" --plugin
    ;;
esac && exit 0

# shellcheck disable=SC2016
notice='The everyagent plugin did NOT run, because the Python environment that installed it is gone. Tell the user: run `everyagent plugin update`.'
case $1:$2 in
@NOTICE_CASES@
  *) exit 0 ;;
esac
printf %s "$reply"
exit 0
