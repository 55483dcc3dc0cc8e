# Written by everyagent. A project's `.everyagent/hook.sh` sources it in the project's root, with the arguments
# HOST EVENT, and provides `payload` and `run`. It returns only if this installation no longer works.
# shellcheck shell=sh

@NEEDS_PYTHON@

needs_python "$1" "$2" "$PWD" || exit 0
run @PROGRAM@ hook "$@"
