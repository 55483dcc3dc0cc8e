# needs_python HOST EVENT ROOT: a coarse test of $payload, so that most tool calls start no Python.
needs_python() {
  case $2:$payload in
    prompt:*'"prompt":""'*) return 1 ;;
    *-tool:*) ;;
    *) return 0 ;;
  esac
  has_word_of_project "$@" && return 0
  [ "$2" = pre-tool ] || return 1
  case $payload in
    @TRIGGER_WORDS@) return 0 ;;
    *git*) ;;
    *) return 1 ;;
  esac
  set -f
  # shellcheck disable=SC2141
  IFS=" \"'\\;&|)"
  # shellcheck disable=SC2086
  set -- $payload
  unset IFS
  set +f
  git_may_commit "$@"
}

# has_word_of_project HOST EVENT ROOT: whether $payload names a write tool, or may concern the config's denials
# or hooks. everyagent keeps those words in git's folder. While they are missing or out of date, the answer is yes.
has_word_of_project() {
  worktree=$3
  until [ -e "$worktree/.git" ] || [ "$worktree" = "${worktree%/*}" ]; do worktree=${worktree%/*}; done
  state=$worktree/.git
  if [ -f "$state" ]; then read -r _ state <"$state"; fi
  case $state in /* | ?:*) ;; *) state=$worktree/$state ;; esac
  words=$state/everyagent/@WORDS_FOLDER@${3#"$worktree"}/$1.txt
  # shellcheck disable=SC3013
  [ -f "$words" ] && [ "$words" -nt "$3/.everyagent/config.toml" ] || return 0
  while IFS= read -r line; do
    case $2:$payload in "${line%%:*}":*"${line#*:}"*) return 0 ;; esac
  done <"$words"
  return 1
}

# git_may_commit WORD...: looks at the word after each `git`.
git_may_commit() {
  previous=
  for word; do
    case $previous in *git | *git.exe)
      case $word in @NON_COMMITTING@) ;; *) return 0 ;; esac
    esac
    previous=$word
  done
  return 1
}
