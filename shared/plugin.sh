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
    needs_python "$1" "$2" "$root" || exit 0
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
