# Written by `everyagent sync`. Hosts run it with the arguments HOST EVENT, and it passes the event to everyagent.
case $0 in */.everyagent/hook.sh) cd -P "${0%/*}/.." || exit 0 ;; esac
hook=$1:$2 payload=$(LC_ALL=C exec cat) top=$PWD exit_status=0
run() { printf %s "$payload" | "$@"; case $?:$hook in 0:*) exit 0 ;; @REFUSALS@esac; }

# everyagent keeps a script in git's folder, which skips unrelated calls and knows where it is installed.
until [ -e "$top/.git" ] || [ "$top" = "${top%/*}" ]; do top=${top%/*}; done
git_dir=$top/.git
[ -f "$git_dir" ] && git_dir=$(git -C "$top" rev-parse --git-common-dir)
[ -f "$git_dir/everyagent/@CLONE_SCRIPT@" ] && . "$git_dir/everyagent/@CLONE_SCRIPT@"
@FIND_ON_PATH@
[ "$program" ] && run "$program" hook "$@"

# It is not installed. Block nothing, and tell the agent once in each session.
notice=@NOTICE@
case $hook in
@NOTICE_CASES@
  *) exit 0 ;;
esac
session=${payload#*ession*[iI]d\":}; session=${session#*trajectory_id\":}; session=$2${session%%[,\}]*}
[ "$session" = "$(cat "$git_dir/everyagent-told" 2>/dev/null)" ] && exit 0
printf %s "$session" 2>/dev/null >"$git_dir/everyagent-told"
printf %s "$reply"; exit $exit_status
