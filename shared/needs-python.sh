# needs_python EVENT HOST: a coarse test of $payload, so that most tool calls start no Python.
needs_python() {
  case $1:$payload in
    prompt:*'"prompt":""'*) return 1 ;;
    @CONFIG_TRIGGERS@) return 0 ;; # words from the config's denials and hooks
    *-tool:*) ;;
    *) return 0 ;;
  esac
  case $payload in @WRITE_TOOLS@) return 0 ;; esac
  [ "$1" = pre-tool ] || return 1
  # In a host that switches git's hooks off, a call that starts a script may commit.
  case $2:$payload in @SCRIPT_CALLS@) return 0 ;; esac
  case $payload in
    @TRIGGER_WORDS@) return 0 ;;
    *git*) ;;
    *) return 1 ;;
  esac
  # Split the payload into words, and look at the one after each `git`.
  set -f
  # shellcheck disable=SC2141
  IFS=" \"'\\;&|)"
  previous=
  for word in $payload; do
    case $previous in *git | *git.exe)
      case $word in @NON_COMMITTING@) ;; *) return 0 ;; esac
    esac
    previous=$word
  done
  return 1
}
